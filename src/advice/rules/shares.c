/* Findings about the share of the budget that a worker or a rank gets. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"

void tb_rule_workers_exceed_budget(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_share_facts *share = &report->share;
	if (report->workers.count == 0 || share->sharers <= share->room)
		return;
	tb_found(out, TB_WARNING, "%g workers must share cores: the budget has room for %g",
		 share->sharers, share->room);
	tb_fix(out, "use --workers %g or fewer", share->room);
}

void tb_rule_pinning_under_quota(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_budget_facts *budget = &report->machine.budget;
	if (!(report->share.cap < budget->allowed_cores))
		return;
	tb_found(out, TB_WARNING,
		 "pinning is unwise here: a quota of %g shares these %g CPUs with others, who may "
		 "pin to the same ones",
		 report->share.cap, budget->allowed_cpus);
	tb_fix(out, "set the thread count only, or get CPUs of your own with a cpuset");
}

void tb_rule_variable_exceeds_share(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_share_facts *share = &report->share;
	struct tb_strings said = { 0 };
	if (!(share->threads < report->machine.budget.threads))
		return;
	TB_EACH(runtime, &report->machine.runtimes) {
		const struct tb_runtime *known = tb_runtime_or_blank(runtime->name);
		const char *value = tb_dict_text(&report->machine.variables, runtime->variable);
		double most = known->for_tasks ? share->max_threads : share->threads;
		if (!value || !(runtime->threads > most) ||
		    tb_strings_has(&said, runtime->variable))
			continue;
		tb_strings_add(&said, runtime->variable);
		tb_found(out, TB_WARNING,
			 "your %s=%.60s is kept, but each process's share is %g thread%s",
			 runtime->variable, value, most, tb_plural(most));
		tb_fix(out, "unset %s", runtime->variable);
	}
	tb_strings_free(&said);
}

void tb_rule_launcher_not_divided(const struct tb_report *report, struct tb_finder *out)
{
	const char *launcher = report->share.undivided_launcher;
	if (!launcher)
		return;
	tb_found(out, TB_WARNING,
		 "cannot tell how many processes %s starts on this host, so nothing is set",
		 launcher);
	if (report->share.launcher_is_server)
		tb_fix(out, "give their count, as in tbench exec --workers N -- %s ...", launcher);
	else
		tb_fix(out,
		       "exec belongs inside the launcher: have %s start tbench exec -- PROGRAM",
		       launcher);
}
