#include "report/judge.h"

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

/* True when the pair's verdict needs no test. */
static bool settle_untestable(struct tb_pair *pair)
{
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

void tb_judge(struct tb_pairs *pairs, double margin, double level)
{
	double log_margin = log1p(margin);
	double *slower = tb_alloc(pairs->count, sizeof(*slower)),
	       *faster = tb_alloc(pairs->count, sizeof(*faster));
	size_t tested = 0;
	TB_EACH(pair, pairs) {
		pair->shift = (struct tb_shift){ NAN, { NAN, NAN }, NAN, NAN, NAN };
		if (settle_untestable(pair))
			continue;
		pair->shift = measure_shift(pair, log_margin);
		slower[tested] = pair->shift.p_above;
		faster[tested++] = pair->shift.p_below;
	}
	tb_holm_adjust(slower, tested);
	tb_holm_adjust(faster, tested);
	tested = 0;
	TB_EACH(pair, pairs) {
		if (isnan(pair->shift.estimate))
			continue;
		bool inside = pair->shift.interval.low >= -log_margin &&
			      pair->shift.interval.high <= log_margin;
		settle(pair,
		       slower[tested] <= level	 ? TB_SLOWER
		       : faster[tested] <= level ? TB_FASTER
		       : inside			 ? TB_SAME
						 : TB_UNRESOLVED,
		       NULL);
		tested++;
	}
	free(faster);
	free(slower);
}

void tb_pairs_free(struct tb_pairs *pairs)
{
	TB_EACH(pair, pairs)
		free(pair->reason);
	free(pairs->items);
	*pairs = (struct tb_pairs){ 0 };
}
