#include "advice/advice.h"

static const struct {
	const char *kinds; /* of report */
	tb_rule_fn *apply;
} rules[] = {
	{ "probe run", tb_rule_bad_thread_variable },
	{ "run", tb_rule_cases_exceed_budget },
	{ "run", tb_rule_threads_refused },
};

void tb_advise(struct tb_report *report)
{
	for (size_t i = 0; i < TB_COUNT(rules); i++)
		if (tb_has_word(rules[i].kinds, " ", tb_json_text_or(report->json, "kind", "")))
			rules[i].apply(report);
}
