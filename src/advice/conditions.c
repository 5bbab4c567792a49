/* Findings about the machine's limits and condition. */
#include <math.h>

#include "advice/advice.h"

static double evidence_value(const cJSON *machine, const char *limit)
{
	TB_EACH_JSON(evidence, tb_json_at(machine, "budget.evidence"))
		if (tb_equal(tb_json_text(evidence, "limit"), limit))
			return tb_json_number(evidence, "value");
	return NAN;
}

void tb_rule_slurm_not_enforced(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report);
	double granted = evidence_value(machine, "slurm"),
	       allowed = tb_json_number(machine, "budget.allowed_cpus");
	/* Slurm may count a whole core as one CPU. */
	if (granted < tb_json_number(machine, "budget.allowed_cores") &&
	    !(tb_json_number(machine, "budget.quota") <= granted))
		tb_report_add_finding(report, "slurm-not-enforced", TB_INFO,
				      tb_format("Slurm granted %g CPU%s, but nothing enforces it: "
						"the mask allows %g",
						granted, tb_plural(granted), allowed),
				      tb_format("use %g thread%s, as tbench exec -- COMMAND does",
						granted, tb_plural(granted)));
}

void tb_rule_pod_without_limit(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report);
	double allowed = tb_json_number(machine, "budget.allowed_cpus");
	if (tb_json_true(machine, "limits.kubernetes") &&
	    isnan(tb_json_number(machine, "budget.cap")) &&
	    isnan(evidence_value(machine, "override")) &&
	    allowed == tb_json_number(machine, "cpu.logical_cpus"))
		tb_report_add_finding(
			report, "pod-without-limit", TB_WARNING,
			tb_format("this Kubernetes pod has no visible CPU limit, so the budget is "
				  "the whole node's %g CPUs, which other pods share",
				  allowed),
			tb_strdup("set TBENCH_CPU_LIMIT to the pod's request, with "
				  "resourceFieldRef: {resource: requests.cpu}"));
}

void tb_rule_power_saving(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report);
	const char *governor = tb_json_text_or(machine, "cpu.governor", "");
	/* Under these drivers "powersave" is the usual setting, and still reaches full speed. */
	bool adapts = tb_has_word("intel_pstate amd-pstate-epp", " ",
				  tb_json_text_or(machine, "cpu.frequency_driver", ""));
	if (tb_equal(governor, "powersave") || tb_equal(governor, "conservative"))
		tb_report_add_finding(
			report, "power-saving", adapts ? TB_INFO : TB_WARNING,
			tb_format(
				"the CPU governor is %s, which makes timings lower and less steady",
				governor),
			tb_strdup("sudo cpupower frequency-set --governor performance"));
}

void tb_rule_machine_loaded(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report);
	double load = tb_json_number(machine, "load_average"),
	       cpus = tb_json_number(machine, "cpu.logical_cpus");
	/* The average lags by a minute, so somebody must also be running now. */
	if (load >= cpus / 2 && tb_json_number(machine, "other_runnable") >= cpus / 2)
		tb_report_add_finding(report, "machine-loaded", TB_INFO,
				      tb_format("the load average is %.1f on %g CPU%s, which would "
						"spoil a benchmark",
						load, cpus, tb_plural(cpus)),
				      tb_strdup("wait for the other work to end, or compare within "
						"one run, with --by"));
}

void tb_rule_workers_exceed_budget(struct tb_report *report)
{
	const cJSON *budget = tb_json_at(tb_report_machine(report), "budget");
	int workers = cJSON_GetArraySize(tb_json_at(report->json, "workers"));
	double room = fmin(tb_json_number(budget, "allowed_cores"),
			   tb_json_number(budget, "max_threads"));
	if (workers > room)
		tb_report_add_finding(
			report, "workers-exceed-budget", TB_WARNING,
			tb_format("%d workers must share cores: the budget has room for %g",
				  workers, room),
			tb_format("use --workers %g or fewer", room));
}

void tb_rule_pinning_under_quota(struct tb_report *report)
{
	const cJSON *budget = tb_json_at(tb_report_machine(report), "budget");
	double cap = tb_json_number(budget, "cap"),
	       allowed = tb_json_number(budget, "allowed_cpus");
	if (cap < tb_json_number(budget, "allowed_cores"))
		tb_report_add_finding(
			report, "pinning-under-quota", TB_WARNING,
			tb_format("pinning is unwise here: a quota of %g shares these %g CPUs with "
				  "others, who may pin to the same ones",
				  cap, allowed),
			tb_strdup("set the thread count only, or get CPUs of your own with a "
				  "cpuset"));
}

void tb_rule_rank_lacks_node(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report);
	const char *launcher = tb_json_text(machine, "launcher.name");
	double ranks = tb_json_number(machine, "launcher.local_ranks"),
	       allowed = tb_json_number(machine, "budget.allowed_cpus"),
	       cpus = tb_json_number(machine, "cpu.logical_cpus");
	const char *fix = tb_equal(launcher, "slurm")
				  ? "srun --exclusive --ntasks-per-node=1 --cpu-bind=none"
				  : "mpirun --map-by ppr:1:node --bind-to none";
	if (ranks > 1)
		tb_report_add_finding(
			report, "ranks-share-node", TB_WARNING,
			tb_format(
				"%g ranks measured on this node at once, and disturbed each other",
				ranks),
			tb_strdup(fix));
	if (tb_json_number(machine, "launcher.ranks") >= 1 && allowed < cpus)
		tb_report_add_finding(
			report, "rank-holds-part-of-node", TB_WARNING,
			tb_format("this rank may use only %g of the node's %g CPUs", allowed, cpus),
			tb_strdup(fix));
}
