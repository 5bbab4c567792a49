/* Findings about the environment's thread variables. */
#include <strings.h>

#include "advice/advice.h"

void tb_rule_bad_thread_variable(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report);
	TB_EACH_JSON(problem, tb_json_at(machine, "bad_variables")) {
		const char *name = tb_json_text_or(problem, "name", ""),
			   *value = tb_json_text_or(problem, "value", "");
		char *what = *value ? tb_format("is \"%.60s\"", value)
				    : tb_strdup("is empty, which is not the same as unset");
		tb_report_add_finding(
			report, "bad-thread-variable", TB_WARNING,
			tb_format("%s %s: %s", name, what, tb_json_text_or(problem, "effect", "")),
			tb_format("unset %s", name));
		free(what);
	}
}

void tb_rule_variables_override(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report),
		    *variables = tb_json_at(machine, "variables");
	struct tb_strings said = { 0 };
	TB_EACH_JSON(runtime, tb_json_at(machine, "runtimes")) {
		const char *winner = tb_json_text(runtime, "variable"),
			   *loser = tb_json_text(runtime, "overridden");
		if (!winner || !loser || tb_strings_has(&said, winner))
			continue;
		tb_strings_add(&said, winner);
		tb_report_add_finding(report, "variables-override", TB_INFO,
				      tb_format("%s follows %s=%s, not %s=%s",
						tb_json_text_or(runtime, "name", "?"), winner,
						tb_json_text_or(variables, winner, "..."), loser,
						tb_json_text_or(variables, loser, "...")),
				      tb_format("unset %s", winner));
	}
	tb_strings_free(&said);
}

/* A value can be valid for one runtime and fatal to another. */
void tb_rule_variable_breaks_runtime(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report);
	if (tb_json_first(tb_json_at(machine, "bad_variables")))
		return;
	TB_EACH_JSON(runtime, tb_json_at(machine, "runtimes")) {
		const char *variable = tb_json_text(runtime, "variable");
		if (variable && cJSON_IsNull(tb_json_at(runtime, "threads")))
			tb_report_add_finding(
				report, "variable-breaks-runtime", TB_INFO,
				tb_format("%s=%s is valid for OpenMP, but %s fails on it", variable,
					  tb_json_text_or(tb_json_at(machine, "variables"),
							  variable, ""),
					  tb_json_text_or(runtime, "name", "?")),
				tb_format("export %s", tb_json_text_or(runtime, "advice", "")));
	}
}

const char *tb_binding_variable(const cJSON *machine)
{
	static const char *const names[] = { "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY" };
	const cJSON *variables = tb_json_at(machine, "variables");
	if (strcasecmp(tb_json_text_or(variables, "OMP_PROC_BIND", ""), "false") == 0)
		return NULL;
	for (size_t i = 0; i < TB_COUNT(names); i++)
		if (*tb_json_text_or(variables, names[i], ""))
			return names[i];
	return NULL;
}

void tb_rule_binding_shrinks_mask(struct tb_report *report)
{
	const cJSON *machine = tb_report_machine(report);
	const char *name = tb_binding_variable(machine);
	double allowed = tb_json_number(machine, "budget.allowed_cpus");
	if (name && allowed > 1)
		tb_report_add_finding(
			report, "binding-shrinks-mask", TB_WARNING,
			tb_format("with %s=%s, loading an OpenMP runtime pins the main thread to "
				  "one place of the %g CPUs; later pools and child processes see "
				  "only that, so OpenBLAS would start 1 thread",
				  name, tb_json_text_or(tb_json_at(machine, "variables"), name, ""),
				  allowed),
			tb_format("unset %s  # unless OpenMP is the program's only thread pool",
				  name));
}
