#include "judge/own_best.h"

#include "judge/best_over.h"
#include "judge/conclude.h"
#include "judge/judge.h"
#include "report/id.h"
#include "report/series.h"

/* False too where --best-over has chosen among the rows already. */
static bool has_threads_to_choose(const struct tb_reports *reports)
{
	bool has_threads = false;
	TB_EACH(report, reports) {
		TB_EACH(row, &(*report)->results) {
			if (tb_axis_was_taken_out(row, TB_THREADS))
				return false;
			has_threads |= tb_row_threads(row) > 0;
		}
	}
	return has_threads;
}

static struct tb_rows best_rows(const struct tb_report *report)
{
	struct tb_report copy = { 0 };
	struct tb_strings axes = { 0 };
	TB_EACH(row, &report->results)
		*TB_PUSH(&copy.results) = tb_row_copy(row);
	tb_strings_add(&axes, TB_THREADS);
	tb_keep_best_over(&copy, &axes);
	tb_strings_free(&axes);
	return copy.results;
}

static void add_curves(struct tb_side *side, const struct tb_report *report)
{
	struct tb_series_list list = tb_series_along(&report->results, TB_THREADS);
	TB_EACH(series, &list) {
		const struct tb_row *first = tb_series_first(series);
		struct tb_curve *curve = TB_PUSH(&side->curves);
		curve->id = tb_strdup(series->id);
		curve->unit = tb_strdup(first->unit);
		curve->higher_is_better = first->better == TB_HIGHER;
		TB_EACH(row, &series->rows) {
			*TB_PUSH(&curve->threads) = tb_row_threads(*row);
			*TB_PUSH(&curve->medians) = tb_row_median(*row);
		}
	}
	tb_series_list_free(&list);
}

void tb_compare_at_own_best(const struct tb_reports *reports, const struct tb_rules *rules,
			    struct tb_report *into)
{
	if (!has_threads_to_choose(reports))
		return;
	TB_VECTOR(struct tb_rows) best = { 0 };
	TB_EACH(report, reports)
		*TB_PUSH(&best) = best_rows(*report);
	struct tb_pairs pairs = { 0 };
	for (size_t number = 1; number < best.count; number++)
		tb_pair_rows(
			&pairs, &best.items[0], &best.items[number],
			&(struct tb_pair){ .design = TB_SEPARATE_RUNS, .report = (double)number });
	tb_judge(&pairs, rules);
	TB_EACH(pair, &pairs)
		tb_add_comparison(&into->own_best, pair, NULL);
	for (size_t number = 0; number < reports->count; number++) {
		struct tb_side *side = &into->reports.items[number];
		side->geometric_mean = tb_geometric_mean(&pairs, number);
		add_curves(side, reports->items[number]);
	}
	tb_pairs_free(&pairs);
	TB_EACH(rows, &best)
		tb_rows_free(rows);
	free(best.items);
}
