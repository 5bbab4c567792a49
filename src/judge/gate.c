#include "judge/gate.h"

#include <math.h>

#include "judge/measures.h"
#include "report/id.h"
#include "util/number.h"

bool tb_was_judged(const struct tb_comparison *comparison)
{
	return !isnan(comparison->ratio);
}

static void describe(struct tb_text *text, const struct tb_comparison *comparison)
{
	char *id = tb_id_as_typed(comparison->id);
	tb_text_add(text, "%s", id);
	free(id);
	if (isfinite(comparison->ratio) && comparison->ratio > 1)
		tb_text_add(text, " by %s", tb_show_share(comparison->ratio - 1).text);
	else if (comparison->verdict == TB_SLOWER || comparison->verdict == TB_INCOMPARABLE)
		tb_text_add(text, " (%s)", tb_text_or(comparison->reason, "?"));
	if (comparison->since)
		tb_text_add(text, " since %s", comparison->since);
}

char *tb_describe_comparisons(const struct tb_report *report, tb_comparison_test *test,
			      const char *state)
{
	const struct tb_comparison *worst = NULL;
	size_t count = 0;
	TB_EACH(comparison, &report->comparisons) {
		if (!test(comparison))
			continue;
		count++;
		if (!worst || comparison->ratio > worst->ratio)
			worst = comparison;
	}
	if (!worst)
		return NULL;
	struct tb_text text = { 0 };
	tb_text_add(&text, "%zu %s %s: ", count, count == 1 ? "row is" : "rows are", state);
	describe(&text, worst);
	if (count > 1)
		tb_text_add(&text, ", and %zu more", count - 1);
	return tb_text_take(&text);
}

static bool is_slower(const struct tb_comparison *comparison)
{
	return comparison->verdict == TB_SLOWER && !comparison->accepted;
}

static bool has_failed(const struct tb_comparison *comparison)
{
	return comparison->verdict == TB_VERDICT_FAILED;
}

static bool is_missing(const struct tb_comparison *comparison)
{
	return comparison->verdict == TB_MISSING || comparison->concern == TB_NEWLY_SKIPPED;
}

static bool looks_much_slower(const struct tb_comparison *comparison)
{
	return comparison->concern == TB_LOOKS_MUCH_SLOWER && !comparison->accepted;
}

static bool lacks_common_scale(const struct tb_comparison *comparison)
{
	return comparison->concern == TB_NO_COMMON_SCALE;
}

bool tb_is_excused_slowdown(const struct tb_comparison *comparison)
{
	return comparison->verdict == TB_DRIFTED && comparison->exceeds_margin &&
	       !comparison->accepted;
}

bool tb_was_on_throttled_gpu(const struct tb_comparison *comparison)
{
	return comparison->concern == TB_GPU_THROTTLED;
}

bool tb_was_on_shared_gpu(const struct tb_comparison *comparison)
{
	return comparison->concern == TB_GPU_SHARED;
}

/* The first objection decides the status. Copies `reason`. */
static void object(struct tb_gate *gate, enum tb_gate_status status, const char *reason)
{
	tb_strings_add(&gate->reasons, reason);
	if (gate->status != TB_GATE_PASS)
		return;
	gate->status = status;
	gate->exit_status = status == TB_GATE_FAIL ? TB_EXIT_JUDGED : TB_EXIT_FAILED;
}

static void object_to_rows(struct tb_report *report, enum tb_gate_status status,
			   tb_comparison_test *test, const char *state)
{
	char *reason = tb_describe_comparisons(report, test, state);
	if (reason)
		object(&report->gate, status, reason);
	free(reason);
	TB_EACH(comparison, &report->comparisons)
		if (test(comparison))
			comparison->blocks = true;
}

