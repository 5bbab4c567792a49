/* Findings about the threads that runtimes will start in this environment. */
#include <math.h>

#include "advice/advice.h"

static const char APPLY[] = "eval \"$(tbench probe --print env)\"";

/* The runtimes that start more threads than a bound. */
struct excess {
	struct tb_text names; /* "libgomp 40, openblas 40 and 9 more" */
	struct tb_text calls; /* for those that have a flag or a call */
	const char *variable; /* that the user set too high, if any */
	size_t count;
	double most;
};

static void add_to_excess(struct excess *excess, const cJSON *runtime)
{
	enum { MOST_NAMED = 6 };
	const char *name = tb_json_text_or(runtime, "name", "?"),
		   *advice = tb_json_text_or(runtime, "advice", "");
	double threads = tb_json_number(runtime, "threads");
	if (excess->count++ < MOST_NAMED) {
		tb_text_separate(&excess->names, ", ");
		tb_text_add(&excess->names, "%s %g", name, threads);
	}
	/* PyTorch's variable works in every release, so its call needs no mention. */
	if (strchr(advice, ' ') ? !strstr(advice, "OMP_NUM_THREADS")
				: !tb_json_text(runtime, "set_by")) {
		tb_text_separate(&excess->calls, "; ");
		tb_text_add(&excess->calls, "%s: %s", name, advice);
	}
	excess->most = fmax(excess->most, threads);
	excess->variable = excess->variable ? excess->variable : tb_json_text(runtime, "variable");
}

/* Of the runtimes that read a variable, or of those that read none. */
static struct excess find_excess(const cJSON *machine, double bound, bool with_variable)
{
	struct excess excess = { 0 };
	TB_EACH_JSON(runtime, tb_json_at(machine, "runtimes"))
		if (tb_json_true(runtime, "starts_threads") &&
		    tb_json_number(runtime, "threads") > bound &&
		    (tb_json_text(runtime, "set_by") != NULL) == with_variable)
			add_to_excess(&excess, runtime);
	if (excess.count > 6)
		tb_text_add(&excess.names, " and %zu more", excess.count - 6);
	return excess;
}

static void free_excess(struct excess *excess)
{
	free(excess->names.data);
	free(excess->calls.data);
}

static char *fix_for(const struct excess *excess, const cJSON *machine)
{
	char *first = excess->variable ? tb_format("export %s=%g; ", excess->variable,
						   tb_json_number(machine, "budget.threads"))
				       : tb_strdup("");
	char *fix = tb_format("%s%s%s%s", first, APPLY, excess->calls.data ? "  # " : "",
			      excess->calls.data ? excess->calls.data : "");
	free(first);
	return fix;
}

void tb_rule_runtimes_exceed_budget(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report), *budget = tb_json_at(machine, "budget");
	double allowed = tb_json_number(budget, "allowed_cpus"),
	       cap = tb_json_number(budget, "cap");
	/* A count that TBENCH_NUM_THREADS asks for is the user's own choice. */
	double bound =
		fmax(tb_json_number(budget, "max_threads"), tb_json_number(budget, "threads"));
	struct excess excess = find_excess(machine, bound, true),
		      fixed = find_excess(machine, bound, false);
	bool capped = cap < allowed;
	if (excess.count)
		tb_report_add_finding(
			report, capped ? "threads-exceed-quota" : "threads-exceed-mask", TB_WARNING,
			tb_format("%s %g CPU%s, but runtimes will start more threads: %s",
				  capped ? "the quota is" : "the mask allows",
				  capped ? cap : allowed, tb_plural(capped ? cap : allowed),
				  excess.names.data),
			fix_for(&excess, machine));
	if (fixed.count)
		tb_report_add_finding(report, "runtime-reads-no-variable", TB_INFO,
				      tb_format("no variable holds these to %g thread%s: %s", bound,
						tb_plural(bound), fixed.names.data),
				      tb_text_take(&fixed.calls));
	free_excess(&excess);
	free_excess(&fixed);
}

void tb_rule_task_limit(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report);
	double room = tb_json_number(machine, "limits.task_room");
	struct excess excess = find_excess(machine, room + 1, true);
	if (excess.count)
		tb_report_add_finding(
			report, "task-limit", TB_WARNING,
			tb_format("%s leaves room for %g more tasks, but one pool needs %g besides "
				  "its caller; the pools are %s",
				  tb_json_text_or(machine, "limits.task_source", "a limit"), room,
				  excess.most - 1, excess.names.data),
			tb_format("raise that limit, or start the program with TBENCH_CPU_LIMIT=%g "
				  "tbench exec",
				  fmax(1, floor(room / 2))));
	free_excess(&excess);
}

const cJSON *tb_runtime_named(const cJSON *machine, const char *name)
{
	TB_EACH_JSON(runtime, tb_json_at(machine, "runtimes"))
		if (tb_equal(tb_json_text(runtime, "name"), name))
			return runtime;
	return NULL;
}

void tb_rule_efficiency_cores(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report);
	double fast = tb_json_number(machine, "budget.preferred_cores"),
	       slow = tb_json_number(machine, "budget.allowed_cores") - fast;
	double team = tb_json_number(tb_runtime_named(machine, "libgomp"), "threads");
	if (slow > 0 && team > fast)
		tb_report_add_finding(
			report, "efficiency-cores", TB_INFO,
			tb_format("an OpenMP team of %g will spill from %g performance cores onto "
				  "%g efficiency cores, and lock-step work waits for the slowest",
				  team, fast, slow),
			tb_strdup("tbench exec --pin -- COMMAND, or measure it: tbench run gemm"));
}

void tb_rule_launcher(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report);
	const char *launcher = tb_json_text(machine, "launcher.name");
	double allowed = tb_json_number(machine, "budget.allowed_cpus"),
	       cores = tb_json_number(machine, "budget.allowed_cores");
	double team = tb_json_number(tb_runtime_named(machine, "libgomp"), "threads"),
	       ranks = tb_json_number(machine, "launcher.local_ranks");
	bool bound = allowed < tb_json_number(machine, "cpu.logical_cpus");
	if (launcher && bound && team > allowed)
		tb_report_add_finding(
			report, "launcher-binding", TB_WARNING,
			tb_format("the launcher bound this rank to CPUs %s, so its %g threads will "
				  "share %g core%s",
				  tb_json_text_or(machine, "budget.cpus", "?"), team, cores,
				  tb_plural(cores)),
			tb_equal(launcher, "slurm")
				? tb_format("srun --cpus-per-task=%g", team)
				: tb_format("mpirun --bind-to none, or mpirun --map-by slot:PE=%g",
					    team));
	else if (!bound && ranks > 1 && team > 1 && ranks * team > allowed)
		tb_report_add_finding(
			report, "ranks-share-cpus", TB_WARNING,
			tb_format("%g unbound ranks on this node will start %g threads each, on %g "
				  "CPUs",
				  ranks, team, allowed),
			tb_format("start each rank with tbench exec --workers %g --pin -- COMMAND",
				  ranks));
}
