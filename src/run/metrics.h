/* Figures that the user's program prints, taken as rows in place of its wall time. */
#pragma once

#include "bench/support/trial.h"
#include "report/report.h"

struct tb_metric {
	char *spec, *name, *unit;
	enum tb_better better;
	regex_t *pattern;
};

struct tb_metrics {
	struct tb_metric *items;
	size_t count;
	bool from_gbench;
};

/* NAME:UNIT:lower|higher=REGEX */
bool tb_metrics_add(struct tb_metrics *metrics, const char *spec, struct tb_error *err);
/*
 * One row with one sample for each figure in the outputs, with the figure's name as its id. Over
 * several copies, rates add up and the worst cost counts. It may set *doubt to a warning, which the
 * caller frees.
 */
bool tb_metrics_take(const struct tb_metrics *metrics, const struct tb_outputs *outputs,
		     struct tb_rows *figures, char **doubt, struct tb_error *err);
void tb_metrics_free(struct tb_metrics *metrics);

static inline bool tb_metrics_any(const struct tb_metrics *metrics)
{
	return metrics->count > 0 || metrics->from_gbench;
}
