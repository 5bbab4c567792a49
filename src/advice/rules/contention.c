/* Findings about threads that lack CPUs: too many of them, a narrow mask, or a quota. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/openmp.h"
#include "advice/rule.h"

/* A state has lasted if it was seen this often, and in this share of the samples. */
enum { FEWEST_SIGHTINGS = 3 };
static const double LASTING_SHARE = 0.25;
/* A process counts as busy with this share of what one runnable thread got on average. */
static const double BUSY_SHARE = 0.2;
static const double OVERSUBSCRIBED_FACTOR = 1.25;
static const double MILD_CROWD = 1.6, GROSS_CROWD = 3.5;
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

static double pool_size(const struct tb_report *report, const struct tb_process_facts *process,
			const char *variable)
{
	double asked = tb_variable_number(process, variable);
	return asked >= 1 ? asked : tb_team_size(report, process);
}

/* Where a runtime has one pool, each thread beyond that is another caller. */
static double count_callers(const struct tb_report *report, const struct tb_process_facts *process)
{
	const struct tb_runtime *shared = tb_shared_pool(process);
	double beyond =
		shared ? process->peak_running - pool_size(report, process, shared->set_by) + 1 : 1;
	return fmax(fmax(1, beyond), process->openmp_teams);
}

/* The variables of the runtimes in use, for an even share of the budget for each busy caller. */
static void advise_fewer_threads(const struct tb_report *report, double budget,
				 struct tb_finder *out)
{
	struct tb_strings variables = { 0 };
	double callers = 0, largest = 0;
	TB_EACH(process, &report->watch.processes) {
		if (!has_busy_pool(&report->watch, process))
			continue;
		callers += count_callers(report, process);
		TB_EACH(runtime, &process->runtimes) {
			const char *variable = tb_count_variable(&report->machine, runtime->name);
			if (!variable || !tb_uses_runtime(process, runtime->name))
				continue;
			tb_strings_add_once(&variables, variable);
			largest = fmax(largest, pool_size(report, process, variable));
		}
	}
	double each = fmax(1, floor(budget / callers));
	/* The count that the pools have already would change nothing. */
	if (variables.count && each < largest) {
		tb_fix(out, "export");
		TB_EACH(variable, &variables)
			tb_fix(out, " %s=%g", *variable, each);
	} else {
		tb_fix(out, "lower the program's own count of threads or processes to %g in all",
		       budget);
	}
	tb_strings_free(&variables);
}

static bool has_crowded_pools(const struct tb_watch_facts *watch)
{
	TB_EACH(process, &watch->processes)
		TB_EACH(runtime, &process->runtimes)
			if (has_busy_pool(watch, process) &&
			    tb_uses_runtime(process, runtime->name) &&
			    tb_runtime_or_blank(runtime->name)->fix.spinning)
				return true;
	return watch->mean_runnable >= GROSS_CROWD * watch->account.cpus;
}

/* Encoders and JVMs start a few threads too many on purpose, to fill their gaps. */
static bool is_harmless_crowd(const struct tb_watch_facts *watch, double budget)
{
	const double *shares = watch->time.shares;
	double waits =
		tb_share_of(&watch->time, &watch->account, (struct tb_portion){ TB_USE_RUNTIME }) +
		shares[TB_USE_UNEXPLAINED];
	/* Threads that never wait for each other by spinning lose little by sharing CPUs. */
	return waits < HARMFUL_WAIT_SHARE &&
	       (watch->mean_runnable < MILD_CROWD * budget || !has_crowded_pools(watch));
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
	tb_found(out, is_harmless_crowd(watch, budget) ? TB_INFO : TB_WARNING,
		 "up to %g threads were runnable on a budget of %g, and more than the budget in %s "
		 "of the samples; they spent %s of their time waiting for a CPU",
		 watch->peak_runnable, budget,
		 tb_show_share(watch->crowded_samples / watch->samples).text,
		 tb_show_share(watch->cpu_wait_share).text);
	tb_costs(out, watch->cpu_wait_share);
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
	tb_costs(out, report->watch.time.shares[TB_USE_DENIED]);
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
