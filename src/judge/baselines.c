/* Several runs of the same code as one base, which also knows how much runs differ. */
#include <math.h>

#include "judge/compare.h"
#include "util/index.h"

struct medians {
	double *items;
	size_t count;
};

static void pool_rows(struct tb_rows *into, const struct tb_rows *from, struct medians *medians)
{
	struct tb_index ids = { 0 };
	TB_EACH(row, into)
		tb_index_add(&ids, row->id);
	TB_EACH(row, from) {
		size_t number = tb_index_find(&ids, row->id);
		struct tb_row *pooled = number < into->count ? &into->items[number] : NULL;
		if (!pooled || pooled->status != TB_OK || !(tb_row_median(row) > 0) ||
		    row->workload_version != pooled->workload_version ||
		    !tb_equal(row->unit, pooled->unit))
			continue;
		if (medians)
			*TB_PUSH(&medians[number]) = log(tb_row_median(row));
		for (size_t i = 0; from != into && i < row->samples.count; i++)
			*TB_PUSH(&pooled->samples) = row->samples.items[i];
	}
	tb_index_free(&ids);
}

/* Nearly the largest distance from the middle, so that one wild run in many does not blind the
 * gate. */
static double spread_of(struct medians *medians)
{
	double middle = tb_median(medians->items, medians->count);
	TB_EACH(median, medians)
		*median = fabs(*median - middle);
	return medians->count > 1 ? tb_quantile(medians->items, medians->count, 0.9) : 0;
}

struct tb_report *tb_pool_baselines(const struct tb_reports *baselines)
{
	/* The newest one says which rows there should be, so that a retired row does not stay
	 * missing. */
	struct tb_report *newest = baselines->items[0];
	TB_EACH(report, baselines) {
		int completeness =
			tb_report_is_incomplete(newest) - tb_report_is_incomplete(*report);
		if (completeness > 0 || (completeness == 0 &&
					 strcmp(tb_json_text_or((*report)->json, "created", ""),
						tb_json_text_or(newest->json, "created", "")) >= 0))
			newest = *report;
	}
	struct medians *medians = tb_alloc(newest->results.count, sizeof(*medians));
	pool_rows(&newest->results, &newest->results, medians);
	TB_EACH(report, baselines) {
		if (*report == newest)
			continue;
		pool_rows(&newest->results, &(*report)->results, medians);
		pool_rows(&newest->references, &(*report)->references, NULL);
	}
	for (size_t i = 0; i < newest->results.count; i++) {
		newest->results.items[i].between_runs = spread_of(&medians[i]);
		free(medians[i].items);
	}
	free(medians);
	if (baselines->count > 1)
		tb_json_take_text(newest->json, "label",
				  tb_format("%zu baselines", baselines->count));
	return newest;
}
