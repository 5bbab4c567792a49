/* A table for each benchmark: a column for each axis, then the median, the speed-up and counters.
 */
#include <math.h>

#include "render/views/views.h"
#include "report/id.h"
#include "report/import/importers.h"
#include "report/series.h"
#include "util/index.h"
#include "util/number.h"

/* Beyond this a file is not one of ours, and its ids say more than its axes. */
enum { MOST_AXIS_COLUMNS = 16 };

/* The rows of one benchmark and metric. */
struct group {
	const struct tb_row **items;
	size_t count;
};

static struct tb_shown show_counter(enum tb_counter_unit unit, double value)
{
	switch (unit) {
	case TB_WHOLE:
		return tb_show_exact(round(value));
	case TB_SHARE:
		return tb_show_share(value);
	case TB_NANOSECONDS:
		return tb_show_quantity(value, "ns");
	case TB_BYTES:
		return tb_show_bytes(value);
	default:
		return tb_show_number(value);
	}
}

static bool is_worth_showing(const struct tb_row *row, enum tb_counter counter)
{
	const struct tb_counter_info *info = &tb_counter_table[counter];
	if (info->only_with_axis && !tb_dict_find(&row->axes, info->only_with_axis))
		return false;
	/* Only a command's rows have the CPU time of a process tree. */
	if (info->only_for_commands && !tb_has_counter(&row->counters, TB_CPU_NS))
		return false;
	return !isnan(tb_row_counter(row, counter));
}

/* A new array, parallel to the rows: how many times better each is than its one-thread case. */
static double *speed_ups(const struct tb_rows *rows)
{
	double *gains = tb_alloc(rows->count, sizeof(*gains));
	struct tb_series_list curves = tb_series_along(rows, TB_THREADS);
	TB_EACH(curve, &curves) {
		const struct tb_row *first = tb_series_first(curve);
		if (curve->rows.count < 2 || tb_row_threads(first) != 1)
			continue;
		TB_EACH(row, &curve->rows)
			gains[*row - rows->items] = tb_row_gain(*row, first);
	}
	tb_series_list_free(&curves);
	return gains;
}

/* With the threads last. None if some row can be told from the others only by its id. */
static struct tb_strings axis_names(const struct group *group)
{
	struct tb_strings names = { 0 };
	TB_EACH(row, group) {
		if ((*row)->status == TB_SKIPPED)
			continue;
		TB_EACH(axis, &(*row)->axes)
			if (names.count <= MOST_AXIS_COLUMNS && !tb_equal(axis->name, TB_THREADS))
				tb_strings_add_once(&names, axis->name);
		if ((*row)->axes.count == 0 || tb_row_is_imported(*row) ||
		    names.count > MOST_AXIS_COLUMNS) {
			tb_strings_free(&names);
			return names;
		}
	}
	tb_strings_add(&names, TB_THREADS);
	return names;
}

static void add_row(struct tb_table *table, const struct tb_strings *axes, const struct tb_row *row,
		    double gain)
{
	tb_table_take(table, axes->count ? NULL : tb_id_as_typed(row->id));
	TB_EACH(name, axes)
		tb_table_take(table, tb_entry_show(tb_dict_find(&row->axes, *name)));
	if (row->status == TB_OK)
		tb_table_cell(table, tb_show_quantity(tb_row_median(row), row->unit).text);
	else
		tb_table_cell(table, "failed");
	tb_table_cell(table, tb_show_spread(tb_row_spread(row)).text);
	tb_table_take(table, gain > 0 && isfinite(gain) ? tb_format("%.2f×", gain) : NULL);
	for (enum tb_counter counter = 0; counter < TB_COUNTERS; counter++) {
		const struct tb_counter_info *info = &tb_counter_table[counter];
		if (!info->heading)
			continue;
		if (is_worth_showing(row, counter))
			tb_table_cell(table,
				      show_counter(info->unit, tb_row_counter(row, counter)).text);
		else
			tb_table_cell(table, NULL);
	}
}

static enum tb_align alignment_of(const struct group *group, const char *axis)
{
	TB_EACH(row, group)
		if (tb_dict_text(&(*row)->axes, axis))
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
	for (enum tb_counter counter = 0; counter < TB_COUNTERS; counter++)
		if (tb_counter_table[counter].heading)
			tb_table_column(table, tb_counter_table[counter].heading, TB_RIGHT);
	TB_EACH(row, group)
		if ((*row)->status != TB_SKIPPED)
			add_row(table, &axes, *row, gains[*row - all->items]);
	tb_strings_free(&axes);
}

