#include "judge/evidence.h"

#include <math.h>

#include "judge/normalise.h"

/* The normal quantile that bounds a two-sided 95% interval. */
static const double Z_95 = 1.96;
/* The square root of 2 pi, rounded: a normal tail beyond z is about exp(-z * z / 2) / this. */
static const double ROOT_TWO_PI = 2.5;
/*
 * Each round halves the smallest p-value of a paired test. Without pairs it is 1 / C(2n, n), which
 * at the usual 6 to 10 rounds falls by about this many bits a round.
 */
static const double UNPAIRED_BITS_PER_ROUND = 1.6;
static const double MOST_ROUNDS = 1e6;

/* The caller frees the array. */
static double *log_costs(const struct tb_row *base, const struct tb_row *row)
{
	double *costs = tb_alloc(row->samples.count, sizeof(*costs));
	for (size_t i = 0; i < row->samples.count; i++)
		costs[i] = tb_log_cost(base, row, row->samples.items[i]);
	return costs;
}

static struct tb_shift shift_by_ranks(const struct tb_pair *pair, double log_margin)
{
	size_t base_count = pair->base->samples.count;
	size_t other_count = pair->other->samples.count;
	double *base = log_costs(pair->base, pair->base);
	double *other = log_costs(pair->base, pair->other);
	struct tb_shift shift;
	if (pair->design == TB_SAME_ROUNDS) {
		size_t rounds = TB_MIN(base_count, other_count);
		for (size_t i = 0; i < rounds; i++)
			other[i] -= base[i];
		shift = tb_shift_paired(other, rounds, log_margin);
	} else {
		shift = tb_shift_unpaired(base, base_count, other, other_count, log_margin);
	}
	free(other);
	free(base);
	return shift;
}

/* The log of how many times the fleet's cost one figure of the node is. */
static double excess_over_fleet(const struct tb_pair *pair, double figure)
{
	double ratio = figure * tb_unit_factor(pair->base, pair->other) / tb_row_median(pair->base);
	return pair->other->better == TB_HIGHER ? -log(ratio) : log(ratio);
}

/*
 * A rank test, corrected for a thousand nodes, could never reject. So a node's row has moved when
 * its whole interval is beyond the margin and it is an outlier among the nodes. That is certain or
 * not, so its p-values are 0 or 1.
 */
static struct tb_shift shift_from_fleet(const struct tb_pair *pair, double log_margin)
{
	const struct tb_numbers *samples = &pair->other->samples;
	struct tb_interval range = tb_row_interval(pair->other);
	if (isnan(range.low)) {
		range.low = tb_quantile(samples->items, samples->count, 0);
		range.high = tb_quantile(samples->items, samples->count, 1);
	}
	double one_end = excess_over_fleet(pair, range.low);
	double other_end = excess_over_fleet(pair, range.high);
	struct tb_shift shift = {
		.estimate = excess_over_fleet(pair, tb_row_median(pair->other)),
		.interval = { fmin(one_end, other_end), fmax(one_end, other_end) },
	};
	bool is_outlier = fabs(shift.estimate) > pair->base->between_runs;
	shift.p_above = is_outlier && shift.interval.low > log_margin ? 0 : 1;
	shift.p_below = is_outlier && shift.interval.high < -log_margin ? 0 : 1;
	return shift;
}

struct tb_shift tb_measure_shift(const struct tb_pair *pair, double log_margin)
{
	if (pair->design == TB_AGAINST_FLEET)
		return shift_from_fleet(pair, log_margin);
	/* A change that the base's own runs show among themselves is no change. */
	return shift_by_ranks(pair, log_margin + pair->base->between_runs);
}

/* An interval narrows with the root of the rounds, and must clear the nearer edge of the margin. */
double tb_rounds_to_settle(const struct tb_pair *pair, double log_margin, double level)
{
	const struct tb_shift *shift = &pair->shift;
	double rounds = (double)TB_MIN(pair->base->samples.count, pair->other->samples.count);
	double gap = fabs(shift->estimate) - log_margin;
	double half_width = (shift->interval.high - shift->interval.low) / 2;
	double fewest = TB_FEWEST_FOR_INTERVAL;
	/* "Same" needs only the 95% interval, but a change must pass the test at `level`. */
	if (gap > 0) {
		half_width *= sqrt(-2 * log(ROOT_TWO_PI * level)) / Z_95;
		fewest = -log2(level);
		if (pair->design != TB_SAME_ROUNDS)
			fewest /= UNPAIRED_BITS_PER_ROUND;
	}
	double needed = fmax(rounds * pow(half_width / gap, 2), fewest);
	return ceil(fmin(fmax(needed, rounds + 1), MOST_ROUNDS));
}
