/* Findings about the thread counts that a run asked for. */
#include <math.h>

#include "advice/advice.h"

void tb_rule_cases_exceed_budget(struct tb_report *report)
{
	const cJSON *budget = tb_json_at(tb_report_machine(report), "budget");
	double allowed = tb_json_number(budget, "max_threads"), cap = tb_json_number(budget, "cap"),
	       most = 0;
	TB_EACH(row, &report->results)
		if (row->status == TB_OK)
			most = fmax(most, tb_json_number(row->axes, "threads"));
	if (!(most > allowed))
		return;
	bool capped = cap < tb_json_number(budget, "allowed_cpus");
	/* The default sweep goes past a quota on purpose, to show what runtimes' defaults cost. */
	enum tb_severity severity =
		tb_json_true(report->json, "run.default_threads") ? TB_INFO : TB_WARNING;
	tb_report_add_finding(
		report, "threads-exceed-quota", severity,
		tb_format("cases ran with up to %g threads, but %s %g CPU%s, so they shared CPUs",
			  most, capped ? "the quota is" : "the mask allows", capped ? cap : allowed,
			  tb_plural(capped ? cap : allowed)),
		tb_format("use --threads %g or fewer, unless you meant to measure that", allowed));
}

void tb_rule_threads_refused(struct tb_report *report)
{
	TB_EACH(row, &report->results) {
		double asked = tb_json_number(row->axes, "threads"),
		       granted = tb_json_number(row->counters, "blas_threads");
		if (!(granted < asked))
			continue;
		tb_report_add_finding(
			report, "blas-threads-clamped", TB_WARNING,
			tb_format("%s asked for %g threads, but %s took only %g", row->id, asked,
				  tb_json_text_or(row->details, "blas_path", "the BLAS"), granted),
			tb_strdup("name a threaded build with a higher limit, with --axis "
				  "blas=PATH"));
		return;
	}
}
