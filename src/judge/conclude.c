#include "judge/conclude.h"

#include <assert.h>
#include <math.h>

#include "judge/causes.h"
#include "judge/judge.h"
#include "judge/normalise.h"
#include "judge/summaries.h"

/* From here on, a reader would wonder why the ratio is not that of the medians. */
static const double NOTABLE_ADJUSTMENT = 0.1;

/* A gate must not pass a change of hardware off as one of code, nor blame the code for it. */
static void withhold_verdicts(struct tb_pairs *pairs)
{
	TB_EACH(pair, pairs) {
		if (!tb_pair_was_tested(pair))
			continue;
		pair->verdict = TB_INCOMPARABLE;
		pair->concern = TB_NO_CONCERN;
		pair->rounds_needed = pair->detectable = NAN;
		tb_replace(&pair->reason, tb_strdup("another machine"));
	}
}

/* Other work can cause any change, and hide any. */
static void blame_load(struct tb_pairs *pairs)
{
	TB_EACH(pair, pairs) {
		if (!tb_pair_was_tested(pair))
			continue;
		pair->detectable = NAN;
		if (pair->verdict == TB_SLOWER || pair->verdict == TB_FASTER) {
			pair->verdict = TB_DRIFTED;
			tb_replace(&pair->reason, tb_strdup("one side ran beside other work"));
		}
	}
}

static void remark_on_test(struct tb_text *remark, const struct tb_pair *pair)
{
	const char *base_at = tb_row_detail(pair->base, TB_BEST_AT);
	const char *other_at = tb_row_detail(pair->other, TB_BEST_AT);
	if (isinf(pair->shift.estimate))
		tb_text_add(remark, "it %s zero",
			    tb_row_median(pair->base) ? "fell to" : "rose from");
	else if (pair->verdict == TB_SLOWER && pair->base->origin.since)
		tb_text_add(remark, "it has risen since %s", pair->base->origin.since);
	else if (base_at && other_at)
		tb_text_add(remark, "at %s, against %s", other_at, base_at);
	double raw = tb_median_shift(pair->base, pair->other);
	if (tb_has_readings(&pair->base->readings) && tb_has_readings(&pair->other->readings) &&
	    pair->is_on_one_machine && fabs(raw - pair->shift.estimate) > NOTABLE_ADJUSTMENT) {
		tb_text_separate(remark, "; ");
		tb_text_add(remark, "%.2f before adjusting for the machine", exp(raw));
	}
	if (pair->design != TB_AGAINST_FLEET && tb_needs_summary_test(pair)) {
		tb_text_separate(remark, "; ");
		tb_text_add(remark, "judged from a summary, without the samples");
	}
}

/* A new string, or NULL. */
static char *remark_on(const struct tb_pair *pair)
{
	if (pair->reason || !tb_pair_was_tested(pair))
		return tb_strdup(pair->reason);
	struct tb_text remark = { 0 };
	remark_on_test(&remark, pair);
	return remark.data;
}

/* Both medians are given in the base's unit, if it was measured. */
static void set_medians(struct tb_comparison *comparison, const struct tb_pair *pair)
{
	const struct tb_row *base = pair->base;
	const struct tb_row *other = pair->other;
	bool in_base_unit = !other || (base && base->status == TB_OK);
	comparison->unit = tb_strdup(in_base_unit ? base->unit : other->unit);
	comparison->base = tb_row_median(base);
	comparison->new = tb_row_median(other);
	if (other && in_base_unit && !isnan(tb_unit_factor(base, other)))
		comparison->new *= tb_unit_factor(base, other);
}

void tb_add_comparison(struct tb_comparisons *into, const struct tb_pair *pair, const char *by)
{
	assert(pair->base || pair->other);
	struct tb_comparison *comparison = TB_PUSH(into);
	tb_record_start(&tb_comparison_type, comparison);
	comparison->id = tb_strdup(pair->other ? pair->other->id : pair->base->id);
	set_medians(comparison, pair);
	comparison->ratio = exp(pair->shift.estimate);
	comparison->interval.low = exp(pair->shift.interval.low);
	comparison->interval.high = exp(pair->shift.interval.high);
	comparison->verdict = pair->verdict;
	comparison->reason = remark_on(pair);
	comparison->report = pair->report;
	comparison->node = tb_strdup(pair->node);
	if (by && pair->base)
		comparison->base_id = tb_strdup(pair->base->id);
	if (pair->verdict == TB_SLOWER && pair->base)
		comparison->since = tb_strdup(pair->base->origin.since);
	if (pair->verdict == TB_SLOWER && pair->base && pair->other)
		comparison->cause = tb_find_cause(pair->base, pair->other, &comparison->moved);
	comparison->margin = pair->own_margin;
	comparison->concern = pair->concern;
	comparison->detectable = exp(pair->detectable);
	if (!tb_pair_was_tested(pair) || pair->design == TB_AGAINST_FLEET)
		return;
	comparison->base_spread = tb_row_spread(pair->base);
	comparison->new_spread = tb_row_spread(pair->other);
	comparison->p = pair->shift.p_above;
	comparison->rounds_needed = pair->rounds_needed;
}

void tb_conclude(struct tb_report *into, struct tb_pairs *pairs,
		 struct tb_circumstances circumstances, const struct tb_rules *rules)
{
	tb_judge(pairs, rules);
	if (circumstances.load && !(rules->allow & TB_ALLOW_DRIFTED))
		blame_load(pairs);
	if (circumstances.other_machine && rules->gate && !(rules->allow & TB_ALLOW_MACHINE))
		withhold_verdicts(pairs);
	TB_EACH(pair, pairs)
		tb_add_comparison(&into->comparisons, pair, rules->by);
	circumstances.too_few_rounds = !tb_any_could_fail(pairs, rules->level);
	tb_decide_gate(into, &circumstances, rules);
}