static void add_libraries(struct tb_document *document, const struct group *group)
{
	struct tb_index lines = { 0 };
	TB_EACH(row, group) {
		const char *path = tb_row_detail(*row, TB_BLAS_PATH);
		if (!path)
			continue;
		char *line = tb_format(
			"%s %s, %s build, %s kernel: %s",
			tb_text_or(tb_row_detail(*row, TB_BLAS_NAME), "A BLAS of"),
			tb_text_or(tb_row_detail(*row, TB_BLAS_VERSION), "unknown version"),
			tb_text_or(tb_row_detail(*row, TB_BLAS_THREADING), "unknown"),
			tb_text_or(tb_row_detail(*row, TB_BLAS_KERNEL), "unknown"), path);
		tb_index_add(&lines, line);
		free(line);
	}
	TB_EACH(line, &lines.keys)
		tb_document_add(document, TB_PARAGRAPH, "%s", *line);
	tb_index_free(&lines);
}

static void add_reason(struct tb_document *document, const struct tb_row *first, size_t count)
{
	struct tb_text line = { 0 };
	char *id = tb_id_as_typed(first->id);
	tb_text_add(&line, "%s %s", first->status == TB_FAILED ? "Failed" : "Skipped", id);
	free(id);
	if (count > 1)
		tb_text_add(&line, " and %zu more", count - 1);
	tb_text_add(&line, ": %s", first->reason);
	if (first->fix)
		tb_text_add(&line, "; %s", first->fix);
	tb_document_add(document, TB_PARAGRAPH, "%s", line.data);
	free(line.data);
}

/* Cases that share a reason share a line: one absent back end can skip dozens. */
static void add_unmeasured(struct tb_document *document, const struct group *group,
			   enum tb_status status)
{
	struct tb_index reasons = { 0 };
	struct group firsts = { 0 };
	size_t *counts = tb_alloc(group->count, sizeof(*counts));
	TB_EACH(row, group) {
		if ((*row)->status != status)
			continue;
		size_t number = tb_index_add(&reasons, (*row)->reason);
		if (number >= firsts.count)
			*TB_PUSH(&firsts) = *row;
		counts[number]++;
	}
	for (size_t i = 0; i < firsts.count; i++)
		add_reason(document, firsts.items[i], counts[i]);
	free(counts);
	free(firsts.items);
	tb_index_free(&reasons);
}

static void add_group(struct tb_document *document, const struct group *group,
		      const struct tb_rows *all, const double *gains)
{
	const struct tb_row *first = group->items[0];
	tb_document_add(document, TB_HEADING, "%s%s%s (%s is better)", first->benchmark,
			first->metric ? ": " : "", tb_text_or(first->metric, ""),
			tb_better_names[first->better]);
	add_table(document, group, all, gains);
	add_libraries(document, group);
	add_unmeasured(document, group, TB_FAILED);
	add_unmeasured(document, group, TB_SKIPPED);
}

static void add_method(struct tb_document *document, const struct tb_report *report)
{
	size_t fewest = SIZE_MAX;
	size_t most = 0;
	bool has_summary = false;
	TB_EACH(row, &report->results) {
		if (row->status == TB_OK) {
			has_summary |= tb_row_rounds(row) > (double)row->samples.count;
			fewest = TB_MIN(fewest, row->samples.count);
			most = TB_MAX(most, row->samples.count);
		}
	}
	if (most == 0)
		return;
	char *machine = tb_describe_machine(&report->machine);
	struct tb_text method = { 0 };
	if (has_summary)
		tb_text_add(&method,
			    "Some figures are the tool's own summaries, without samples; ");
	else if (fewest == most)
		tb_text_add(&method, "Medians of %zu round%s; ", most, tb_plural((double)most));
	else
		tb_text_add(&method, "Medians of %zu to %zu rounds; ", fewest, most);
	if (most >= TB_FEWEST_FOR_INTERVAL)
		tb_text_add(&method, "± is the 95%% confidence interval.");
	else
		tb_text_add(&method, "a confidence interval takes at least %d.",
			    TB_FEWEST_FOR_INTERVAL);
	tb_document_add(document, TB_HEADING, "%s", tb_text_or(machine, "An unknown machine"));
	tb_document_add(document, TB_PARAGRAPH, "%s", method.data);
	free(method.data);
	free(machine);
}

void tb_view_results(struct tb_document *document, const struct tb_report *report)
{
	const struct tb_rows *rows = &report->results;
	struct tb_index names = { 0 };
	TB_VECTOR(struct group) groups = { 0 };
	double *gains = speed_ups(rows);
	TB_EACH(row, rows) {
		char *name = tb_format("%s\n%s", row->benchmark, tb_text_or(row->metric, ""));
		size_t number = tb_index_add(&names, name);
		struct group *group =
			number < groups.count ? &groups.items[number] : TB_PUSH(&groups);
		*TB_PUSH(group) = row;
		free(name);
	}
	add_method(document, report);
	TB_EACH(group, &groups) {
		add_group(document, group, rows, gains);
		free(group->items);
	}
	free(gains);
	free(groups.items);
	tb_index_free(&names);
}
