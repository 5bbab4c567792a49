/* Findings about threads that lack CPUs: too many of them, a narrow mask, or a quota. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"

/* A state has lasted if it was seen this often, and in this share of the samples. */
enum { FEWEST_SIGHTINGS = 3 };
static const double LASTING_SHARE = 0.25;
/* A process counts as busy with this share of what one runnable thread got on average. */
static const double BUSY_SHARE = 0.2;
static const double OVERSUBSCRIBED_FACTOR = 1.25;
static const double HARMFUL_WAIT_SHARE = 0.15;
static const double HARMFUL_THROTTLED_SHARE = 0.05;

static bool has_lasted(const struct tb_watch_facts *watch, double sightings)
{
	return sightings >= FEWEST_SIGHTINGS && sightings >= LASTING_SHARE * watch->samples;
}

static bool has_busy_pool(const struct tb_watch_facts *watch,
			  const struct tb_process_facts *process)
{
	double for_one_thread = watch->cpus_used / fmax(1, watch->peak_runnable);
	return process->main_cpus + process->other_cpus >= BUSY_SHARE * for_one_thread &&
	       process->peak_running >= 2;
}

/* The variables of the runtimes in use, for an even share of the budget in each busy pool. */
static void advise_fewer_threads(const struct tb_report *report, double budget,
				 struct tb_finder *out)
{
	struct tb_strings variables = { 0 };
	double pools = 0;
	TB_EACH(process, &report->watch.processes) {
		if (!has_busy_pool(&report->watch, process))
			continue;
		pools += fmax(1, process->openmp_teams);
		TB_EACH(runtime, &process->runtimes) {
			const char *variable = tb_count_variable(&report->machine, runtime->name);
			if (variable)
				tb_strings_add_once(&variables, variable);
		}
	}
	if (variables.count)
		tb_fix(out, "export");
	else
		tb_fix(out, "lower the program's own count of threads or processes to %g in all",
		       budget);
	TB_EACH(variable, &variables)
		tb_fix(out, " %s=%g", *variable, fmax(1, floor(budget / pools)));
	tb_strings_free(&variables);
}

void tb_rule_oversubscribed(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_watch_facts *watch = &report->watch;
	double budget = report->machine.budget.max_threads;
	/* Where the kernel does not count the waiting, the runnable threads must do. */
	if (!has_lasted(watch, watch->crowded_samples) ||
	    !(watch->peak_runnable >= OVERSUBSCRIBED_FACTOR * budget) ||
	    watch->cpu_wait_share < HARMFUL_WAIT_SHARE)
		return;
	tb_found(out, TB_WARNING,
		 "up to %g threads were runnable on a budget of %g, and more than the budget in %s "
		 "of the samples; they spent %s of their time waiting for a CPU",
		 watch->peak_runnable, budget,
		 tb_show_share(watch->crowded_samples / watch->samples).text,
		 tb_show_share(watch->cpu_wait_share).text);
	advise_fewer_threads(report, budget, out);
}

static const char *first_binding_variable(const struct tb_watch_facts *watch)
{
	TB_EACH(process, &watch->processes) {
		const char *variable = tb_binding_variable(&process->variables);
		if (variable)
			return variable;
	}
	return NULL;
}

void tb_rule_pinned_together(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_pinned_facts *pinned = &report->watch.pinned;
	if (!has_lasted(&report->watch, pinned->samples))
		return;
	const char *variable = first_binding_variable(&report->watch);
	tb_found(out, TB_WARNING,
		 "%g busy threads share a mask of %g CPU%s, from CPU %g, out of %g allowed%s%s",
		 pinned->threads, pinned->cpus, tb_plural(pinned->cpus), pinned->first_cpu,
		 report->machine.budget.allowed_cpus,
		 variable ? ": they inherit the main thread's binding from " : "",
		 tb_text_or(variable, ""));
	if (variable)
		tb_fix(out, "unset %s", variable);
	else
		tb_fix(out, "find what sets their affinity (taskset, a launcher, the program), and "
			    "widen it");
}

void tb_rule_throttled(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_budget_facts *budget = &report->machine.budget;
	if (report->run.throttled_share >= HARMFUL_THROTTLED_SHARE) {
		/* The default sweep goes past a quota on purpose. */
		tb_found(out, report->run.default_threads ? TB_INFO : TB_WARNING,
			 "the quota throttled the run in %s of its periods",
			 tb_show_share(report->run.throttled_share).text);
		tb_fix(out, "use --threads %g or fewer, or raise the quota", budget->threads);
	} else if (report->watch.throttled_share >= HARMFUL_THROTTLED_SHARE) {
		tb_found(out, TB_WARNING,
			 "the quota of %g CPUs throttled the cgroup in %s of the periods of the "
			 "watch",
			 budget->quota, tb_show_share(report->watch.throttled_share).text);
		advise_fewer_threads(report, budget->threads, out);
	}
}
