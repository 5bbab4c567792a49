#include "judge/summaries.h"

#include <math.h>

#include "judge/normalise.h"
#include "stats/student.h"

/* A median of normal samples varies this many times as much as their mean: sqrt(pi / 2). */
static const double MEDIAN_ERROR_FACTOR = 1.2533;
/* A spread that was read from quartiles is as sure as a deviation from about half the rounds. */
static const double FREEDOM_PER_ROUND = 0.5;
enum { FEWEST_ROUNDS = 3 };

static bool is_summary(const struct tb_row *row)
{
	return tb_row_counter(row, TB_SUMMARY_ROUNDS) >= 1;
}

/* Of the log of the median. NAN if the row does not say enough. */
static double standard_error(const struct tb_row *row)
{
	double rounds = tb_row_rounds(row);
	double median = tb_row_median(row);
	if (rounds < FEWEST_ROUNDS || !(median > 0))
		return NAN;
	double deviation = is_summary(row)
				   ? tb_row_counter(row, TB_SUMMARY_DEVIATION)
				   : tb_robust_deviation(row->samples.items, row->samples.count);
	return MEDIAN_ERROR_FACTOR * deviation / median / sqrt(rounds);
}

bool tb_needs_summary_test(const struct tb_pair *pair)
{
	return (is_summary(pair->base) || is_summary(pair->other)) &&
	       isfinite(standard_error(pair->base) + standard_error(pair->other));
}

struct tb_shift tb_shift_of_summaries(const struct tb_pair *pair, double log_margin)
{
	double rounds = fmin(tb_row_rounds(pair->base), tb_row_rounds(pair->other));
	size_t freedom = (size_t)fmin(FREEDOM_PER_ROUND * (rounds - 1), TB_NORMAL_FREEDOM);
	double error = hypot(standard_error(pair->base), standard_error(pair->other));
	return tb_shift_by_t(
		(struct tb_mean){ tb_median_shift(pair->base, pair->other), error, freedom },
		log_margin);
}
