#include "run/metrics.h"

#include <ctype.h>
#include <math.h>

#include "report/read.h"
#include "util/number.h"

bool tb_metrics_add(struct tb_metrics *metrics, const char *spec, struct tb_error *err)
{
	char *copy = tb_strdup(spec), *pattern = copy;
	const char *name = strsep(&pattern, ":"), *unit = strsep(&pattern, ":"),
		   *better = strsep(&pattern, "=");
	bool valid = *name && pattern && *pattern && tb_has_word("lower higher", " ", better);
	if (!valid) {
		tb_error_cause(err, "\"%.200s\" is not NAME:UNIT:lower|higher=REGEX", spec);
		tb_error_fix(err, "write it like --metric 'speed:tok/s:higher=([0-9.]+) tokens/s'");
	}
	TB_EACH(known, metrics)
		if (valid && tb_equal(known->name, name))
			valid = tb_fail(err, "two metrics are called %s", name) ||
				tb_fail_fix(err, "give each a name of its own");
	regex_t *compiled = valid ? tb_regex_compile(pattern, err) : NULL;
	if (compiled)
		*TB_PUSH(metrics) = (struct tb_metric){ tb_strdup(name), tb_strdup(unit),
							tb_equal(better, "higher"), compiled };
	free(copy);
	return compiled != NULL;
}

/* The first group, else the whole, of the last match: programs often print progress first. */
static char *last_match(const regex_t *pattern, const char *text)
{
	char *found = NULL, *copy = tb_strdup(text), *lines = copy;
	regmatch_t groups[2];
	for (const char *line; (line = strsep(&lines, "\r\n"));) {
		if (regexec(pattern, line, 2, groups, 0) != 0)
			continue;
		const regmatch_t *part = &groups[groups[1].rm_so >= 0];
		tb_replace(&found,
			   tb_strndup(line + part->rm_so, (size_t)(part->rm_eo - part->rm_so)));
	}
	free(copy);
	return found;
}

/* "1,234" could be either of two numbers, so a comma between digits is refused. */
static bool read_figure(const char *match, double *value, struct tb_error *err)
{
	const char *start = match + strcspn(match, "0123456789");
	char *end;
	start -= start > match && start[-1] == '.';
	start -= start > match && start[-1] == '-';
	*value = strtod(start, &end);
	if (end != start && isfinite(*value) && !(*end == ',' && isdigit((unsigned char)end[1])))
		return true;
	tb_error_cause(err, "it matched \"%.100s\", which is no plain number", match);
	return tb_fail_fix(err, "put ( ) around the number, and have it printed like 1234.5");
}

static bool take_matches(const struct tb_metrics *metrics, const cJSON *output,
			 struct tb_rows *figures, struct tb_error *err)
{
	TB_EACH(metric, metrics) {
		char *match = last_match(metric->pattern, tb_json_text(output, "stdout"));
		double value = NAN;
		match = match ? match : last_match(metric->pattern, tb_json_text(output, "stderr"));
		bool found = match ? read_figure(match, &value, err)
				   : tb_fail(err, "no line of the output matches") ||
					     tb_fail_fix(err, "see the output with --show-output");
		free(match);
		if (!found)
			return tb_fail_in(err, "--metric %s", metric->name);
		struct tb_row *row = TB_PUSH(figures);
		*row = (struct tb_row){ .id = tb_strdup(metric->name),
					.metric = tb_strdup(metric->name),
					.unit = tb_strdup(metric->unit),
					.higher_is_better = metric->higher_is_better };
		*TB_PUSH(&row->samples) = value;
	}
	return true;
}

/* A suite's own repetitions share one process, so together they are one observation. */
static bool take_gbench(const cJSON *output, struct tb_rows *figures, struct tb_error *err)
{
	struct tb_report *suite = tb_report_parse(tb_json_text_or(output, "stdout", ""), err);
	bool taken = suite && (suite->results.count > 0 || tb_fail(err, "it has no rows"));
	for (size_t i = 0; taken && i < suite->results.count; i++) {
		struct tb_row *row = TB_PUSH(figures);
		*row = tb_row_copy(&suite->results.items[i]);
		if (row->samples.count > 1) {
			row->samples.items[0] = tb_row_median(row);
			row->samples.count = 1;
		}
	}
	tb_report_free(suite);
	return taken || tb_fail_in(err, "--metric-from gbench: the command's results") ||
	       tb_fail_fix(err, "give a Google Benchmark program, without --benchmark_out");
}

static bool combine(struct tb_rows *total, const struct tb_rows *more, size_t copies_so_far,
		    struct tb_error *err)
{
	for (size_t i = 0; i < TB_MAX(total->count, more->count); i++) {
		if (total->count != more->count ||
		    !tb_equal(total->items[i].id, more->items[i].id) ||
		    total->items[i].status != more->items[i].status)
			return tb_fail(err, "the copies did not give the same figures");
		if (total->items[i].status != TB_OK)
			continue;
		double *sum = total->items[i].samples.items,
		       value = more->items[i].samples.items[0];
		*sum += total->items[i].higher_is_better
				? value
				: (value - *sum) / (double)(copies_so_far + 1);
	}
	return true;
}

bool tb_metrics_take(const struct tb_metrics *metrics, const cJSON *outputs,
		     struct tb_rows *figures, struct tb_error *err)
{
	size_t copies = 0;
	TB_EACH_JSON(output, outputs) {
		struct tb_rows more = { 0 }, *into = copies ? &more : figures;
		bool taken = take_matches(metrics, output, into, err) &&
			     (!metrics->from_gbench || take_gbench(output, into, err)) &&
			     (!copies || combine(figures, &more, copies, err));
		tb_rows_free(&more);
		if (!taken)
			return false;
		copies++;
	}
	return true;
}

void tb_metrics_free(struct tb_metrics *metrics)
{
	TB_EACH(metric, metrics) {
		free(metric->name);
		free(metric->unit);
		tb_regex_free(metric->pattern);
	}
	free(metrics->items);
}
