/* Findings about too many threads, in runtimes' defaults or in a run's cases. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"

enum { MOST_NAMED = 6 };

/* The runtimes that start more threads than a bound. */
struct excess {
	struct tb_text names; /* "libgomp 40, openblas 40 and 9 more" */
	struct tb_text calls; /* for those that have a flag or a call */
	const char *variable; /* that the user set too high, if any */
	size_t count;
	double most;
};

/* Whether tbench's settings lower it to `bound`, or the user's own variable is to blame. */
static bool can_be_lowered(const struct tb_runtime_facts *runtime, double bound)
{
	const struct tb_runtime *known = tb_runtime_or_blank(runtime->name);
	if (!tb_is_passed_to_workers(known))
		return runtime->set_by;
	return known->ceiling.way || runtime->variable || bound == 1;
}

static bool needs_a_call(const struct tb_runtime_facts *runtime)
{
	const struct tb_runtime *known = tb_runtime_or_blank(runtime->name);
	/* OpenMP's variable works in every release, while a runtime's own may be new. */
	return known->call && !tb_equal(runtime->set_by, TB_OPENMP_THREADS);
}

static void add_to_excess(struct excess *excess, const struct tb_runtime_facts *runtime,
			  bool with_advice)
{
	const char *name = tb_text_or(runtime->name, "?");
	excess->count++;
	if (excess->count <= MOST_NAMED) {
		tb_text_separate(&excess->names, ", ");
		tb_text_add(&excess->names, "%s %g", name, runtime->threads);
	}
	if (with_advice) {
		tb_text_separate(&excess->calls, "; ");
		tb_text_add(&excess->calls, "%s: %s", name, tb_text_or(runtime->advice, ""));
	}
	excess->most = fmax(excess->most, runtime->threads);
	if (!excess->variable)
		excess->variable = runtime->variable;
}

/* Of the runtimes that can be lowered, or of the others. Free it with free_excess(). */
static struct excess find_excess(const struct tb_machine_facts *machine, double bound,
				 bool lowerable)
{
	struct excess excess = { 0 };
	TB_EACH(runtime, &machine->runtimes)
		if (runtime->starts_threads && runtime->threads > bound &&
		    can_be_lowered(runtime, bound) == lowerable)
			add_to_excess(&excess, runtime, !lowerable || needs_a_call(runtime));
	if (excess.count > MOST_NAMED)
		tb_text_add(&excess.names, " and %zu more", excess.count - MOST_NAMED);
	return excess;
}

static void free_excess(struct excess *excess)
{
	free(excess->names.data);
	free(excess->calls.data);
}

/* A count that TBENCH_NUM_THREADS asks for is the user's own choice. */
static double room_for_threads(const struct tb_budget_facts *budget)
{
	return fmax(budget->max_threads, budget->threads);
}

static bool is_capped(const struct tb_budget_facts *budget)
{
	return budget->cap < budget->allowed_cpus;
}

/* A new string like "the quota is 2 CPUs". */
static char *describe_limit(const struct tb_budget_facts *budget)
{
	if (is_capped(budget))
		return tb_format("the quota is %g CPU%s", budget->cap, tb_plural(budget->cap));
	return tb_format("the mask allows %g CPU%s", budget->allowed_cpus,
			 tb_plural(budget->allowed_cpus));
}

static void find_runtimes_over_budget(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	struct excess excess = find_excess(machine, room_for_threads(&machine->budget), true);
	char *limit = describe_limit(&machine->budget);
	if (excess.count && !report->share.undivided_launcher) {
		tb_found(out, TB_WARNING, "%s, but runtimes will start more threads: %s", limit,
			 excess.names.data);
		if (excess.variable)
			tb_fix(out, "export %s=%g; ", excess.variable, machine->budget.threads);
		/* The ceiling's library is missing, or must not hide CPUs from bound threads. */
		else if (report->share.is_applied || tb_binding_variable(&machine->variables))
			tb_fix(out, "export TBENCH_NUM_THREADS=%g; ", machine->budget.threads);
		tb_fix(out, "eval \"$(tbench probe --print env)\"");
		if (excess.calls.data)
			tb_fix(out, "  # %s", excess.calls.data);
	}
	free(limit);
	free_excess(&excess);
}

static double chosen_threads(const struct tb_row *row)
{
	return row->traits.has_fixed_threads ? NAN : tb_row_threads(row);
}

static void find_cases_over_budget(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_budget_facts *budget = &report->machine.budget;
	const struct tb_row *widest = tb_top_row(report, chosen_threads, 0);
	if (!widest || !(tb_row_threads(widest) > budget->max_threads))
		return;
	char *limit = describe_limit(budget);
	/* The default sweep goes past a quota on purpose, to show what runtimes' defaults cost. */
	tb_found(out, report->run.default_threads ? TB_INFO : TB_WARNING,
		 "cases ran with up to %g threads, but %s, so they shared CPUs",
		 tb_row_threads(widest), limit);
	tb_fix(out, "use --threads %g or fewer, unless you meant to measure that",
	       budget->max_threads);
	free(limit);
}

void tb_rule_threads_exceed_quota(const struct tb_report *report, struct tb_finder *out)
{
	if (report->kind == TB_RUN_REPORT)
		find_cases_over_budget(report, out);
	else if (is_capped(&report->machine.budget))
		find_runtimes_over_budget(report, out);
}

void tb_rule_threads_exceed_mask(const struct tb_report *report, struct tb_finder *out)
{
	if (!is_capped(&report->machine.budget))
		find_runtimes_over_budget(report, out);
}

void tb_rule_runtime_reads_no_variable(const struct tb_report *report, struct tb_finder *out)
{
	double room = room_for_threads(&report->machine.budget);
	struct excess excess = find_excess(&report->machine, room, false);
	if (excess.count) {
		tb_found(out, TB_INFO,
			 "tbench cannot safely lower these runtimes, which will start more than %g "
			 "thread%s: %s",
			 room, tb_plural(room), excess.names.data);
		tb_fix(out, "%s", excess.calls.data);
	}
	free_excess(&excess);
}

void tb_rule_task_limit(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_limit_facts *limits = &report->machine.limits;
	/* The calling thread is one of a pool's threads, and exists already. */
	struct excess excess = find_excess(&report->machine, limits->task_room + 1, true);
	if (excess.count) {
		tb_found(out, TB_WARNING,
			 "%s leaves room for %g more tasks, but one pool needs %g besides its "
			 "caller; the pools are %s",
			 tb_text_or(limits->task_source, "a limit"), limits->task_room,
			 excess.most - 1, excess.names.data);
		tb_fix(out,
		       "raise that limit, or start the program with TBENCH_CPU_LIMIT=%g tbench "
		       "exec",
		       fmax(1, floor(limits->task_room / 2)));
	}
	free_excess(&excess);
}
