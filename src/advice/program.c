/* What a sweep of the user's own program shows. */
#include <math.h>

#include "advice/advice.h"
#include "report/id.h"
#include "util/number.h"

/* Amdahl's law by least squares: cost(n) / cost(1) - 1/n = f (1 - 1/n), for counts that fit. */
static double serial_fraction(const struct tb_series *series, double cpus)
{
	const struct tb_row *one = series->rows.items[0];
	double products = 0, squares = 0;
	TB_EACH(row, &series->rows) {
		double threads = tb_json_number((*row)->axes, "threads"),
		       parallel = 1 - 1 / threads;
		if (threads * fmax(1, tb_json_number(one->axes, "workers")) > cpus)
			break;
		products += (tb_row_gain(one, *row) - 1 / threads) * parallel;
		squares += parallel * parallel;
	}
	return tb_json_number(one->axes, "threads") == 1 && squares > 0
		       ? fmin(fmax(products / squares, 0), 1)
		       : NAN;
}

static const struct tb_row *inheriting_row(const struct tb_report *report,
					   const struct tb_series *series)
{
	const struct tb_row *found = NULL;
	TB_EACH(row, &report->results) {
		char *id = tb_equal(tb_json_text(row->axes, "threads"), "inherit")
				   ? tb_id_without(row->id, "threads")
				   : NULL;
		found = tb_equal(id, series->id) ? row : found;
		free(id);
	}
	return found;
}

/* The variables of the runtimes that were seen; with none seen, all of them through exec. */
static char *lines_to_paste(const struct tb_report *report, const struct tb_row *row)
{
	struct tb_strings variables = { 0 };
	struct tb_text lines = { 0 };
	double threads = tb_json_number(row->axes, "threads");
	TB_EACH_JSON(runtime, tb_json_at(tb_report_machine(report), "runtimes")) {
		const char *variable = tb_json_text(runtime, "set_by");
		if (variable && tb_ends_with(variable, "THREADS") &&
		    tb_has_word(tb_json_text(row->details, "runtimes"), " ",
				tb_json_text_or(runtime, "name", "")))
			tb_strings_add_once(&variables, variable);
	}
	TB_EACH(variable, &variables)
		tb_text_add(&lines, "export %s=%g\n", *variable, threads);
	if (variables.count == 0)
		tb_text_add(&lines, "TBENCH_NUM_THREADS=%g TBENCH_CPU_LIMIT=%g tbench exec -- ",
			    threads, threads);
	TB_EACH_JSON(word, tb_json_at(report->json, "run.command")) {
		char *filled = tb_json_substitute(cJSON_IsString(word) ? word->valuestring : "",
						  row->axes, false),
		     *quoted = tb_shell_quote(filled);
		tb_text_add(&lines, "%s%s", quoted, word->next ? " " : "");
		free(quoted);
		free(filled);
	}
	tb_strings_free(&variables);
	return tb_text_take(&lines);
}

void tb_recommend_for_program(const struct tb_report *report, const struct tb_series *series,
			      cJSON *advice)
{
	const struct tb_row *enough = tb_series_enough(series);
	tb_json_set_number(advice, "serial_fraction",
			   serial_fraction(series, tb_json_number(tb_report_machine(report),
								  "budget.max_threads")));
	tb_json_set_number(advice, "gain_over_inherit",
			   tb_row_gain(enough, inheriting_row(report, series)));
	tb_json_take_text(advice, "paste", lines_to_paste(report, enough));
}

static char *what_runtimes_read(const struct tb_report *report, const struct tb_row *row)
{
	struct tb_text fix = { 0 };
	TB_EACH_JSON(runtime, tb_json_at(tb_report_machine(report), "runtimes")) {
		const char *name = tb_json_text_or(runtime, "name", "");
		if (tb_has_word(tb_json_text(row->details, "runtimes"), " ", name))
			tb_text_add(&fix, "%s reads %s%s; ", name,
				    tb_json_text_or(runtime, "advice", "?"),
				    tb_json_text(runtime, "set_by")
					    ? ", unless the program sets a count"
					    : "");
	}
	tb_text_add(&fix, "pass the count in the program's own option, as in xz -T{threads}");
	return tb_text_take(&fix);
}

void tb_rule_program_ignores_threads(struct tb_report *report)
{
	struct tb_series_list curves = tb_series_along(&report->results, "threads");
	TB_EACH(curve, &curves) {
		const struct tb_row *first = curve->rows.items[0];
		double seen = tb_json_number(first->counters, "threads_seen");
		bool constant = curve->rows.count > 1 && tb_equal(first->benchmark, "command");
		/* A short run is sampled too seldom to tell. */
		TB_EACH(row, &curve->rows)
			constant = constant &&
				   tb_json_number((*row)->counters, "threads_seen") == seen &&
				   tb_json_number((*row)->counters, "wall_ns") >= 2e7;
		if (!constant)
			continue;
		tb_report_add_finding(report, "program-ignores-threads", TB_WARNING,
				      tb_format("%s had %g thread%s whatever the count, so it "
						"seems to ignore the setting",
						curve->id, seen, tb_plural(seen)),
				      what_runtimes_read(report, first));
		break;
	}
	tb_series_list_free(&curves);
}

/* The copies' rates are summed already; for a cost, each copy counts. */
static double throughput(const struct tb_row *row)
{
	double workers = tb_json_number(row->axes, "workers");
	return row->higher_is_better && !isnan(workers) ? tb_row_median(row)
							: workers / tb_row_median(row);
}

static bool is_better_baseline(const struct tb_row *row, const struct tb_row *than)
{
	double fewer = tb_json_number(than->axes, "workers") - tb_json_number(row->axes, "workers");
	return fewer > 0 || (fewer == 0 && throughput(row) > throughput(than));
}

void tb_rule_best_workers(struct tb_report *report)
{
	const struct tb_row *best = NULL, *fewest = NULL;
	TB_EACH(row, &report->results) {
		/* Of several figures, the first decides. */
		if (!(throughput(row) > 0) ||
		    (best && !tb_equal(tb_json_text_or(row->axes, "metric", ""),
				       tb_json_text_or(best->axes, "metric", ""))))
			continue;
		best = !best || throughput(row) > throughput(best) ? row : best;
		fewest = !fewest || is_better_baseline(row, fewest) ? row : fewest;
	}
	if (!best || !fewest)
		return;
	double workers = tb_json_number(best->axes, "workers");
	char *threads = tb_json_show(tb_json_at(best->axes, "threads"));
	tb_report_add_finding(
		report, "best-workers", TB_INFO,
		tb_format("the most throughput came from %g worker%s with threads=%s: %.2f times "
			  "the best of %g, in %s",
			  workers, tb_plural(workers), threads ? threads : "?",
			  throughput(best) / throughput(fewest),
			  tb_json_number(fewest->axes, "workers"),
			  tb_show_bytes(tb_json_number(best->counters, "peak_rss_bytes")).text),
		tb_format("start each with tbench exec --workers %g --worker I -- COMMAND",
			  workers));
	free(threads);
}
