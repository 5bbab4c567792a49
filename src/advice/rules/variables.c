/* Findings about the thread variables that are set. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"

static const char *value_of(const struct tb_machine_facts *machine, const char *variable)
{
	return tb_text_or(tb_dict_text(&machine->variables, variable), "...");
}

void tb_rule_bad_thread_variable(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(bad, &report->machine.bad_variables) {
		const char *name = tb_text_or(bad->name, "");
		const char *effect = tb_text_or(bad->effect, "");
		if (bad->value && *bad->value)
			tb_found(out, TB_WARNING, "%s is \"%.60s\": %s", name, bad->value, effect);
		else
			tb_found(out, TB_WARNING, "%s is empty, which is not the same as unset: %s",
				 name, effect);
		tb_fix(out, "unset %s", name);
	}
}

void tb_rule_variables_override(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	struct tb_strings said = { 0 };
	TB_EACH(runtime, &machine->runtimes) {
		const char *winner = runtime->variable;
		const char *loser = runtime->overridden;
		if (!winner || !loser || tb_strings_has(&said, winner))
			continue;
		tb_strings_add(&said, winner);
		tb_found(out, TB_INFO, "%s follows %s=%s, not %s=%s",
			 tb_text_or(runtime->name, "?"), winner, value_of(machine, winner), loser,
			 value_of(machine, loser));
		tb_fix(out, "unset %s", winner);
	}
	tb_strings_free(&said);
}

/* A value can be valid for one runtime and fatal to another. */
void tb_rule_variable_breaks_runtime(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	if (machine->bad_variables.count)
		return;
	TB_EACH(runtime, &machine->runtimes) {
		if (!runtime->variable || !isnan(runtime->threads))
			continue;
		tb_found(out, TB_INFO, "%s=%s is valid for OpenMP, but %s fails on it",
			 runtime->variable, value_of(machine, runtime->variable),
			 tb_text_or(runtime->name, "?"));
		tb_fix(out, "export %s", tb_text_or(runtime->advice, ""));
	}
}

void tb_rule_binding_shrinks_mask(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_machine_facts *machine = &report->machine;
	const char *name = tb_binding_variable(&machine->variables);
	if (!name || !(machine->budget.allowed_cpus > 1))
		return;
	tb_found(out, TB_WARNING,
		 "with %s=%s, loading an OpenMP runtime pins the main thread to one place of the "
		 "%g CPUs; later pools and child processes see only that, so OpenBLAS would start "
		 "1 thread",
		 name, value_of(machine, name), machine->budget.allowed_cpus);
	tb_fix(out, "unset %s  # unless OpenMP is the program's only thread pool", name);
}
