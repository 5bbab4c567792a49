#include "run/metrics.h"

#include <math.h>

#include "report/read.h"
#include "run/figure.h"

static bool check_new_name(const struct tb_metrics *metrics, const char *name, struct tb_error *err)
{
	TB_EACH(known, metrics) {
		if (tb_equal(known->name, name)) {
			tb_error_cause(err, "two metrics are called %s", name);
			return tb_fail_fix(err, "give each a name of its own");
		}
	}
	return true;
}

bool tb_metrics_add(struct tb_metrics *metrics, const char *spec, struct tb_error *err)
{
	char *copy = tb_strdup(spec);
	char *rest = copy;
	const char *name = strsep(&rest, ":");
	const char *unit = strsep(&rest, ":");
	int better = tb_index_of(tb_better_names, strsep(&rest, "="));
	regex_t *pattern = NULL;
	if (!*name || better < 0 || !rest || !*rest) {
		tb_error_cause(err, "\"%.200s\" is not NAME:UNIT:lower|higher=REGEX", spec);
		tb_error_fix(err, "write it like --metric 'speed:tok/s:higher=([0-9.]+) tokens/s'");
	} else if (check_new_name(metrics, name, err)) {
		pattern = tb_regex_compile(rest, err);
	}
	if (pattern)
		*TB_PUSH(metrics) =
			(struct tb_metric){ tb_strdup(spec), tb_strdup(name), tb_strdup(unit),
					    (enum tb_better)better, pattern };
	free(copy);
	return pattern != NULL;
}

static bool find_figure(const struct tb_metric *metric, const struct tb_printed *printed,
			struct tb_figure_reading *figure, struct tb_error *err)
{
	enum tb_search result =
		tb_find_figure(metric->pattern, metric->unit, printed->out, figure, err);
	if (result == TB_NO_MATCH)
		result = tb_find_figure(metric->pattern, metric->unit, printed->err, figure, err);
	if (result != TB_NO_MATCH)
		return result == TB_FOUND;
	tb_error_cause(err, "no line of the output matches");
	return tb_fail_fix(err, "see the output with --show-output");
}

static bool take_matches(const struct tb_metrics *metrics, const struct tb_printed *printed,
			 struct tb_rows *figures, char **doubt, struct tb_error *err)
{
	TB_EACH(metric, metrics) {
		struct tb_figure_reading figure;
		if (!find_figure(metric, printed, &figure, err))
			return tb_fail_in(err, "--metric %s", metric->name);
		if (figure.doubt)
			tb_replace(doubt,
				   tb_format("--metric %s matched several numbers in \"%.100s\", "
					     "and took %g; put ( ) around the one that you mean",
					     metric->name, figure.doubt, figure.value));
		free(figure.doubt);
		struct tb_row *row = TB_PUSH(figures);
		*row = (struct tb_row){ .id = tb_strdup(metric->name),
					.metric = tb_strdup(metric->name),
					.unit = tb_strdup(metric->unit),
					.better = metric->better };
		*TB_PUSH(&row->samples) = figure.value;
	}
	return true;
}

/* A suite's own repetitions share one process, so together they are one observation. */
static bool take_gbench(const struct tb_printed *printed, struct tb_rows *figures,
			struct tb_error *err)
{
	struct tb_report *suite = tb_report_parse(printed->out, err);
	if (!suite || suite->results.count == 0) {
		if (suite)
			tb_error_cause(err, "it has no rows");
		tb_report_free(suite);
		tb_error_context(err, "--metric-from gbench: the command's results");
		return tb_fail_fix(err, "give a Google Benchmark program, without --benchmark_out");
	}
	TB_EACH(result, &suite->results) {
		struct tb_row *row = TB_PUSH(figures);
		*row = tb_row_copy(result);
		if (row->samples.count > 1) {
			row->samples.items[0] = tb_row_median(row);
			row->samples.count = 1;
		}
	}
	tb_report_free(suite);
	return true;
}

static bool take_figures(const struct tb_metrics *metrics, const struct tb_printed *printed,
			 struct tb_rows *figures, char **doubt, struct tb_error *err)
{
	if (!take_matches(metrics, printed, figures, doubt, err))
		return false;
	return !metrics->from_gbench || take_gbench(printed, figures, err);
}

static bool have_same_figures(const struct tb_rows *a, const struct tb_rows *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (!tb_equal(a->items[i].id, b->items[i].id) ||
		    a->items[i].status != b->items[i].status)
			return false;
	return true;
}

/* An average of costs would hide a slow copy, and one of p99s means nothing. */
static bool combine(struct tb_rows *total, const struct tb_rows *more, struct tb_error *err)
{
	if (!have_same_figures(total, more))
		return tb_fail(err, "the workers did not all print the same metrics");
	for (size_t i = 0; i < total->count && i < more->count; i++) {
		struct tb_row *row = &total->items[i];
		if (row->status != TB_OK)
			continue;
		double value = more->items[i].samples.items[0];
		if (row->better == TB_HIGHER)
			row->samples.items[0] += value;
		else
			row->samples.items[0] = fmax(row->samples.items[0], value);
	}
	return true;
}

bool tb_metrics_take(const struct tb_metrics *metrics, const struct tb_outputs *outputs,
		     struct tb_rows *figures, char **doubt, struct tb_error *err)
{
	if (outputs->count > 0 && !take_figures(metrics, &outputs->items[0], figures, doubt, err))
		return false;
	for (size_t copy = 1; copy < outputs->count; copy++) {
		struct tb_rows more = { 0 };
		bool taken = take_figures(metrics, &outputs->items[copy], &more, doubt, err) &&
			     combine(figures, &more, err);
		tb_rows_free(&more);
		if (!taken)
			return false;
	}
	return true;
}

void tb_metrics_free(struct tb_metrics *metrics)
{
	TB_EACH(metric, metrics) {
		free(metric->spec);
		free(metric->name);
		free(metric->unit);
		tb_regex_free(metric->pattern);
	}
	free(metrics->items);
}
