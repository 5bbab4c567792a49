#include "judge/works.h"

#include <math.h>

#include "judge/normalise.h"
#include "report/gain.h"
#include "report/id.h"
#include "report/series.h"
#include "util/index.h"

/* About 20 µs of work. In a longer loop, a team's overhead hardly shows. */
enum { LARGEST_TINY_GRAIN = 16384 };

enum team { ANY_TEAM, ONE_THREAD, SEVERAL_THREADS };

static const struct kind {
	const char *id, *title, *workload;
	enum tb_card_part card;
	enum team team;
	bool on_gpu, is_throughput;
} kinds[] = {
	{ "compute", "Compute", "large matrix products", TB_CARD_COMPUTE, .is_throughput = true },
	{ "memory", "Memory bandwidth", "sums of huge arrays", TB_CARD_BANDWIDTH,
	  .is_throughput = true },
	{ "memory-latency", "Memory latency", "random loads", TB_CARD_MEMORY_LATENCY },
	{ "coordination", "Coordination", "tiny parallel loops", TB_CARD_REGION, SEVERAL_THREADS },
	{ "one-core", "One core alone", "large matrix products", TB_CARD_COMPUTE, ONE_THREAD },
	{ "gpu-compute", "Compute on one GPU", "f16 matrix products", TB_CARD_COMPUTE,
	  .on_gpu = true, .is_throughput = true },
	{ "gpu-memory", "Memory of one GPU", "sums of huge arrays", TB_CARD_BANDWIDTH,
	  .on_gpu = true, .is_throughput = true },
	{ "gpu-upload", "Copies to one GPU", "from pinned memory", TB_CARD_UPLOAD, .on_gpu = true },
};

TB_NAMED_VECTOR(candidates, const struct tb_row *);

/* One piece of work, with the ways in which each report ran it. */
struct part {
	struct candidates *of; /* parallel to the reports */
	size_t reports;	       /* that have any */
};

struct parts {
	struct tb_index names;
	struct part *items;
	size_t count;
};

/* A new string that is the same for all rows of one part; or NULL to leave the row out. */
typedef char *name_fn(const struct tb_report *report, const struct tb_row *row,
		      const struct kind *kind);

static char *name_in_kind(const struct tb_report *report, const struct tb_row *row,
			  const struct kind *kind)
{
	const struct tb_traits *traits = &row->traits;
	if (traits->card != kind->card || traits->on_gpu != kind->on_gpu ||
	    traits->pairing != TB_NO_PAIR || tb_row_detail(row, TB_BEST_AT))
		return NULL;
	if (kind->team == ONE_THREAD && tb_row_threads(row) != 1)
		return NULL;
	if (kind->team != SEVERAL_THREADS)
		return tb_strdup(kind->id);
	/*
	 * An empty region is cheapest where there is nobody to wait for. With a little work in it,
	 * a team wins only by what is left after its overhead.
	 */
	bool has_team = tb_row_threads(row) > 1 || report->machine.budget.max_threads == 1;
	return has_team && traits->grain > 0 && traits->grain <= LARGEST_TINY_GRAIN &&
			       traits->standing == TB_DEPLOYABLE
		       ? tb_id_without(row->id, TB_THREADS)
		       : NULL;
}

/* Its id without the axes that say how to run the work, and not what the work is. */
static char *name_of_any(const struct tb_report *report, const struct tb_row *row,
			 const struct kind *kind)
{
	(void)kind;
	char *name = tb_row_work(row, TB_THREADS);
	TB_EACH(axis, &row->axes) {
		bool is_knob = report->kind == TB_TUNE_REPORT && !tb_equal(axis->name, TB_METRIC);
		if (is_knob ||
		    tb_has_word(TB_WORKERS " " TB_PLACEMENT " " TB_DEVICE, " ", axis->name))
			tb_replace(&name, tb_id_without(name, axis->name));
	}
	return name;
}

static char *name_of_own(const struct tb_report *report, const struct tb_row *row,
			 const struct kind *kind)
{
	return row->traits.is_in_suite ? NULL : name_of_any(report, row, kind);
}

static void add_candidate(struct parts *parts, size_t number, const struct tb_reports *reports,
			  size_t report, const struct tb_row *row)
{
	if (number == parts->count)
		TB_PUSH(parts)->of = tb_alloc(reports->count, sizeof(struct candidates));
	struct part *part = &parts->items[number];
	for (size_t i = 0; i <= report; i++)
		if (part->of[i].count && !tb_rows_compare(part->of[i].items[0], row))
			return;
	part->reports += part->of[report].count == 0;
	*TB_PUSH(&part->of[report]) = row;
}

static struct parts parts_of(const struct tb_reports *reports, name_fn *name_of,
			     const struct kind *kind)
{
	struct parts parts = { 0 };
	for (size_t i = 0; i < reports->count; i++) {
		TB_EACH(row, &reports->items[i]->results) {
			char *name = tb_row_median(row) > 0 ? name_of(reports->items[i], row, kind)
							    : NULL;
			if (name)
				add_candidate(&parts, tb_index_take(&parts.names, name), reports, i,
					      row);
		}
	}
	return parts;
}

static void free_parts(struct parts *parts, size_t reports)
{
	TB_EACH(part, parts) {
		for (size_t i = 0; i < reports; i++)
			free(part->of[i].items);
		free(part->of);
	}
	free(parts->items);
	tb_index_free(&parts->names);
}

