/* A table for each benchmark: its axes, then the median, the speed-up and counters. */
#include <math.h>

#include "render/views/groups.h"
#include "render/views/views.h"
#include "report/id.h"
#include "report/import/importers.h"
#include "report/series.h"
#include "util/index.h"
#include "util/number.h"

/* Beyond this a file is not one of ours, and its ids say more than its axes. */
enum { MOST_AXIS_COLUMNS = 16 };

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
			gains[*row - rows->items] = tb_median_ratio(*row, first);
	}
	tb_series_list_free(&curves);
	return gains;
}

/* With the threads last. None if some row can be told from the others only by its id. */
static struct tb_strings axis_names(const struct tb_row_group *group)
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
		tb_table_take(table, tb_show_axis(row, *name));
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

static enum tb_align alignment_of(const struct tb_row_group *group, const char *axis)
{
	TB_EACH(row, group)
		if (tb_dict_text(&(*row)->axes, axis))
			return TB_LEFT;
	return TB_RIGHT;
}

static void add_table(struct tb_document *document, const struct tb_row_group *group,
		      const struct tb_strings *axes, const struct tb_rows *all, const double *gains)
{
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "case", TB_LEFT);
	TB_EACH(name, axes)
		tb_table_column(table, *name, alignment_of(group, *name));
	tb_table_column(table, "median", TB_RIGHT);
	tb_table_column(table, "95%", TB_RIGHT);
	tb_table_column(table, "speed-up", TB_RIGHT);
	for (enum tb_counter counter = 0; counter < TB_COUNTERS; counter++)
		if (tb_counter_table[counter].heading)
			tb_table_column(table, tb_counter_table[counter].heading, TB_RIGHT);
	TB_EACH(row, group)
		if ((*row)->status != TB_SKIPPED)
			add_row(table, axes, *row, gains[*row - all->items]);
}

static void add_unforked(struct tb_document *document, const struct tb_row_group *group)
{
	size_t count = 0;
	TB_EACH(row, group)
		if (tb_row_stayed_on_caller(*row))
			count++;
	if (count)
		tb_document_add(document, TB_PARAGRAPH,
				"In %zu case%s the caller ran most of each region itself, so the "
				"time is not that of a fork.",
				count, tb_plural((double)count));
}

static void add_libraries(struct tb_document *document, const struct tb_row_group *group)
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

static void add_group(struct tb_document *document, const struct tb_row_group *group,
		      const struct tb_rows *all, const double *gains, bool every_row)
{
	const struct tb_row *first = group->items[0];
	struct tb_strings axes = axis_names(group);
	tb_document_add(document, TB_HEADING, "%s%s%s (%s is better)", first->benchmark,
			first->metric ? ": " : "", tb_text_or(first->metric, ""),
			tb_better_names[first->better]);
	if (!every_row && axes.count && tb_has_long_curves(group))
		tb_add_curve_table(document, group, &axes);
	else
		add_table(document, group, &axes, all, gains);
	tb_strings_free(&axes);
	TB_EACH(row, group)
		tb_add_matrix_table(document, *row);
	add_unforked(document, group);
	add_libraries(document, group);
	tb_add_unmeasured(document, group, TB_FAILED);
	tb_add_unmeasured(document, group, TB_SKIPPED);
}

void tb_view_results(struct tb_document *document, const struct tb_report *report, bool every_row)
{
	const struct tb_rows *rows = &report->results;
	struct tb_index names = { 0 };
	TB_VECTOR(struct tb_row_group) groups = { 0 };
	double *gains = speed_ups(rows);
	TB_EACH(row, rows) {
		char *name = tb_format("%s\n%s", row->benchmark, tb_text_or(row->metric, ""));
		size_t number = tb_index_add(&names, name);
		struct tb_row_group *group =
			number < groups.count ? &groups.items[number] : TB_PUSH(&groups);
		*TB_PUSH(group) = row;
		free(name);
	}

	TB_EACH(group, &groups) {
		add_group(document, group, rows, gains, every_row);
		free(group->items);
	}
	free(gains);
	free(groups.items);
	tb_index_free(&names);
}
