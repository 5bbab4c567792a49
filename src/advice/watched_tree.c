/* Findings about a watched process tree as a whole. */
#include <math.h>

#include "advice/advice.h"
#include "util/number.h"

static double watched(const struct tb_report *report, const char *path)
{
	return tb_json_number(tb_json_at(report->json, "watch"), path);
}

/* For a good part of the watch, and not just for a moment. */
static bool persisted(const struct tb_report *report, double samples)
{
	return samples >= 3 && samples >= watched(report, "samples") / 4;
}

void tb_rule_watch_too_short(struct tb_report *report)
{
	if (watched(report, "samples") < 5)
		tb_report_add_finding(report, "cannot-tell", TB_INFO,
				      tb_format("%g samples are too few to judge the threads by",
						watched(report, "samples")),
				      tb_strdup("watch a longer run, or give --interval 5"));
}

/* The variables of the runtimes in use, for an even share of the budget in each busy process. */
static char *fewer_threads(const struct tb_report *report, double budget)
{
	struct tb_strings variables = { 0 };
	struct tb_text fix = { 0 };
	double busy = 0;
	TB_EACH_JSON(process, tb_json_at(report->json, "watch.processes")) {
		if (!(tb_json_number(process, "main_cpus") +
			      tb_json_number(process, "other_cpus") >=
		      0.2 * watched(report, "cpus_used") /
			      fmax(1, watched(report, "peak_runnable"))) ||
		    tb_json_number(process, "peak_running") < 2)
			continue;
		busy += fmax(1, tb_json_number(process, "openmp_teams"));
		TB_EACH_JSON(runtime, tb_json_at(process, "runtimes")) {
			const char *variable = tb_json_text(
				tb_runtime_named(tb_report_machine(report), runtime->string),
				"set_by");
			if (variable && tb_ends_with(variable, "THREADS"))
				tb_strings_add_once(&variables, variable);
		}
	}
	TB_EACH(variable, &variables)
		tb_text_add(&fix, "%s %s=%g", fix.length ? "" : "export", *variable,
			    fmax(1, floor(budget / busy)));
	if (!fix.length)
		tb_text_add(&fix,
			    "lower the program's own count of threads or processes to %g in all",
			    budget);
	tb_strings_free(&variables);
	return tb_text_take(&fix);
}

void tb_rule_oversubscribed(struct tb_report *report)
{
	double budget = tb_json_number(tb_report_machine(report), "budget.max_threads"),
	       crowded = watched(report, "crowded_samples");
	if (persisted(report, crowded) && watched(report, "peak_runnable") >= 1.25 * budget &&
	    !(watched(report, "cpu_wait_share") < 0.15))
		tb_report_add_finding(
			report, "oversubscribed", TB_WARNING,
			tb_format("up to %g threads were runnable on a budget of %g, and more than "
				  "the budget in %s of the samples; they spent %s of their time "
				  "waiting for a CPU",
				  watched(report, "peak_runnable"), budget,
				  tb_show_share(crowded / watched(report, "samples")).text,
				  tb_show_share(watched(report, "cpu_wait_share")).text),
			fewer_threads(report, budget));
}

void tb_rule_thread_churn(struct tb_report *report)
{
	double started = watched(report, "threads_started"), peak = watched(report, "peak_threads");
	if (started >= 20 && started >= 4 * peak && started >= 5 * watched(report, "seconds"))
		tb_report_add_finding(
			report, "thread-churn", TB_WARNING,
			tb_format("at least %g threads came and went in %s, with never more than "
				  "%g alive; sampling misses short ones, so that is a lower bound",
				  started, tb_show_quantity(watched(report, "seconds"), "s").text,
				  peak),
			tb_strdup("keep the threads in a pool; under OpenMP, each new calling "
				  "thread builds a new team"));
}

void tb_rule_pinned_together(struct tb_report *report)
{
	const char *variable = NULL;
	double cpus = watched(report, "pinned.cpus");
	if (!persisted(report, watched(report, "pinned.samples")))
		return;
	TB_EACH_JSON(process, tb_json_at(report->json, "watch.processes"))
		variable = variable ? variable : tb_binding_variable(process);
	tb_report_add_finding(
		report, "pinned-together", TB_WARNING,
		tb_format("%g busy threads share a mask of %g CPU%s, from CPU %g, out of %g "
			  "allowed%s%s",
			  watched(report, "pinned.threads"), cpus, tb_plural(cpus),
			  watched(report, "pinned.first_cpu"),
			  tb_json_number(tb_report_machine(report), "budget.allowed_cpus"),
			  variable ? ": they inherit the main thread's binding from " : "",
			  variable ? variable : ""),
		variable ? tb_format("unset %s", variable)
			 : tb_strdup("find what sets their affinity (taskset, a launcher, the "
				     "program), and widen it"));
}

void tb_rule_watch_throttled(struct tb_report *report)
{
	const cJSON *budget = tb_json_at(tb_report_machine(report), "budget");
	if (watched(report, "throttled_share") >= 0.05)
		tb_report_add_finding(
			report, "throttled", TB_WARNING,
			tb_format("the quota of %g CPUs throttled the cgroup in %s of the periods "
				  "of the watch",
				  tb_json_number(budget, "quota"),
				  tb_show_share(watched(report, "throttled_share")).text),
			fewer_threads(report, tb_json_number(budget, "threads")));
}
