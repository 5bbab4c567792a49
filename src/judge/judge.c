#include "judge/judge.h"

#include <math.h>

#include "util/number.h"

const char *const tb_verdict_names[] = { "slower",  "faster",	    "same",   "unresolved",
					 "drifted", "incomparable", "failed", "skipped",
					 "missing", "added",	    NULL };

static bool settle(struct tb_pair *pair, enum tb_verdict verdict, char *reason)
{
	pair->verdict = verdict;
	tb_replace(&pair->reason, reason);
	return true;
}

/* Rows in different units of time still compare. NAN when the units do not. */
static double unit_factor(const struct tb_row *base, const struct tb_row *other)
{
	if (base->higher_is_better != other->higher_is_better)
		return NAN;
	return tb_equal(base->unit, other->unit)
		       ? 1
		       : tb_unit_nanoseconds(other->unit) / tb_unit_nanoseconds(base->unit);
}

bool tb_judge_untestable(struct tb_pair *pair)
{
	pair->shift = (struct tb_shift){ NAN, { NAN, NAN }, NAN, NAN, NAN };
	pair->rounds_needed = NAN;
	const struct tb_row *base = pair->base, *other = pair->other;
	if (!other)
		return settle(pair, base->status == TB_SKIPPED ? TB_VERDICT_SKIPPED : TB_MISSING,
			      base->status == TB_SKIPPED ? tb_strdup(base->reason) : NULL);
	if (other->status != TB_OK)
		return settle(pair,
			      other->status == TB_FAILED ? TB_VERDICT_FAILED : TB_VERDICT_SKIPPED,
			      tb_strdup(other->reason));
	if (!base)
		return settle(pair, TB_ADDED, NULL);
	if (base->status == TB_SKIPPED)
		return settle(pair, TB_ADDED, tb_strdup("it was skipped in the base"));
	if (base->status == TB_FAILED)
		return settle(pair, TB_VERDICT_FAILED,
			      tb_format("in the base: %s",
					base->reason ? base->reason : "no reason was given"));
	if (base->workload_version != other->workload_version)
		return settle(pair, TB_INCOMPARABLE,
			      tb_format("the work changed, from version %g to %g",
					base->workload_version, other->workload_version));
	if (isnan(unit_factor(base, other)))
		return settle(pair, TB_INCOMPARABLE,
			      tb_format("the unit or its direction changed, from %s to %s",
					base->unit, other->unit));
	if (!(tb_row_median(base) > 0 && tb_row_median(other) > 0))
		return settle(pair, TB_INCOMPARABLE,
			      tb_strdup("a median is not above zero, so there is no ratio"));
	return false;
}

/* A sample of zero, which hyperfine can write, keeps its rank as a very small one. */
static double *log_costs(const struct tb_row *row, double factor)
{
	double *costs = tb_alloc(row->samples.count, sizeof(*costs));
	for (size_t i = 0; i < row->samples.count; i++)
		costs[i] = (row->higher_is_better ? -1 : 1) *
			   (log(fmax(row->samples.items[i], 1e-300)) + log(factor));
	return costs;
}

static struct tb_shift measure_shift(const struct tb_pair *pair, double log_margin)
{
	size_t base_count = pair->base->samples.count, other_count = pair->other->samples.count;
	double *base = log_costs(pair->base, 1),
	       *other = log_costs(pair->other, unit_factor(pair->base, pair->other));
	size_t rounds = TB_MIN(base_count, other_count);
	for (size_t i = 0; pair->by_round && i < rounds; i++)
		other[i] -= base[i];
	struct tb_shift shift = pair->by_round ? tb_shift_paired(other, rounds, log_margin)
					       : tb_shift_unpaired(base, base_count, other,
								   other_count, log_margin);
	free(other);
	free(base);
	return shift;
}

/* An interval narrows with the root of the rounds, and must clear the nearer edge of the margin. */
static double rounds_to_settle(const struct tb_pair *pair, double log_margin, double level_of_one)
{
	const struct tb_shift *shift = &pair->shift;
	double rounds = (double)TB_MIN(pair->base->samples.count, pair->other->samples.count);
	double gap = fabs(shift->estimate) - log_margin;
	double strictness = gap > 0 ? sqrt(-2 * log(2.5 * level_of_one)) / 1.96 : 1;
	double by_width =
		rounds *
		pow(strictness * (shift->interval.high - shift->interval.low) / 2 / gap, 2);
	double by_ranks = gap > 0 ? -log2(level_of_one) / (pair->by_round ? 1 : 1.6) : 6;
	return ceil(fmin(fmax(fmax(by_width, by_ranks), rounds + 1), 1e6));
}

static void give_verdict(struct tb_pair *pair, bool slower, bool faster, double log_margin)
{
	const struct tb_shift *shift = &pair->shift;
	/* What is left of the change once the machine's own is taken out. */
	double remainder = shift->estimate - pair->drift;
	if ((slower && remainder <= log_margin) || (faster && remainder >= -log_margin))
		settle(pair, TB_DRIFTED,
		       tb_format("the machine itself moved by %+.0f%%", 100 * expm1(pair->drift)));
	else if (slower || faster)
		settle(pair, slower ? TB_SLOWER : TB_FASTER, NULL);
	else
		settle(pair,
		       shift->interval.low >= -log_margin && shift->interval.high <= log_margin
			       ? TB_SAME
			       : TB_UNRESOLVED,
		       NULL);
}

void tb_judge(struct tb_pairs *pairs, double margin, double level)
{
	double log_margin = log1p(margin);
	double *slower = tb_alloc(pairs->count, sizeof(*slower)),
	       *faster = tb_alloc(pairs->count, sizeof(*faster));
	size_t tested = 0, next = 0;
	TB_EACH(pair, pairs) {
		if (tb_judge_untestable(pair))
			continue;
		pair->shift = measure_shift(pair, log_margin + pair->between_runs);
		slower[tested] = pair->shift.p_above;
		faster[tested++] = pair->shift.p_below;
	}
	tb_holm_adjust(slower, tested);
	tb_holm_adjust(faster, tested);
	TB_EACH(pair, pairs) {
		if (isnan(pair->shift.estimate))
			continue;
		give_verdict(pair, slower[next] <= level, faster[next] <= level, log_margin);
		next++;
		double size = fabs(pair->shift.estimate);
		if (pair->verdict == TB_UNRESOLVED && size > log_margin &&
		    size <= log_margin + pair->between_runs)
			tb_replace(&pair->reason,
				   tb_format("the baselines themselves vary by %.0f%%",
					     100 * expm1(pair->between_runs)));
		else if (pair->verdict == TB_UNRESOLVED)
			pair->rounds_needed =
				rounds_to_settle(pair, log_margin, level / (double)tested);
	}
	free(faster);
	free(slower);
}

size_t tb_pairs_tested(const struct tb_pairs *pairs)
{
	size_t tested = 0;
	TB_EACH(pair, pairs)
		tested += !isnan(pair->shift.estimate);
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

void tb_pairs_free(struct tb_pairs *pairs)
{
	TB_EACH(pair, pairs)
		free(pair->reason);
	free(pairs->items);
	*pairs = (struct tb_pairs){ 0 };
}
