/* Findings about CPUs that a program will leave idle, or that may not be what they seem. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"

void tb_rule_grant_exceeds_mask(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	double granted =
		tb_leading_number(tb_dict_text(&machine->variables, "SLURM_CPUS_PER_TASK"));
	double allowed = machine->budget.allowed_cpus;
	bool is_per_task = !isnan(granted);
	if (!is_per_task && !(machine->launcher.local_ranks > 1))
		granted = tb_evidence_value(&machine->budget, TB_BY_SLURM);
	if (!(granted > allowed))
		return;
	tb_found(out, TB_WARNING,
		 "Slurm granted %g CPUs, but this step may use only %g, so the rest idle", granted,
		 allowed);
	if (is_per_task)
		tb_fix(out,
		       "srun --cpus-per-task=%g  # some releases of srun do not inherit it from "
		       "sbatch",
		       granted);
	else
		tb_fix(out, "srun --ntasks-per-node=1 --cpus-per-task=%g  # in place of --ntasks",
		       granted);
}

void tb_rule_ranks_leave_cpus_idle(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	double ranks = machine->launcher.local_ranks;
	double each = floor(machine->budget.threads / ranks);
	if (!tb_equal(machine->launcher.name, "torchrun") || !(ranks > 1 && each > 1) ||
	    !tb_equal(tb_dict_text(&machine->variables, "OMP_NUM_THREADS"), "1"))
		return;
	tb_found(out, TB_WARNING,
		 "%g ranks each have OMP_NUM_THREADS=1, which torchrun sets unless you do, so they "
		 "use %g of %g cores",
		 ranks, ranks, machine->budget.threads);
	tb_fix(out, "export OMP_NUM_THREADS=%g  # before torchrun", each);
}

void tb_rule_isolated_cpus(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	if (!machine->limits.isolated_cpus || !(machine->budget.allowed_cpus > 1) ||
	    tb_binding_variable(&machine->variables))
		return;
	tb_found(out, TB_WARNING,
		 "the mask includes the isolated CPUs %s, over which the kernel spreads no threads",
		 machine->limits.isolated_cpus);
	tb_fix(out,
	       "bind each thread yourself, as OMP_PROC_BIND=true OMP_PLACES=cores does, or keep "
	       "to the other CPUs");
}

void tb_rule_team_spans_sockets(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	const struct tb_budget_facts *budget = &machine->budget;
	double sockets = budget->allowed_packages;
	bool is_divided = report->workers.count > 1 || machine->launcher.local_ranks > 1;
	if (!(budget->threads > budget->package_cores) || is_divided)
		return;
	tb_found(out, TB_INFO,
		 "one team of %g threads spans %g sockets, between which memory and barriers are "
		 "slower",
		 budget->threads, sockets);
	tb_fix(out,
	       "try one node, with numactl --cpunodebind=0 --membind=0, or a process for each "
	       "socket, with tbench exec --workers %g --worker I --pin",
	       sockets);
}

/* runc 1.3.2 and crun 1.23 set log10(weight) = (l * l + 125 * l) / 612 - 7 / 34, l = log2(shares).
 */
static double shares_under_new_runc(double weight)
{
	return exp2((sqrt(125 * 125 + 4 * 612 * (log10(weight) + 7.0 / 34)) - 125) / 2);
}

static char *show_shares(const struct tb_limit_facts *limits)
{
	if (!(limits->cpu_weight > 0))
		return tb_format("%g CPU shares", limits->cpu_shares);
	return tb_format("a CPU weight of %g, which is about %.0f shares from runc 1.3.2 and crun "
			 "1.23 on, and %g before",
			 limits->cpu_weight, shares_under_new_runc(limits->cpu_weight),
			 limits->cpu_shares);
}

void tb_rule_no_visible_quota(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	const struct tb_limit_facts *limits = &machine->limits;
	const struct tb_budget_facts *budget = &machine->budget;
	/* A pod has a finding of its own. */
	if (!isnan(budget->cap) || limits->kubernetes || !(budget->allowed_cpus > 1))
		return;
	if (limits->cpu_shares > 0) {
		char *shares = show_shares(limits);
		tb_found(out, TB_INFO,
			 "no quota is visible, but this cgroup has %s: on a busy host it gets only "
			 "its "
			 "part of the %g CPUs, and ECS gives 1024 shares for each",
			 shares, budget->allowed_cpus);
		free(shares);
	} else if (limits->hidden_ancestors) {
		tb_found(out, TB_INFO,
			 "no quota is visible, but this container hides its cgroup's ancestors, "
			 "and one of them may allow less than the %g CPUs",
			 budget->allowed_cpus);
	} else {
		return;
	}
	tb_fix(out, "if you were promised fewer CPUs, set TBENCH_CPU_LIMIT to that count");
}

void tb_rule_old_jvm_counts_shares(const struct tb_report *report, struct tb_finder *out)
{
	enum { SHARES_PER_CPU = 1024 };
	const struct tb_machine_facts *machine = &report->machine;
	double shares = machine->limits.cpu_shares / SHARES_PER_CPU;
	/* From a weight, it takes the nearest whole count. A quota wins over both. */
	double cpus = machine->limits.cpu_weight > 0 ? fmax(round(shares), 1) : ceil(shares);
	if (!isnan(machine->budget.quota) || !(shares > 0 && cpus < machine->budget.max_threads))
		return;
	tb_found(out, TB_INFO,
		 "a JDK before 11.0.17, 17.0.5 or 19 counts this cgroup's CPU shares, and will use "
		 "%g of the %g CPUs",
		 cpus, machine->budget.max_threads);
	tb_fix(out, "upgrade it, or start it with -XX:ActiveProcessorCount=%g",
	       machine->budget.max_threads);
}

/* By the name of its family, some members of which have two kinds of cores. */
static bool may_be_hybrid(const char *model)
{
	static const char *const families[] = { "12th Gen", "13th Gen", "i5-14",   "i7-14",
						"i9-14",    " Ultra ",	"Ryzen AI" };
	for (size_t i = 0; i < TB_COUNT(families); i++)
		if (strstr(tb_text_or(model, ""), families[i]))
			return true;
	return false;
}

void tb_rule_virtual_layout(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_cpu_facts *cpu = &report->machine.cpu;
	bool is_wsl = strstr(tb_text_or(report->machine.kernel, ""), "microsoft") != NULL;
	if (cpu->efficiency_cores > 0 || !(cpu->physical_cores > 2) ||
	    !(is_wsl || (cpu->is_virtual && may_be_hybrid(cpu->model))))
		return;
	tb_found(out, TB_INFO,
		 "%s shows %g equal cores, but that layout is virtual, and may hide efficiency "
		 "cores",
		 is_wsl ? "WSL2" : "the hypervisor", cpu->physical_cores);
	tb_fix(out,
	       "measure how many threads pay, with tbench run gemm, and set TBENCH_NUM_THREADS");
}
