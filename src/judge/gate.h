/*
 * The last step of judging: the gate turns a report's comparisons into one status, with reasons.
 * It decides even when it is not enforced, so that a stored report says what it would have given.
 */
#pragma once

#include "judge/rules.h"
#include "report/report.h"

/* What the gate must know besides the comparisons. */
struct tb_circumstances {
	bool other_machine, incomplete, no_baseline, too_few_rounds;
	size_t silent_nodes;
	const char *load; /* says which side ran beside other work; or NULL */
};

/* Sets the report's "gate" and "judging". */
void tb_decide_gate(struct tb_report *report, const struct tb_circumstances *circumstances,
		    const struct tb_rules *rules);

/* Whether it has a ratio: both sides were measured, and they compare. */
bool tb_was_judged(const struct tb_comparison *comparison);

typedef bool tb_comparison_test(const struct tb_comparison *comparison);
tb_comparison_test tb_is_excused_slowdown, tb_was_on_throttled_gpu, tb_was_on_shared_gpu;
#define TB_EXCUSED "worse by no more than the machine drifted"
#define TB_ON_THROTTLED_GPU "worse, but on a GPU that was throttled"
#define TB_ON_SHARED_GPU "worse, but on a GPU that another process was using"
/*
 * A new string like "2 rows are STATE: ID by 30%, and 1 more", which names the worst of the
 * comparisons that pass `test`. NULL if none does.
 */
char *tb_describe_comparisons(const struct tb_report *report, tb_comparison_test *test,
			      const char *state);
