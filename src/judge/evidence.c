#include "judge/evidence.h"

#include <math.h>

#include "judge/normalise.h"
#include "judge/summaries.h"
#include "stats/student.h"

/* The normal quantile that bounds a two-sided 95% interval. */
static const double Z_95 = 1.96;
/* And the one that a tenth of the values exceed. */
static const double Z_90 = 1.28;
/* The square root of 2 pi, rounded: a normal tail beyond z is about exp(-z * z / 2) / this. */
static const double ROOT_TWO_PI = 2.5;
/*
 * Each round halves the smallest p-value of a paired test. Without pairs it is 1 / C(2n, n), which
 * at the usual 6 to 10 rounds falls by about this many bits a round.
 */
static const double UNPAIRED_BITS_PER_ROUND = 1.6;
static const double MOST_ROUNDS = 1e6;
/* The log of 1e30. A shift beyond it comes from a sample of zero, and is no ratio. */
static const double LARGEST_SHIFT = 69;

static struct tb_shift shift_by_ranks(struct tb_pair *pair, double log_margin)
{
	bool is_paired = pair->design == TB_SAME_ROUNDS;
	struct tb_test test = { .is_adjusted = is_paired || pair->is_on_one_machine,
				.is_paired = is_paired,
				.beyond = log_margin,
				.scatter = &pair->scatter };
	return tb_shift_between(pair->base, pair->other, test);
}

/* Samples of zero keep their ranks, but a ratio to one means nothing. */
static struct tb_shift without_ratios_to_zero(const struct tb_pair *pair, struct tb_shift shift)
{
	if (fabs(shift.interval.low) > LARGEST_SHIFT || fabs(shift.interval.high) > LARGEST_SHIFT)
		shift.interval = (struct tb_interval){ NAN, NAN };
	if (fabs(shift.estimate) > LARGEST_SHIFT)
		shift.estimate = tb_median_shift(pair->base, pair->other);
	return shift;
}

static bool base_reaches(const struct tb_pair *pair, double figure)
{
	const struct tb_numbers *samples = &pair->base->samples;
	return tb_quantile(samples->items, samples->count, 0) <= figure &&
	       tb_quantile(samples->items, samples->count, 1) >= figure;
}

/*
 * Exactly one of the medians is zero. That needs no test, unless the base's own samples go there
 * too, as those of a count that flickers between 0 and 1 do.
 */
static struct tb_shift shift_at_zero(struct tb_pair *pair, double log_margin)
{
	double other = tb_row_median(pair->other) * tb_unit_factor(pair->base, pair->other);
	struct tb_shift shift = shift_by_ranks(pair, log_margin);
	/* A node that does in no time what takes the others some has not done it. */
	bool is_worse = tb_median_shift(pair->base, pair->other) > 0 ||
			(pair->design == TB_AGAINST_FLEET && other == 0);
	shift.estimate = is_worse ? INFINITY : -INFINITY;
	shift.interval = (struct tb_interval){ NAN, NAN };
	if (!base_reaches(pair, other)) {
		shift.p_above = is_worse ? 0 : 1;
		shift.p_below = is_worse ? 1 : 0;
		shift.least_p = 0;
	}
	return shift;
}

/* The log of how many times the fleet's cost one figure of the node is. */
static double excess_over_fleet(const struct tb_pair *pair, double figure)
{
	return tb_log_cost(pair->base, pair->other, figure) -
	       tb_log_cost(pair->base, pair->base, tb_row_median(pair->base));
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
		.estimate = tb_median_shift(pair->base, pair->other),
		.interval = { fmin(one_end, other_end), fmax(one_end, other_end) },
	};
	bool is_outlier = fabs(shift.estimate) > pair->base->origin.least_change;
	shift.p_above = is_outlier && shift.interval.low > log_margin ? 0 : 1;
	shift.p_below = is_outlier && shift.interval.high < -log_margin ? 0 : 1;
	return shift;
}

static double error_of_median(const struct tb_numbers *samples)
{
	return tb_robust_deviation(samples->items, samples->count) *
	       sqrt(TB_MEDIAN_VARIANCE_FACTOR / (double)samples->count);
}

/* An idle cause may rise from nothing, so its shift is what that change alone does to the step. */
static struct tb_shift shift_of_traces(const struct tb_pair *pair, double log_margin)
{
	const double least_left = 1e-3;
	double change = (tb_row_median(pair->other) - tb_row_median(pair->base)) / pair->step;
	double ratio = fmax(1 + change, least_left);
	double error = hypot(error_of_median(&pair->base->samples),
			     error_of_median(&pair->other->samples)) /
		       (pair->step * fmax(ratio, 1));
	return tb_shift_by_t(
		(struct tb_mean){ log(ratio), hypot(error, pair->noise), TB_NORMAL_FREEDOM },
		log_margin);
}

struct tb_shift tb_measure_shift(struct tb_pair *pair, double log_margin)
{
	if (pair->design == TB_TRACED)
		return shift_of_traces(pair, log_margin);
	if ((tb_row_median(pair->base) == 0) != (tb_row_median(pair->other) == 0))
		return shift_at_zero(pair, log_margin);
	if (pair->design == TB_AGAINST_FLEET)
		return without_ratios_to_zero(pair, shift_from_fleet(pair, log_margin));
	if (tb_needs_summary_test(pair))
		return tb_shift_of_summaries(pair, log_margin);
	return without_ratios_to_zero(pair, shift_by_ranks(pair, log_margin));
}

double tb_standard_error(const struct tb_shift *shift)
{
	return (shift->interval.high - shift->interval.low) / (2 * Z_95);
}

/* Nine times in ten, an estimate is no more than 1.28 standard errors below the truth. */
double tb_detectable_shift(const struct tb_pair *pair, double log_margin, double level)
{
	if (pair->shift.least_p > level || !isfinite(pair->shift.estimate + pair->standard_error))
		return NAN;
	double z = pair->design == TB_AGAINST_FLEET ? Z_95
						    : tb_student_bound(level, TB_NORMAL_FREEDOM);
	double least = fmax(pair->least_change, log_margin + z * fmax(pair->error_of_rounds, 0));
	return least + Z_90 * pair->standard_error;
}

double tb_base_range(const struct tb_pair *pair)
{
	const struct tb_numbers *samples = &pair->base->samples;
	double least = INFINITY;
	double most = 0;
	TB_EACH(sample, samples) {
		if (*sample > 0) {
			least = fmin(least, *sample);
			most = fmax(most, *sample);
		}
	}
	return most > 0 ? log(most / least) : 0;
}

/* An interval narrows with the root of the rounds, and must clear the nearer edge of the margin. */
double tb_rounds_to_settle(const struct tb_pair *pair, double log_margin, double level)
{
	const struct tb_shift *shift = &pair->shift;
	double rounds = fmin(tb_row_rounds(pair->base), tb_row_rounds(pair->other));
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
