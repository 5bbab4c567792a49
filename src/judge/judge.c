#include "judge/judge.h"

#include <math.h>

#include "judge/between_runs.h"
#include "judge/evidence.h"
#include "judge/gpu_excuse.h"
#include "judge/normalise.h"

/* A row that looks this many times as costly does not pass for want of proof. */
static const double ALARMING_RATIO = 2;
/* Lets a ratio of exactly that much count, despite rounding. */
static const double ROUNDING_SLACK = 1e-9;

/* The pair keeps `reason`, which is a new string or NULL. */
static void settle(struct tb_pair *pair, enum tb_verdict verdict, char *reason)
{
	pair->verdict = verdict;
	tb_replace(&pair->reason, reason);
}

static bool is_measured(const struct tb_row *row)
{
	return row && row->status == TB_OK;
}

static void settle_unmeasured(struct tb_pair *pair)
{
	const struct tb_row *base = pair->base;
	const struct tb_row *other = pair->other;
	if (other && other->status == TB_FAILED)
		settle(pair, TB_VERDICT_FAILED, tb_strdup(other->reason));
	else if (other && other->status == TB_SKIPPED)
		settle(pair, TB_VERDICT_SKIPPED, tb_strdup(other->reason));
	else if (!base)
		settle(pair, TB_ADDED, NULL);
	else if (!other && base->status == TB_SKIPPED)
		settle(pair, TB_VERDICT_SKIPPED, tb_strdup(base->reason));
	else if (!other)
		settle(pair, TB_MISSING, tb_strdup(pair->reason));
	else if (base->status == TB_SKIPPED)
		settle(pair, TB_ADDED, tb_strdup("it was skipped in the base"));
	else
		settle(pair, TB_ADDED, tb_format("it failed in the base: %s", base->reason));
	if (pair->verdict == TB_VERDICT_SKIPPED && base && base->status != TB_SKIPPED)
		pair->concern = TB_NEWLY_SKIPPED;
}

/* Gives two measured rows that cannot be tested their verdict, and returns whether it did. */
static bool settle_incomparable(struct tb_pair *pair)
{
	const struct tb_row *base = pair->base;
	const struct tb_row *other = pair->other;
	enum tb_concern concern = TB_NO_COMMON_SCALE;
	char *reason;
	if (base->better != other->better) {
		reason = tb_format("%s is better now, where %s was", tb_better_names[other->better],
				   tb_better_names[base->better]);
	} else if (isnan(tb_unit_factor(base, other))) {
		reason = tb_format("the unit changed, from %s to %s", base->unit, other->unit);
	} else if (tb_equal(base->id, other->id) && !tb_same_model(base, other)) {
		reason = tb_format("the model changed, from %s to %s",
				   tb_row_detail(base, TB_MODEL_TYPE),
				   tb_row_detail(other, TB_MODEL_TYPE));
	} else if (pair->design != TB_SAME_ROUNDS && !tb_same_version(base, other)) {
		concern = TB_WORK_CHANGED;
		reason = tb_format("the work changed, from version %g to %g",
				   base->workload_version, other->workload_version);
	} else if (tb_row_median(base) < 0 || tb_row_median(other) < 0) {
		reason = tb_strdup("a median is below zero, so there is no ratio");
	} else {
		return false;
	}
	pair->concern = concern;
	settle(pair, TB_INCOMPARABLE, reason);
	return true;
}

/* Measures the pair's shift, or else gives it the verdict that says why it has none. */
static void examine(struct tb_pair *pair, const struct tb_rules *rules)
{
	const struct tb_row *row = pair->other ? pair->other : pair->base;
	pair->own_margin = row ? tb_own_margin(rules, row->id) : NAN;
	pair->log_margin = log1p(isnan(pair->own_margin) ? rules->margin : pair->own_margin);
	pair->shift = (struct tb_shift){ NAN, { NAN, NAN }, NAN, NAN, NAN };
	pair->rounds_needed = pair->detectable = NAN;
	if (!is_measured(pair->base) || !is_measured(pair->other))
		settle_unmeasured(pair);
	else if (!settle_incomparable(pair))
		pair->shift = tb_measure_shift(pair, pair->log_margin);
	pair->standard_error = pair->error_of_rounds = tb_standard_error(&pair->shift);
	pair->least_change = pair->base ? pair->base->origin.least_change : 0;
}

static void give_verdict(struct tb_pair *pair, enum tb_decision decision, double log_margin)
{
	static const enum tb_verdict verdicts[] = { [TB_UNDECIDED] = TB_UNRESOLVED,
						    [TB_ALIKE] = TB_SAME,
						    [TB_BETTER] = TB_FASTER,
						    [TB_WORSE] = TB_SLOWER };
	/* What is left of the change once the machine's own is taken out. */
	double remainder = pair->shift.estimate - pair->drift;
	if ((decision == TB_WORSE && remainder <= log_margin) ||
	    (decision == TB_BETTER && remainder >= -log_margin))
		settle(pair, TB_DRIFTED,
		       tb_format("the machine itself moved by %+.0f%%", 100 * expm1(pair->drift)));
	else
		settle(pair, verdicts[decision], NULL);
}

static bool samples_overlap(const struct tb_row *one, const struct tb_row *other)
{
	const struct tb_numbers *a = &one->samples, *b = &other->samples;
	return tb_quantile(a->items, a->count, 0) <= tb_quantile(b->items, b->count, 1) &&
	       tb_quantile(b->items, b->count, 0) <= tb_quantile(a->items, a->count, 1);
}