static int cheapest_first(const void *a, const void *b)
{
	const struct tb_row *x = *(const struct tb_row *const *)a;
	const struct tb_row *y = *(const struct tb_row *const *)b;
	int order = tb_compare_doubles(tb_cost_of_work(x, tb_row_median(x)),
				       tb_cost_of_work(y, tb_row_median(y)));
	return order ? order : TB_ORDER(x, y);
}

/* On a plateau, the threads beyond its start add nothing. `rows` has the best first. */
static const struct tb_row *with_fewest_threads(const struct candidates *rows)
{
	const struct tb_row *fewest = rows->items[0];
	TB_EACH(row, rows)
		if (tb_is_as_good(*row, rows->items[0]) &&
		    tb_row_threads(*row) < tb_row_threads(fewest))
			fewest = *row;
	return fewest;
}

/* Of several GPUs it takes the middle one, so that one bad or lucky GPU is not the machine. */
static void add_best(struct tb_work_side *side, struct candidates *rows)
{
	struct tb_index devices = { 0 };
	struct candidates best = { 0 };
	TB_SORT(rows, cheapest_first);
	TB_EACH(row, rows) {
		double device =
			(*row)->traits.on_gpu ? tb_dict_number(&(*row)->axes, TB_DEVICE) : 0;
		if (tb_index_take(&devices, tb_format("%g", fmax(device, 0))) == best.count)
			*TB_PUSH(&best) = *row;
		side->least_threads = fmin(side->least_threads, tb_row_threads(*row));
		side->most_threads = fmax(side->most_threads,
					  tb_row_threads(*row) * fmax((*row)->traits.copies, 1));
	}
	if (best.count > 0)
		*TB_PUSH(&side->rows) = best.count > 1 ? best.items[(best.count - 1) / 2]
						       : with_fewest_threads(rows);
	side->devices = (double)best.count;
	free(best.items);
	tb_index_free(&devices);
}

static bool covers(const struct part *part, const struct part *other, size_t reports)
{
	for (size_t i = 0; i < reports; i++)
		if (other->of[i].count && !part->of[i].count)
			return false;
	return true;
}

/* The work is that of the part which most reports have, and of the others that they all have. */
static struct tb_shared_work *add_work(struct tb_works *works, const struct part *parts,
				       size_t count, size_t reports)
{
	const struct part *widest = parts;
	for (size_t i = 0; i < count; i++)
		if (parts[i].reports > widest->reports)
			widest = &parts[i];
	if (count == 0 || widest->reports < 2)
		return NULL;
	struct tb_shared_work *work = TB_PUSH(works);
	for (size_t report = 0; report < reports; report++) {
		if (!widest->of[report].count)
			continue;
		struct tb_work_side *side = TB_PUSH(&work->sides);
		*side = (struct tb_work_side){ .report = report,
					       .least_threads = NAN,
					       .most_threads = NAN };
		for (size_t i = 0; i < count; i++)
			if (covers(&parts[i], widest, reports))
				add_best(side, &parts[i].of[report]);
	}
	return work;
}

static bool any_team(const struct parts *parts, size_t reports)
{
	TB_EACH(part, parts)
		for (size_t i = 0; i < reports; i++)
			TB_EACH(row, &part->of[i])
				if (tb_row_threads(*row) > 1)
					return true;
	return false;
}

static void add_kind(struct tb_works *works, const struct tb_reports *reports,
		     const struct kind *kind)
{
	struct parts parts = parts_of(reports, name_in_kind, kind);
	struct tb_shared_work *work =
		kind->team != SEVERAL_THREADS || any_team(&parts, reports->count)
			? add_work(works, parts.items, parts.count, reports->count)
			: NULL;
	if (work) {
		work->id = tb_strdup(kind->id);
		work->title = tb_strdup(kind->title);
		work->workload = kind->workload;
		work->is_throughput = kind->is_throughput;
	}
	free_parts(&parts, reports->count);
}

static void add_each_part(struct tb_works *works, const struct tb_reports *reports,
			  name_fn *name_of)
{
	struct parts parts = parts_of(reports, name_of, NULL);
	for (size_t i = 0; i < parts.count; i++) {
		struct tb_shared_work *work = add_work(works, &parts.items[i], 1, reports->count);
		if (!work)
			continue;
		work->id = tb_strdup(parts.names.keys.items[i]);
		work->title = tb_id_as_typed(work->id);
		work->is_throughput = work->is_own = true;
	}
	free_parts(&parts, reports->count);
}

struct tb_works tb_works_of(const struct tb_reports *reports)
{
	struct tb_works works = { 0 };
	add_each_part(&works, reports, name_of_own);
	for (size_t i = 0; i < TB_COUNT(kinds); i++)
		add_kind(&works, reports, &kinds[i]);
	/* The user has picked cases of the suite that stand for no kind. */
	if (works.count == 0)
		add_each_part(&works, reports, name_of_any);
	return works;
}

void tb_works_free(struct tb_works *works)
{
	TB_EACH(work, works) {
		TB_EACH(side, &work->sides)
			free(side->rows.items);
		free(work->sides.items);
		free(work->id);
		free(work->title);
	}
	free(works->items);
}
