#include "judge/judge.h"

#include <math.h>

#include "judge/evidence.h"
#include "judge/normalise.h"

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
		settle(pair, TB_MISSING, NULL);
	else if (base->status == TB_SKIPPED)
		settle(pair, TB_ADDED, tb_strdup("it was skipped in the base"));
	else
		settle(pair, TB_VERDICT_FAILED, tb_format("in the base: %s", base->reason));
}

/* A new string, or NULL if two measured rows can be tested. */
static char *why_incomparable(const struct tb_row *base, const struct tb_row *other)
{
	if (base->workload_version != other->workload_version)
		return tb_format("the work changed, from version %g to %g", base->workload_version,
				 other->workload_version);
	if (!tb_rows_compare(base, other))
		return tb_format("the unit or its direction changed, from %s to %s", base->unit,
				 other->unit);
	if (!(tb_row_median(base) > 0 && tb_row_median(other) > 0))
		return tb_strdup("a median is not above zero, so there is no ratio");
	return NULL;
}

/* Measures the pair's shift, or else gives it the verdict that says why it has none. */
static void examine(struct tb_pair *pair, double log_margin)
{
	pair->shift = (struct tb_shift){ NAN, { NAN, NAN }, NAN, NAN, NAN };
	pair->rounds_needed = NAN;
	if (!is_measured(pair->base) || !is_measured(pair->other)) {
		settle_unmeasured(pair);
		return;
	}
	char *obstacle = why_incomparable(pair->base, pair->other);
	if (obstacle)
		settle(pair, TB_INCOMPARABLE, obstacle);
	else
		pair->shift = tb_measure_shift(pair, log_margin);
}

static void decide(struct tb_pair *pair, bool slower, bool faster, double log_margin)
{
	const struct tb_shift *shift = &pair->shift;
	/* What is left of the change once the machine's own is taken out. */
	double remainder = shift->estimate - pair->drift;
	if ((slower && remainder <= log_margin) || (faster && remainder >= -log_margin))
		settle(pair, TB_DRIFTED,
		       tb_format("the machine itself moved by %+.0f%%", 100 * expm1(pair->drift)));
	else if (slower)
		settle(pair, TB_SLOWER, NULL);
	else if (faster)
		settle(pair, TB_FASTER, NULL);
	else if (shift->interval.low >= -log_margin && shift->interval.high <= log_margin)
		settle(pair, TB_SAME, NULL);
	else
		settle(pair, TB_UNRESOLVED, NULL);
}

/* Says what would settle it: more rounds, unless the baselines' own spread hides the change. */
static void explain_unresolved(struct tb_pair *pair, double log_margin, double level_of_one)
{
	double size = fabs(pair->shift.estimate);
	double between_runs = pair->base->between_runs;
	if (size > log_margin && size <= log_margin + between_runs)
		settle(pair, TB_UNRESOLVED,
		       tb_format("the baselines themselves vary by %.0f%%",
				 100 * expm1(between_runs)));
	else
		pair->rounds_needed = tb_rounds_to_settle(pair, log_margin, level_of_one);
}

void tb_judge(struct tb_pairs *pairs, const struct tb_rules *rules)
{
	double log_margin = log1p(rules->margin);
	double *p_slower = tb_alloc(pairs->count, sizeof(*p_slower));
	double *p_faster = tb_alloc(pairs->count, sizeof(*p_faster));
	size_t tested = 0;
	TB_EACH(pair, pairs) {
		examine(pair, log_margin);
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
		decide(pair, p_slower[next] <= rules->level, p_faster[next] <= rules->level,
		       log_margin);
		next++;
		if (pair->verdict == TB_UNRESOLVED && pair->design != TB_AGAINST_FLEET)
			explain_unresolved(pair, log_margin, rules->level / (double)tested);
	}
	free(p_faster);
	free(p_slower);
}

bool tb_pair_was_tested(const struct tb_pair *pair)
{
	return !isnan(pair->shift.estimate);
}

size_t tb_pairs_tested(const struct tb_pairs *pairs)
{
	size_t tested = 0;
	TB_EACH(pair, pairs)
		if (tb_pair_was_tested(pair))
			tested++;
	return tested;
}

bool tb_any_could_fail(const struct tb_pairs *pairs, double level)
{
	double tested = (double)tb_pairs_tested(pairs);
	TB_EACH(pair, pairs)
		if (pair->shift.least_p * tested <= level)
			return true;
	return false;
}
