/* Findings about the machine's limits and condition. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"
#include "util/number.h"

void tb_rule_slurm_not_enforced(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_budget_facts *budget = &report->machine.budget;
	double granted = tb_evidence_value(budget, TB_BY_SLURM);
	/* Slurm may count a whole core as one CPU. */
	if (!(granted < budget->allowed_cores) || budget->quota <= granted)
		return;
	tb_found(out, TB_INFO,
		 "Slurm granted %g CPU%s, but nothing enforces it: the mask allows %g", granted,
		 tb_plural(granted), budget->allowed_cpus);
	tb_fix(out, "use %g thread%s, as tbench exec -- COMMAND does", granted, tb_plural(granted));
}

void tb_rule_pod_without_limit(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	const struct tb_budget_facts *budget = &machine->budget;
	bool is_limited = !isnan(budget->cap) ||
			  !isnan(tb_evidence_value(budget, TB_BY_OVERRIDE)) ||
			  budget->allowed_cpus != machine->cpu.logical_cpus;
	if (!machine->limits.kubernetes || is_limited)
		return;
	tb_found(out, TB_WARNING,
		 "this Kubernetes pod has no visible CPU limit, so the budget is the whole node's "
		 "%g CPUs, which other pods share",
		 budget->allowed_cpus);
	tb_fix(out, "set TBENCH_CPU_LIMIT to the pod's request, with resourceFieldRef: {resource: "
		    "requests.cpu}");
}

void tb_rule_power_saving(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_cpu_facts *cpu = &report->machine.cpu;
	if (!tb_equal(cpu->governor, "powersave") && !tb_equal(cpu->governor, "conservative"))
		return;
	/* Under these drivers "powersave" is the usual setting, and still reaches full speed. */
	bool adapts = tb_equal(cpu->frequency_driver, "intel_pstate") ||
		      tb_equal(cpu->frequency_driver, "amd-pstate-epp");
	tb_found(
		out, adapts ? TB_INFO : TB_WARNING,
		"the CPU governor is %s, which makes programs slower and their timings less steady",
		cpu->governor);
	tb_fix(out, "sudo cpupower frequency-set --governor performance");
}

void tb_rule_machine_loaded(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	double cpus = machine->cpu.logical_cpus;
	/* The average lags by a minute, so somebody must also be running now. */
	if (!(machine->load_average >= cpus / 2 && machine->other_runnable >= cpus / 2))
		return;
	tb_found(out, TB_INFO,
		 "the load average is %.1f on %g CPU%s, which would spoil a benchmark",
		 machine->load_average, cpus, tb_plural(cpus));
	tb_fix(out, "wait for the other work to end, or compare within one run, with --by");
}

void tb_rule_efficiency_cores(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_budget_facts *budget = &report->machine.budget;
	double fast = budget->preferred_cores;
	double slow = budget->allowed_cores - fast;
	double team = tb_openmp_team(&report->machine);
	if (!(slow > 0 && team > fast))
		return;
	tb_found(out, TB_INFO,
		 "an OpenMP team of %g will spill from %g performance cores onto %g efficiency "
		 "cores, and lock-step work waits for the slowest",
		 team, fast, slow);
	tb_fix(out, "tbench exec --pin -- COMMAND, or measure it: tbench run gemm");
}

void tb_rule_address_space_limit(const struct tb_report *report, struct tb_finder *out)
{
	enum { PYTHON_MIB = 128, MIB = 1 << 20 };
	double limit = report->machine.limits.address_space_bytes;
	double room = limit / MIB - PYTHON_MIB;
	TB_EACH(each, &report->machine.runtimes) {
		const struct tb_runtime *runtime = tb_runtime_or_blank(each->name);
		struct tb_interval mib = runtime->thread_mib;
		if (!(mib.high > 0 && each->threads > 1 && (each->threads - 1) * mib.high > room))
			continue;
		bool is_sure = (each->threads - 1) * mib.low > room;
		tb_found(out, is_sure ? TB_WARNING : TB_INFO,
			 "ulimit -v allows %s, but %s reserves %g to %g MiB for each of its %g "
			 "threads, so loading it, as import numpy does, %s fail",
			 tb_show_bytes(limit).text, runtime->title, mib.low, mib.high,
			 each->threads, is_sure ? "will" : "may");
		tb_fix(out, "export %s=%g  # or raise ulimit -v", runtime->set_by,
		       fmax(floor(room / mib.high), 1));
	}
}
