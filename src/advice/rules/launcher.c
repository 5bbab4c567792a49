/* Findings about the MPI launcher, srun or torchrun that started tbench. */
#include "probe/limits/launcher.h"

#include "advice/lookups.h"
#include "advice/rule.h"

static bool is_bound(const struct tb_machine_facts *machine)
{
	return machine->budget.allowed_cpus < machine->cpu.logical_cpus;
}

static bool is_slurm(const struct tb_machine_facts *machine)
{
	return tb_equal(machine->launcher.name, TB_SLURM_LAUNCHER);
}

void tb_rule_launcher_binding(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	const struct tb_budget_facts *budget = &machine->budget;
	double team = tb_openmp_team(machine);
	if (!machine->launcher.name || !is_bound(machine) || !(team > budget->allowed_cpus))
		return;
	tb_found(out, TB_WARNING,
		 "the launcher bound this rank to CPUs %s, so its %g threads will share %g core%s",
		 tb_text_or(budget->cpus, "?"), team, budget->allowed_cores,
		 tb_plural(budget->allowed_cores));
	if (is_slurm(machine))
		tb_fix(out, "srun --cpus-per-task=%g", team);
	else
		tb_fix(out, "mpirun --bind-to none, or mpirun --map-by slot:PE=%g", team);
}

void tb_rule_ranks_share_cpus(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	double team = tb_openmp_team(machine);
	double ranks = machine->launcher.local_ranks;
	double cpus = machine->budget.allowed_cpus;
	if (is_bound(machine) || !(ranks > 1 && team > 1 && ranks * team > cpus))
		return;
	tb_found(out, TB_WARNING,
		 "%g unbound ranks on this node will start %g threads each, on %g CPUs", ranks,
		 team, cpus);
	tb_fix(out, "start each rank with tbench exec --workers %g --pin -- COMMAND", ranks);
}

static const char *one_rank_for_each_node(const struct tb_machine_facts *machine)
{
	/* Given to srun itself, --exclusive implies --exact, which leaves each task one CPU. */
	if (is_slurm(machine))
		return "salloc --exclusive srun --ntasks-per-node=1 --cpu-bind=none";
	return "mpirun --map-by ppr:1:node --bind-to none";
}

void tb_rule_ranks_share_node(const struct tb_report *report, struct tb_finder *out)
{
	double ranks = report->machine.launcher.local_ranks;
	if (!(ranks > 1))
		return;
	tb_found(out, TB_WARNING,
		 "%g ranks measured on this node at once, and disturbed each other", ranks);
	tb_fix(out, "%s", one_rank_for_each_node(&report->machine));
}

void tb_rule_rank_holds_part_of_node(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	if (!(machine->launcher.ranks >= 1) || !is_bound(machine))
		return;
	tb_found(out, TB_WARNING, "this rank may use only %g of the node's %g CPUs",
		 machine->budget.allowed_cpus, machine->cpu.logical_cpus);
	tb_fix(out, "%s", one_rank_for_each_node(machine));
}