/* Some of the suite's cases have two speeds, far apart, and the host chooses between them. */
static bool is_in_slow_regime(const struct tb_pair *pair)
{
	return pair->other->traits.is_in_suite && pair->shift.estimate <= pair->least_change &&
	       (pair->cpus_moved || samples_overlap(pair->base, pair->other));
}

/* Either estimate will do: when only some samples are slow, the two can lie far apart. */
static bool looks_alarming(const struct tb_pair *pair)
{
	double shift = fmax(pair->shift.estimate, tb_median_shift(pair->base, pair->other));
	if (is_in_slow_regime(pair))
		return false;
	/* A cost that rose from zero is unresolved only if the base's own samples go that far. */
	return shift + ROUNDING_SLACK >= log(ALARMING_RATIO) && isfinite(pair->shift.estimate) &&
	       shift > tb_base_range(pair);
}

/* Says how many rounds would settle it, unless it is the differences between runs that hide it. */
static void explain_unresolved(struct tb_pair *pair, double log_margin, double level_of_one)
{
	double size = fabs(pair->shift.estimate);
	if (pair->design == TB_TRACED ? pair->shift.estimate >= log(ALARMING_RATIO)
				      : looks_alarming(pair))
		pair->concern = TB_LOOKS_MUCH_SLOWER;
	if (pair->design == TB_AGAINST_FLEET || pair->design == TB_TRACED)
		return;
	if (tb_host_deviation(pair) > 0 && size <= pair->least_change)
		settle(pair, TB_UNRESOLVED, tb_strdup(TB_HOST_DECIDES));
	else if (size > log_margin && size <= pair->least_change)
		settle(pair, TB_UNRESOLVED,
		       tb_format("%s vary enough to hide %.0f%%",
				 pair->base->origin.runs > 1 ? "the baselines themselves"
							     : "runs can",
				 100 * expm1(pair->least_change)));
	else if (!(pair->standard_error > pair->error_of_rounds))
		pair->rounds_needed = tb_rounds_to_settle(pair, log_margin, level_of_one);
}

static size_t count_tested(const struct tb_pairs *pairs)
{
	size_t tested = 0;
	TB_EACH(pair, pairs)
		if (tb_pair_was_tested(pair))
			tested++;
	return tested;
}

/* The time from core to core uses no library, so only the host can have doubled it. */
static void note_moved_cpus(struct tb_pairs *pairs)
{
	bool have_moved = false;
	TB_EACH(pair, pairs)
		have_moved |= tb_pair_was_tested(pair) && pair->is_in_guest &&
			      pair->other->traits.card == TB_CARD_CORE_TO_CORE &&
			      tb_median_shift(pair->base, pair->other) >= log(ALARMING_RATIO);
	TB_EACH(pair, pairs)
		pair->cpus_moved = have_moved;
}

void tb_judge(struct tb_pairs *pairs, const struct tb_rules *rules)
{
	double *p_slower = tb_alloc(pairs->count, sizeof(*p_slower));
	double *p_faster = tb_alloc(pairs->count, sizeof(*p_faster));
	TB_EACH(pair, pairs)
		examine(pair, rules);
	double level_of_one = rules->level / fmax((double)count_tested(pairs), 1);
	note_moved_cpus(pairs);
	tb_allow_for_runs(pairs, level_of_one);
	size_t tested = 0;
	TB_EACH(pair, pairs) {
		if (!tb_pair_was_tested(pair))
			continue;
		p_slower[tested] = pair->shift.p_above;
		p_faster[tested] = pair->shift.p_below;
		tested++;
	}
	tb_holm_adjust(p_slower, tested);
	tb_holm_adjust(p_faster, tested);

	size_t next = 0;
	TB_EACH(pair, pairs) {
		if (!tb_pair_was_tested(pair))
			continue;
		double log_margin = pair->log_margin;
		struct tb_shift corrected = pair->shift;
		corrected.p_above = p_slower[next];
		corrected.p_below = p_faster[next++];
		give_verdict(pair, tb_decide(&corrected, log_margin, rules->level), log_margin);
		tb_excuse_gpu(pair, log_margin);
		if (pair->verdict == TB_UNRESOLVED)
			explain_unresolved(pair, log_margin, level_of_one);
		pair->detectable = tb_detectable_shift(pair, log_margin, level_of_one);
	}
	free(p_faster);
	free(p_slower);
}

bool tb_pair_was_tested(const struct tb_pair *pair)
{
	return !isnan(pair->shift.estimate);
}

double tb_geometric_mean(const struct tb_pairs *pairs, size_t report)
{
	double sum = 0;
	double count = 0;
	const struct tb_row *before = NULL;
	TB_EACH(pair, pairs) {
		if (pair->report != (double)report || !isfinite(pair->shift.estimate))
			continue;
		/* Another machine is better at some work and worse at other, which has no mean. */
		if (before && !pair->is_on_one_machine &&
		    !tb_equal(before->benchmark, pair->other->benchmark))
			return NAN;
		before = pair->other;
		sum += pair->shift.estimate;
		count++;
	}
	return exp(sum / count);
}

bool tb_any_could_fail(const struct tb_pairs *pairs, double level)
{
	double tested = (double)count_tested(pairs);
	TB_EACH(pair, pairs)
		if (pair->shift.least_p * tested <= level)
			return true;
	return false;
}
