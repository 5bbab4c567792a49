/* Findings about what a gate lets pass without having judged it. */
#include "advice/rule.h"
#include "judge/gate.h"

static void warn_of(const struct tb_report *report, tb_comparison_test *test, const char *state,
		    const char *fix, struct tb_finder *out)
{
	char *rows = tb_describe_comparisons(report, test, state);
	if (!rows)
		return;
	tb_found(out, TB_WARNING, "%s", rows);
	tb_fix(out, "%s", fix);
	free(rows);
}

static bool is_unresolved_slowdown(const struct tb_comparison *comparison, double margin)
{
	return comparison->verdict == TB_UNRESOLVED && comparison->ratio > 1 + margin;
}

void tb_rule_unresolved_slowdown(const struct tb_report *report, struct tb_finder *out)
{
	const char *fix = "measure more rounds, or both sides in one run, with --by";
	if (report->judging.by)
		fix = "raise --max-rounds";
	warn_of(report, is_unresolved_slowdown, "unresolved, but beyond the margin", fix, out);
}

static bool is_excused_slowdown(const struct tb_comparison *comparison, double margin)
{
	return comparison->verdict == TB_DRIFTED && comparison->ratio > 1 + margin;
}

void tb_rule_machine_drifted(const struct tb_report *report, struct tb_finder *out)
{
	warn_of(report, is_excused_slowdown, "worse by no more than the machine drifted",
		"measure both sides in one run, with --by", out);
}

/* One that has a ratio was withheld for its machine, which the gate itself objects to. */
static bool is_incomparable(const struct tb_comparison *comparison, double margin)
{
	(void)margin;
	return comparison->verdict == TB_INCOMPARABLE && !tb_was_judged(comparison);
}

void tb_rule_rows_incomparable(const struct tb_report *report, struct tb_finder *out)
{
	warn_of(report, is_incomparable, "not judged", "measure a new baseline with this tbench",
		out);
}

void tb_rule_no_baseline(const struct tb_report *report, struct tb_finder *out)
{
	if (!report->gate.lacks_baseline)
		return;
	tb_found(out, TB_WARNING,
		 "no baseline is from this kind of machine, so nothing was judged");
	tb_fix(out, "keep this report among the baselines");
}
