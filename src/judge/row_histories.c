#include "judge/row_histories.h"

#include <math.h>

#include "judge/between_runs.h"
#include "judge/causes.h"
#include "judge/differences.h"
#include "judge/normalise.h"
#include "os/file.h"
#include "report/gain.h"
#include "util/index.h"

/* Levels are found in windows of this many runs, each of which also sees a few on either side. */
enum { WINDOW = 48, OVERLAP = 8 };

struct run {
	const struct tb_report *report;
	const struct tb_row *row;
};

/* One row on one kind of machine. */
struct series {
	TB_VECTOR(struct run) runs;
	struct tb_point *points; /* the adjusted log cost of each run */
};

struct all_series {
	struct tb_reports machines; /* one report of each kind */
	struct tb_index keys;
	struct series *items;
	size_t count;
};

static size_t machine_of(struct tb_reports *machines, struct tb_report *report)
{
	for (size_t i = 0; i < machines->count; i++)
		if (tb_same_machine(machines->items[i], report))
			return i;
	*TB_PUSH(machines) = report;
	return machines->count - 1;
}

static void add_report(struct all_series *all, struct tb_report *report)
{
	if (report->results.count == 0 || report->kind != TB_RUN_REPORT)
		return;
	size_t machine = machine_of(&all->machines, report);
	TB_EACH(row, &report->results) {
		if (!(tb_row_median(row) > 0))
			continue;
		size_t number = tb_index_take(&all->keys, tb_format("%zu %s", machine, row->id));
		if (number >= all->count)
			*TB_PUSH(all) = (struct series){ 0 };
		struct series *series = &all->items[number];
		*TB_PUSH(&series->runs) = (struct run){ report, row };
	}
}

static const struct run *newest_of(const struct series *series)
{
	return &series->runs.items[series->runs.count - 1];
}

static void drop_other_work(struct series *series)
{
	const struct tb_row *newest = newest_of(series)->row;
	size_t kept = 0;
	TB_EACH(run, &series->runs)
		if (tb_rows_compare(newest, run->row))
			series->runs.items[kept++] = *run;
	series->runs.count = kept;
}

static bool was_accepted(const struct run *run)
{
	return tb_strings_has(&run->report->accepted, run->row->id);
}

/* Returns the least that the runs are taken to differ by. */
static double measure_points(struct series *series)
{
	size_t count = series->runs.count;
	struct tb_costs *costs = tb_alloc(count, sizeof(*costs));
	double *deviations = tb_alloc(count, sizeof(*deviations));
	series->points = tb_alloc(count, sizeof(*series->points));
	for (size_t i = 0; i < count; i++)
		costs[i] = tb_costs_of(newest_of(series)->row, series->runs.items[i].row);
	tb_adjust_runs(costs, count);
	for (size_t i = 0; i < count; i++) {
		series->points[i].value = tb_trimmed_mean(costs[i].logs.items, costs[i].logs.count);
		series->points[i].starts_level = was_accepted(&series->runs.items[i]);
		deviations[i] = tb_winsorized_deviation(costs[i].logs.items, costs[i].logs.count);
		free(costs[i].logs.items);
	}
	double least = fmax(TB_USUAL_SPREAD, TB_BETWEEN_PER_WITHIN * tb_median(deviations, count));
	free(deviations);
	free(costs);
	return least;
}

static void find_levels(struct tb_point *points, size_t count, double least_deviation)
{
	for (size_t first = 0; first < count; first += WINDOW) {
		struct tb_point window[WINDOW + 2 * OVERLAP];
		size_t from = first - TB_MIN(first, (size_t)OVERLAP);
		size_t seen = TB_MIN(first + WINDOW + OVERLAP, count) - from;
		memcpy(window, points + from, seen * sizeof(*points));
		tb_find_levels(window, seen, least_deviation);
		memcpy(points + first, window + (first - from),
		       TB_MIN((size_t)WINDOW, count - first) * sizeof(*points));
	}
}

/* The runs on one side of a step, as one row. The caller frees it. */
static struct tb_row pooled(const struct series *series, size_t first, size_t end)
{
	struct tb_row row = tb_row_copy(series->runs.items[first].row);
	struct tb_row_runs runs = { 0 };
	for (size_t i = first; i < end; i++)
		*TB_PUSH(&runs) = series->runs.items[i].row;
	tb_pool_counters(&row, &runs);
	free(runs.items);
	return row;
}

