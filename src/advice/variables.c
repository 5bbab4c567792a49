/* Findings about the environment's thread variables. */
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
