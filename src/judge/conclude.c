#include "judge/conclude.h"

#include <assert.h>
#include <math.h>

#include "judge/judge.h"
#include "judge/normalise.h"

/* A gate must not pass a change of hardware off as one of code, nor blame the code for it. */
static void withhold_verdicts(struct tb_pairs *pairs)
{
	TB_EACH(pair, pairs) {
		if (!tb_pair_was_tested(pair))
			continue;
		pair->verdict = TB_INCOMPARABLE;
		pair->rounds_needed = NAN;
		tb_replace(&pair->reason, tb_strdup("another machine"));
	}
}

/* A new string, or NULL. */
static char *remark_on(const struct tb_pair *pair)
{
	if (pair->reason || !pair->base || !pair->other)
		return tb_strdup(pair->reason);
	const char *base_at = tb_row_detail(pair->base, TB_BEST_AT);
	const char *other_at = tb_row_detail(pair->other, TB_BEST_AT);
	if (!base_at || !other_at)
		return NULL;
	return tb_format("at %s, against %s", other_at, base_at);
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

static void add_comparison(struct tb_report *into, const struct tb_pair *pair, const char *by)
{
	assert(pair->base || pair->other);
	struct tb_comparison *comparison = TB_PUSH(&into->comparisons);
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
	comparison->is_newly_skipped = pair->verdict == TB_VERDICT_SKIPPED && pair->base &&
				       pair->base->status != TB_SKIPPED;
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
	if (circumstances.other_machine && rules->gate && !(rules->allow & TB_ALLOW_MACHINE))
		withhold_verdicts(pairs);
	TB_EACH(pair, pairs)
		add_comparison(into, pair, rules->by);
	circumstances.too_few_rounds = !tb_any_could_fail(pairs, rules->level);
	tb_decide_gate(into, &circumstances, rules);
}