static char *label_of(const struct tb_report *report)
{
	return tb_strdup(report->label && *report->label ? report->label
							 : tb_base_name(tb_report_name(report)));
}

/* `bounds` are where the level before starts, where the new one does, and where that ends. */
static struct tb_level_step step_of(const struct series *series, const size_t bounds[3],
				    double ratio)
{
	const struct run *run = &series->runs.items[bounds[1]];
	struct tb_level_step step = { .commit = tb_strdup(run->report->source.commit),
				      .label = label_of(run->report),
				      .created = tb_strdup(tb_text_or(run->report->created, "")),
				      .ratio = ratio,
				      .point = (double)bounds[1],
				      .accepted = was_accepted(run) };
	struct tb_row before = pooled(series, bounds[0], bounds[1]);
	struct tb_row after = pooled(series, bounds[1], bounds[2]);
	step.cause = tb_find_cause(&before, &after, &step.moved);
	tb_row_free(&after);
	tb_row_free(&before);
	return step;
}

static void add_steps(struct tb_row_history *history, const struct series *series, double margin)
{
	const struct tb_point *points = series->points;
	size_t count = series->runs.count;
	for (size_t before = 0, start = tb_level_end(points, count, 0); start < count;) {
		size_t end = tb_level_end(points, count, start);
		double shift = tb_level_mean(points + start, end - start) -
			       tb_level_mean(points + before, start - before);
		if (fabs(shift) > log1p(margin) || was_accepted(&series->runs.items[start]))
			*TB_PUSH(&history->steps) =
				step_of(series, (size_t[]){ before, start, end }, exp(shift));
		before = start;
		start = end;
	}
}

static struct tb_row_history history_of(struct series *series, const struct tb_rules *rules)
{
	drop_other_work(series);
	const struct tb_row *newest = newest_of(series)->row;
	struct tb_row_history history = { .id = tb_strdup(newest->id),
					  .unit = tb_strdup(newest->unit) };
	double least_deviation = measure_points(series);
	find_levels(series->points, series->runs.count, least_deviation);
	for (size_t i = 0; i < series->runs.count; i++) {
		const struct run *run = &series->runs.items[i];
		double cost = series->points[i].value;
		*TB_PUSH(&history.points) = (struct tb_history_point){
			.path = run->report->path,
			.commit = tb_strdup(run->report->source.commit),
			.label = label_of(run->report),
			.created = tb_strdup(tb_text_or(run->report->created, "")),
			.median = tb_row_median(run->row) * tb_unit_factor(newest, run->row),
			.adjusted = exp(newest->better == TB_HIGHER ? -cost : cost),
		};
	}
	double margin = tb_own_margin(rules, newest->id);
	add_steps(&history, series, isnan(margin) ? rules->margin : margin);
	return history;
}

static const char *last_change(const struct tb_row_history *history)
{
	return history->steps.count ? history->steps.items[history->steps.count - 1].created : "";
}

static int changed_last_first(const void *a, const void *b)
{
	const struct tb_row_history *x = a, *y = b;
	int order = strcmp(last_change(y), last_change(x));
	if (order == 0)
		order = tb_compare_naturally(x->id, y->id);
	return order ? order : strcmp(tb_text_or(x->machine, ""), tb_text_or(y->machine, ""));
}

/* Numbered, since two kinds can have the same name. */
static char *name_machine(struct all_series *all, const struct tb_report *report)
{
	size_t number = 0;
	while (number + 1 < all->machines.count &&
	       !tb_same_machine(all->machines.items[number], report))
		number++;
	char *words = tb_describe_machine(&report->machine);
	tb_replace(&words, tb_format("%zu: %s", number + 1, tb_text_or(words, "unknown")));
	return words;
}

void tb_add_histories(struct tb_reports *reports, const struct tb_rules *rules,
		      struct tb_report *into)
{
	struct all_series all = { 0 };
	tb_sort_by_date(reports);
	TB_EACH(report, reports)
		add_report(&all, *report);
	TB_EACH(series, &all) {
		struct tb_row_history history = history_of(series, rules);
		if (all.machines.count > 1)
			history.machine = name_machine(&all, newest_of(series)->report);
		*TB_PUSH(&into->history) = history;
		free(series->points);
		free(series->runs.items);
	}
	TB_SORT(&into->history, changed_last_first);
	free(all.items);
	free(all.machines.items);
	tb_index_free(&all.keys);
}
