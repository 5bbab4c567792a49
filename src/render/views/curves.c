/* A table with a line for each curve, and a column for each count of threads. */
#include <math.h>

#include "render/views/groups.h"
#include "report/id.h"
#include "util/index.h"
#include "util/number.h"

enum { FEW_COUNTS = 5, MOST_COLUMNS = 16 };

/* Ascending, and each once. The caller frees the items. */
static struct tb_numbers counts_of(const struct tb_row_group *group)
{
	struct tb_numbers all = { 0 };
	struct tb_numbers counts = { 0 };
	TB_EACH(row, group)
		if ((*row)->status != TB_SKIPPED && tb_row_threads(*row) > 0)
			*TB_PUSH(&all) = tb_row_threads(*row);
	double *sorted = tb_sorted_copy(all.items, all.count);
	for (size_t i = 0; i < all.count; i++)
		if (i == 0 || sorted[i] != sorted[i - 1])
			*TB_PUSH(&counts) = sorted[i];
	free(sorted);
	free(all.items);
	return counts;
}

bool tb_has_long_curves(const struct tb_row_group *group)
{
	struct tb_numbers counts = counts_of(group);
	size_t measured = 0;
	TB_EACH(row, group)
		if ((*row)->title && (*row)->status != TB_SKIPPED)
			measured++;
	free(counts.items);
	return counts.count > FEW_COUNTS && measured > counts.count;
}

/* Keeps evenly spaced ones, with the first and the last. */
static void thin_out(struct tb_numbers *counts)
{
	if (counts->count <= MOST_COLUMNS)
		return;
	for (size_t i = 0; i < MOST_COLUMNS; i++)
		counts->items[i] = counts->items[i * (counts->count - 1) / (MOST_COLUMNS - 1)];
	counts->count = MOST_COLUMNS;
}

/* NULL if none was measured. */
static const struct tb_row *best_of(const struct tb_row_group *curve)
{
	const struct tb_row *best = NULL;
	TB_EACH(row, curve)
		if ((*row)->status == TB_OK && (!best || tb_median_ratio(*row, best) > 1))
			best = *row;
	return best;
}

/* A multiple of the best keeps the columns narrow, whatever the unit. */
static char *show_point(const struct tb_row_group *curve, double threads, const struct tb_row *best)
{
	TB_EACH(row, curve) {
		if (tb_row_threads(*row) != threads)
			continue;
		if ((*row)->status != TB_OK)
			return tb_strdup(tb_status_names[(*row)->status]);
		return tb_strdup(tb_show_share(tb_median_ratio(*row, best)).text);
	}
	return NULL;
}

static void add_curve(struct tb_table *table, const struct tb_row_group *curve,
		      const struct tb_strings *axes, const struct tb_numbers *counts)
{
	const struct tb_row *best = best_of(curve);
	for (size_t i = 0; i + 1 < axes->count; i++)
		tb_table_take(table, tb_show_axis(curve->items[0], axes->items[i]));
	tb_table_cell(table, best ? tb_show_quantity(tb_row_median(best), best->unit).text : NULL);
	tb_table_cell(table, tb_show_spread(tb_row_spread(best)).text);
	tb_table_number(table, best ? tb_row_threads(best) : NAN);
	TB_EACH(threads, counts)
		tb_table_take(table, show_point(curve, *threads, best));
}

static struct tb_table *start_table(struct tb_document *document, const struct tb_strings *axes,
				    const struct tb_numbers *counts)
{
	tb_document_add(document, TB_PARAGRAPH,
			"Each curve's best median, then its speed at each count of threads as a "
			"share of that.");
	struct tb_table *table = tb_document_table(document);
	for (size_t i = 0; i + 1 < axes->count; i++)
		tb_table_column(table, axes->items[i], TB_LEFT);
	tb_table_columns(table, ">best|>95%|>at");
	TB_EACH(threads, counts)
		tb_table_column(table, tb_show_exact(*threads).text, TB_RIGHT);
	return table;
}

void tb_add_curve_table(struct tb_document *document, const struct tb_row_group *group,
			const struct tb_strings *axes)
{
	struct tb_index works = { 0 };
	TB_VECTOR(struct tb_row_group) curves = { 0 };
	TB_EACH(row, group) {
		if ((*row)->status == TB_SKIPPED)
			continue;
		size_t number = tb_index_take(&works, tb_row_work(*row, TB_THREADS));
		struct tb_row_group *curve =
			number < curves.count ? &curves.items[number] : TB_PUSH(&curves);
		*TB_PUSH(curve) = *row;
	}
	struct tb_numbers counts = counts_of(group);
	thin_out(&counts);
	struct tb_table *table = start_table(document, axes, &counts);
	TB_EACH(curve, &curves) {
		add_curve(table, curve, axes, &counts);
		free(curve->items);
	}
	free(counts.items);
	free(curves.items);
	tb_index_free(&works);
}
