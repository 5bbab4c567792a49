/* A table per benchmark: a column per axis, then the median, the speed-up and telling counters. */
#include <math.h>

#include "render/views/view.h"
#include "report/series.h"
#include "util/index.h"
#include "util/number.h"

static struct tb_shown show_time(double ns)
{
	return tb_show_quantity(ns, "ns");
}

static struct tb_shown show_count(double count)
{
	return tb_show_exact(round(count));
}

/* The counters worth a column. The JSON has them all. */
static const struct {
	const char *name, *heading;
	struct tb_shown (*show)(double value);
	const char *beside; /* if set, only in rows that also have this counter or axis */
} counters[] = {
	{ "inline_share", "inline", tb_show_share },
	{ "caller_share", "on caller", tb_show_share },
	{ "p99_ns", "99th", show_time },
	{ "idle_cpus", "idle CPUs", tb_show_number },
	{ "threads_ran", "ran", show_count },
	{ "share_of_peak", "of peak", tb_show_share },
	{ "threads_alive", "alive", show_count },
	{ "bytes_per_thread", "each", tb_show_bytes },
	{ "spills", "spills", show_count },
	{ "pinned_bytes", "pinned", tb_show_bytes },
	{ "faults_per_cycle", "faults", show_count },
	{ "overlap", "overlap", tb_show_number },
	{ "collisions", "collisions", show_count },
	{ "hardware_queues", "queues", show_count },
	{ "latency_ns", "latency", show_time },
	{ "bytes_per_handle", "per handle", tb_show_bytes },
	{ "cpus_used", "host CPUs", tb_show_number, "wait" },
	{ "runs_per_second", "runs/s", tb_show_number },
	{ "cpu_ns", "CPU", show_time },
	{ "threads_seen", "threads seen", show_count, "cpu_ns" },
	{ "peak_rss_bytes", "memory", tb_show_bytes, "cpu_ns" },
};

/* Beyond this a file is not one of ours, and its ids say more than its axes. */
enum { MOST_AXIS_COLUMNS = 16 };

struct group {
	TB_VECTOR(const struct tb_row *) rows;
};

/* Parallel to the results: how many times better each is than its own one-thread case. */
static double *speed_ups(const struct tb_rows *rows)
{
	double *gains = tb_alloc(rows->count, sizeof(*gains));
	struct tb_series_list curves = tb_series_along(rows, "threads");
	TB_EACH(curve, &curves) {
		const struct tb_row *first = curve->rows.items[0];
		if (curve->rows.count > 1 && tb_json_number(first->axes, "threads") == 1)
			TB_EACH(row, &curve->rows)
				gains[*row - rows->items] = tb_row_gain(*row, first);
	}
	tb_series_list_free(&curves);
	return gains;
}

/* None if some row has no axes to be told by. */
static struct tb_strings axis_names(const struct group *group)
{
	struct tb_strings names = { 0 };
	TB_EACH(row, &group->rows) {
		if ((*row)->status == TB_SKIPPED)
			continue;
		TB_EACH_JSON(axis, (*row)->axes)
			if (names.count <= MOST_AXIS_COLUMNS && !tb_equal(axis->string, "threads"))
				tb_strings_add_once(&names, axis->string);
		if (!tb_json_first((*row)->axes) || tb_equal((*row)->benchmark, "hyperfine") ||
		    names.count > MOST_AXIS_COLUMNS) {
			tb_strings_free(&names);
			return names;
		}
	}
	tb_strings_add(&names, "threads");
	return names;
}

static void add_row(struct tb_table *table, const struct tb_strings *axes, const struct tb_row *row,
		    double gain)
{
	tb_table_cell(table, axes->count ? NULL : row->id);
	TB_EACH(name, axes)
		tb_table_take(table, tb_json_show(tb_json_member(row->axes, *name)));
	tb_table_cell(table, row->status == TB_OK
				     ? tb_show_quantity(tb_row_median(row), row->unit).text
				     : "failed");
	tb_table_take(table, tb_show_spread(tb_row_spread(row)));
	tb_table_take(table, gain > 0 && isfinite(gain) ? tb_format("%.2f×", gain) : NULL);
	for (size_t i = 0; i < TB_COUNT(counters); i++) {
		double value = tb_json_number(row->counters, counters[i].name);
		const char *beside = counters[i].beside;
		bool shown = !isnan(value) && (!beside || tb_json_member(row->counters, beside) ||
					       tb_json_member(row->axes, beside));
		tb_table_cell(table, shown ? counters[i].show(value).text : NULL);
	}
}

static enum tb_align alignment_of(const struct group *group, const char *axis)
{
	TB_EACH(row, &group->rows)
		if (cJSON_IsString(tb_json_member((*row)->axes, axis)))
			return TB_LEFT;
	return TB_RIGHT;
}