static void object_to_each_kind_of_row(struct tb_report *report, unsigned allow)
{
	object_to_rows(report, TB_GATE_FAIL, is_slower, "slower");
	object_to_rows(report, TB_GATE_ERROR, has_failed, "not measured, because of a failure");
	if (!(allow & TB_ALLOW_MISSING))
		object_to_rows(report, TB_GATE_ERROR, is_missing,
			       "missing or newly skipped (--allow missing)");
	if (!(allow & TB_ALLOW_UNRESOLVED))
		object_to_rows(report, TB_GATE_ERROR, looks_much_slower,
			       "unresolved, but at least twice as slow (--allow unresolved)");
	if (!(allow & TB_ALLOW_DRIFTED))
		object_to_rows(report, TB_GATE_ERROR, tb_is_excused_slowdown,
			       TB_EXCUSED " (--allow drifted)");
	if (allow & TB_ALLOW_INCOMPARABLE)
		return;
	object_to_rows(report, TB_GATE_ERROR, lacks_common_scale,
		       "not comparable (--allow incomparable)");
	object_to_rows(report, TB_GATE_ERROR, tb_was_on_throttled_gpu,
		       TB_ON_THROTTLED_GPU " (--allow incomparable)");
	object_to_rows(report, TB_GATE_ERROR, tb_was_on_shared_gpu,
		       TB_ON_SHARED_GPU " (--allow incomparable)");
}

static void raise_objections(struct tb_report *report, const struct tb_circumstances *given,
			     unsigned allow)
{
	struct tb_gate *gate = &report->gate;
	if (gate->lacks_baseline && !(allow & TB_ALLOW_NO_BASELINE))
		object(gate, TB_GATE_ERROR,
		       given->no_baseline ? "there is no baseline from this kind of machine "
					    "(--allow no-baseline)"
					  : "there is no baseline for this version of the work "
					    "(--allow no-baseline)");
	if (given->other_machine && !(allow & TB_ALLOW_MACHINE))
		object(gate, TB_GATE_ERROR,
		       "the machines differ, so the results are not comparable (--allow machine)");
	if (given->load && !(allow & TB_ALLOW_DRIFTED)) {
		char *reason = tb_format("%s (--allow drifted)", given->load);
		object(gate, TB_GATE_ERROR, reason);
		free(reason);
	}
	object_to_each_kind_of_row(report, allow);
	if (given->silent_nodes && !(allow & TB_ALLOW_MISSING)) {
		char *reason = tb_format("%zu of the hosts wrote no report (--allow missing)",
					 given->silent_nodes);
		object(gate, TB_GATE_ERROR, reason);
		free(reason);
	}
	if (given->incomplete && !(allow & TB_ALLOW_INCOMPLETE))
		object(gate, TB_GATE_ERROR, "a report is incomplete (--allow incomplete)");
	if (gate->lacks_baseline)
		return;
	if (!gate->judged_any)
		object(gate, TB_GATE_ERROR, "no measured row is on both sides");
	else if (given->too_few_rounds)
		object(gate, TB_GATE_ERROR,
		       "there are too few rounds for any row to fail: measure more");
}

void tb_decide_gate(struct tb_report *report, const struct tb_circumstances *circumstances,
		    const struct tb_rules *rules)
{
	bool judged_any = false;
	bool work_changed = false;
	tb_record_start(&tb_judging_type, &report->judging);
	report->judging.margin = rules->margin;
	report->judging.level = rules->level;
	report->judging.by = tb_strdup(rules->by);
	report->judging.measures = tb_measure_names(rules->measures);
	TB_EACH(comparison, &report->comparisons) {
		comparison->exceeds_margin =
			comparison->ratio > 1 + tb_margin_of(comparison, &report->judging);
		/* One that is not slower starts no level, so a pattern left in the job hides no
		 * creep. */
		comparison->accepted =
			tb_is_accepted(rules, comparison->id) && comparison->exceeds_margin;
		if (comparison->accepted)
			tb_strings_add(&report->accepted, comparison->id);
		judged_any |= tb_was_judged(comparison);
		work_changed |= comparison->concern == TB_WORK_CHANGED;
	}
	report->gate = (struct tb_gate){
		.status = TB_GATE_PASS,
		.exit_status = TB_EXIT_OK,
		.enforced = rules->gate,
		.hidden_rows = NAN,
		.lacks_baseline = circumstances->no_baseline || (work_changed && !judged_any),
		.judged_any = judged_any,
	};
	raise_objections(report, circumstances, rules->allow);
}
