#include "advice/openmp.h"

#include <math.h>
#include <strings.h>

#include "advice/lookups.h"

static const double BUSY_CPUS = 0.5;
static const double ASLEEP_CPUS = 0.2;

double tb_team_size(const struct tb_report *report, const struct tb_process_facts *process)
{
	double asked = tb_variable_number(process, TB_OPENMP_THREADS);
	return asked >= 1 ? asked : report->machine.budget.allowed_cpus;
}

bool tb_may_be_spinning(const struct tb_process_facts *process)
{
	return isnan(process->spinning_cpus) && tb_has_openmp(process) &&
	       process->other_cpus >= BUSY_CPUS && process->main_cpus < ASLEEP_CPUS;
}

bool tb_was_told_to_spin(const struct tb_process_facts *process)
{
	const char *policy = tb_dict_text(&process->variables, "OMP_WAIT_POLICY");
	return policy && strcasecmp(policy, "active") == 0;
}

void tb_found_possible_spinning(struct tb_finder *out, enum tb_severity severity,
				const struct tb_process_facts *process)
{
	const char *told = "";
	if (tb_was_told_to_spin(process))
		told = ", and OMP_WAIT_POLICY=active tells them to spin";
	tb_found(out, severity,
		 "other threads of %s used %.1f CPUs while its main thread slept%s; only perf "
		 "events, which are not allowed here, can tell spinning from work",
		 tb_process_name(process), process->other_cpus, told);
	tb_fix_spinning(out, process);
}

bool tb_fix_spinning(struct tb_finder *out, const struct tb_process_facts *process)
{
	struct tb_text settings = { 0 };
	TB_EACH_RUNTIME(runtime)
		if (runtime->fix.spinning && tb_has_runtime(process, runtime->name) &&
		    !tb_has_word(settings.data, " ", runtime->fix.spinning))
			tb_text_add(&settings, " %s", runtime->fix.spinning);
	if (settings.length)
		tb_fix(out, "export%s  # saves CPU, but can make the program slower",
		       settings.data);
	free(settings.data);
	return settings.length > 0;
}
