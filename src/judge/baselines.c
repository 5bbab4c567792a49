#include "judge/baselines.h"

#include <math.h>

#include "judge/normalise.h"
#include "judge/pairs.h"

/* Not the largest distance, so that one wild run in many does not blind the gate. */
static const double SPREAD_QUANTILE = 0.9;

static bool can_pool(const struct tb_row *pooled, const struct tb_row *row)
{
	return pooled->status == TB_OK && tb_row_median(row) > 0 && tb_rows_compare(pooled, row);
}

/* `log_medians` is parallel to `into`, or NULL. */
static void pool_rows(struct tb_rows *into, const struct tb_rows *from,
		      struct tb_numbers *log_medians)
{
	struct tb_pairs pairs = { 0 };
	tb_pair_rows(&pairs, into, from, &(struct tb_pair){ 0 });
	TB_EACH(pair, &pairs) {
		if (!pair->base || !can_pool(pair->base, pair->other))
			continue;
		size_t number = (size_t)(pair->base - into->items);
		double factor = tb_unit_factor(pair->base, pair->other);
		if (log_medians)
			*TB_PUSH(&log_medians[number]) = log(factor * tb_row_median(pair->other));
		if (from == into)
			continue;
		TB_EACH(sample, &pair->other->samples)
			*TB_PUSH(&into->items[number].samples) = factor * *sample;
	}
	tb_pairs_free(&pairs);
}

/* How far the runs stray from their middle. Overwrites the numbers. */
static double spread_of(struct tb_numbers *log_medians)
{
	if (log_medians->count < 2)
		return 0;
	double middle = tb_median(log_medians->items, log_medians->count);
	TB_EACH(median, log_medians)
		*median = fabs(*median - middle);
	return tb_quantile(log_medians->items, log_medians->count, SPREAD_QUANTILE);
}

/* A complete report goes before an incomplete one, whatever their dates. */
static bool supersedes(const struct tb_report *report, const struct tb_report *other)
{
	if (report->complete != other->complete)
		return report->complete;
	return strcmp(tb_text_or(report->created, ""), tb_text_or(other->created, "")) >= 0;
}

struct tb_report *tb_pool_baselines(const struct tb_reports *baselines)
{
	struct tb_report *newest = baselines->items[0];
	TB_EACH(report, baselines)
		if (supersedes(*report, newest))
			newest = *report;

	struct tb_rows *rows = &newest->results;
	struct tb_numbers *log_medians = tb_alloc(rows->count, sizeof(*log_medians));
	pool_rows(rows, rows, log_medians);
	TB_EACH(report, baselines) {
		if (*report == newest)
			continue;
		pool_rows(rows, &(*report)->results, log_medians);
		pool_rows(&newest->references, &(*report)->references, NULL);
	}
	for (size_t i = 0; i < rows->count; i++) {
		rows->items[i].between_runs = spread_of(&log_medians[i]);
		free(log_medians[i].items);
	}
	free(log_medians);
	if (baselines->count > 1)
		tb_replace(&newest->label, tb_format("%zu baselines", baselines->count));
	return newest;
}
