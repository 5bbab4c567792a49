/* Findings about what a gate lets pass without having judged it. */
#include <math.h>

#include "advice/rule.h"
#include "judge/gate.h"
#include "judge/history.h"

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

static bool is_unresolved_slowdown(const struct tb_comparison *comparison)
{
	return comparison->verdict == TB_UNRESOLVED && !comparison->accepted &&
	       !tb_equal(comparison->reason, TB_HOST_DECIDES) &&
	       (comparison->exceeds_margin || comparison->concern == TB_LOOKS_MUCH_SLOWER);
}

void tb_rule_unresolved_slowdown(const struct tb_report *report, struct tb_finder *out)
{
	const char *fix = "measure more rounds, or both sides in one run, with --by";
	if (report->judging.by)
		fix = report->kind == TB_RUN_REPORT ? "raise --max-rounds" : "measure more rounds";
	warn_of(report, is_unresolved_slowdown, "unresolved, but beyond the margin", fix, out);
}

void tb_rule_machine_drifted(const struct tb_report *report, struct tb_finder *out)
{
	warn_of(report, tb_is_excused_slowdown, TB_EXCUSED,
		"measure both sides in one run, with --by", out);
}

/* One that has a ratio was withheld for its machine, which the gate itself objects to. */
static bool is_incomparable(const struct tb_comparison *comparison)
{
	return comparison->verdict == TB_INCOMPARABLE && !tb_was_judged(comparison);
}

void tb_rule_rows_incomparable(const struct tb_report *report, struct tb_finder *out)
{
	warn_of(report, is_incomparable, "not judged",
		"measure a new baseline, with this tbench and this program", out);
}

void tb_rule_no_baseline(const struct tb_report *report, struct tb_finder *out)
{
	if (!report->gate.lacks_baseline)
		return;
	tb_found(out, TB_WARNING, "no baseline is %s, so nothing was judged",
		 report->comparisons.count ? "for this version of the work"
					   : "an earlier run on this kind of machine");
	tb_fix(out, "start the rows' history with this report, as --keep does");
}

/* A plain base is one baseline too, which is worth saying once it blames the code. */
static double count_baselines(const struct tb_report *report)
{
	bool blames_code = report->reports.count > 0 && report->gate.status == TB_GATE_FAIL &&
			   !tb_any_decisive(&report->differences);
	return isnan(report->judging.baselines) && blames_code ? 1 : report->judging.baselines;
}

void tb_rule_few_baselines(const struct tb_report *report, struct tb_finder *out)
{
	double count = count_baselines(report);
	if (!(count < TB_ENOUGH_BASELINES) || !report->gate.judged_any)
		return;
	tb_found(out, TB_INFO,
		 "with %g baseline%s the variation between runs is unknown, so a verdict may come "
		 "from the machine and not from the code",
		 count, tb_plural(count));
	tb_fix(out,
	       "use --baseline with %d runs or more, or measure both sides in one run, with --by",
	       TB_ENOUGH_BASELINES);
}

static bool has_risen(const struct tb_comparison *comparison)
{
	return comparison->since && !comparison->accepted;
}

void tb_rule_creep(const struct tb_report *report, struct tb_finder *out)
{
	warn_of(report, has_risen, "slower, and had already risen in the baselines",
		"look for the cause in the commits since that date; to start a new level, "
		"pass --accept with the row's id",
		out);
}