static void add_table(struct tb_document *document, const struct group *group,
		      const struct tb_rows *all, const double *gains)
{
	struct tb_strings axes = axis_names(group);
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "case", TB_LEFT);
	TB_EACH(name, &axes)
		tb_table_column(table, *name, alignment_of(group, *name));
	tb_table_column(table, "median", TB_RIGHT);
	tb_table_column(table, "95%", TB_RIGHT);
	tb_table_column(table, "speed-up", TB_RIGHT);
	for (size_t i = 0; i < TB_COUNT(counters); i++)
		tb_table_column(table, counters[i].heading, TB_RIGHT);

	TB_EACH(row, &group->rows)
		if ((*row)->status != TB_SKIPPED)
			add_row(table, &axes, *row, gains[*row - all->items]);
	tb_strings_free(&axes);
}

static void add_libraries(struct tb_document *document, const struct group *group)
{
	struct tb_index lines = { 0 };
	TB_EACH(row, &group->rows) {
		const cJSON *details = (*row)->details;
		if (!tb_json_text(details, "blas_path"))
			continue;
		char *line = tb_format("%s %s, %s build, %s kernel: %s",
				       tb_json_text_or(details, "blas_name", "A BLAS of"),
				       tb_json_text_or(details, "blas_version", "unknown version"),
				       tb_json_text_or(details, "blas_threading", "unknown"),
				       tb_json_text_or(details, "blas_kernel", "unknown"),
				       tb_json_text(details, "blas_path"));
		tb_index_add(&lines, line);
		free(line);
	}
	TB_EACH(line, &lines.keys)
		tb_document_add(document, TB_PARAGRAPH, "%s", *line);
	tb_index_free(&lines);
}

/* Cases that share a reason share a line: one absent back end can skip dozens. */
static void add_unmeasured(struct tb_document *document, const struct group *group,
			   enum tb_status status)
{
	struct tb_index reasons = { 0 };
	struct tally {
		const struct tb_row *first;
		size_t others;
	} *tallies = tb_alloc(group->rows.count, sizeof(*tallies));
	TB_EACH(row, &group->rows) {
		if ((*row)->status != status)
			continue;
		struct tally *tally = &tallies[tb_index_add(
			&reasons, (*row)->reason ? (*row)->reason : "no reason was given")];
		tally->others += tally->first != NULL;
		tally->first = tally->first ? tally->first : *row;
	}
	for (size_t i = 0; i < reasons.keys.count && tallies[i].first; i++) {
		const char *fix = tallies[i].first->fix;
		char *others = tallies[i].others ? tb_format(" and %zu more", tallies[i].others)
						 : tb_strdup("");
		tb_document_add(document, TB_PARAGRAPH, "%s %s%s: %s%s%s",
				status == TB_FAILED ? "Failed" : "Skipped", tallies[i].first->id,
				others, reasons.keys.items[i], fix ? "; " : "", fix ? fix : "");
		free(others);
	}
	free(tallies);
	tb_index_free(&reasons);
}

static void add_group(struct tb_document *document, const struct group *group,
		      const struct tb_rows *all, const double *gains)
{
	const struct tb_row *first = group->rows.items[0];
	tb_document_add(document, TB_HEADING, "%s%s%s (%s is better)", first->benchmark,
			first->metric ? ": " : "", first->metric ? first->metric : "",
			first->higher_is_better ? "higher" : "lower");
	add_table(document, group, all, gains);
	add_libraries(document, group);
	add_unmeasured(document, group, TB_FAILED);
	add_unmeasured(document, group, TB_SKIPPED);
}

static void add_method(struct tb_document *document, const struct tb_report *report)
{
	size_t fewest = SIZE_MAX, most = 0;
	TB_EACH(row, &report->results) {
		if (row->status == TB_OK) {
			fewest = TB_MIN(fewest, row->samples.count);
			most = TB_MAX(most, row->samples.count);
		}
	}
	if (most == 0)
		return;
	char *rounds =
		fewest == most ? tb_format("%zu", most) : tb_format("%zu to %zu", fewest, most);
	char *machine = tb_describe_machine(tb_report_machine(report));
	tb_document_add(document, TB_HEADING, "%s", machine ? machine : "An unknown machine");
	tb_document_add(document, TB_PARAGRAPH, "Medians of %s round%s; %s", rounds,
			tb_plural((double)most),
			most >= 6 ? "± is the 95% confidence interval."
				  : "a confidence interval takes at least 6.");
	free(machine);
	free(rounds);
}

void tb_view_results(struct tb_document *document, const struct tb_report *report)
{
	const struct tb_rows *rows = &report->results;
	struct tb_index names = { 0 };
	struct group *groups = tb_alloc(rows->count, sizeof(*groups));
	double *gains = speed_ups(rows);
	TB_EACH(row, rows) {
		char *name = tb_format("%s\n%s", row->benchmark, row->metric ? row->metric : "");
		struct group *group = &groups[tb_index_add(&names, name)];
		*TB_PUSH(&group->rows) = row;
		free(name);
	}
	add_method(document, report);
	for (size_t i = 0; i < names.keys.count && groups[i].rows.items; i++) {
		add_group(document, &groups[i], rows, gains);
		free(groups[i].rows.items);
	}
	free(gains);
	free(groups);
	tb_index_free(&names);
}
