#include "judge/summaries.h"

#include <float.h>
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
	/* A coarse clock can give a spread of exactly zero. */
	double error =
		fmax(hypot(standard_error(pair->base), standard_error(pair->other)), DBL_EPSILON);
	double estimate = tb_median_shift(pair->base, pair->other);
	double half_width = error * tb_student_bound(TB_INTERVAL_TAIL, freedom);
	return (struct tb_shift){
		.estimate = estimate,
		.interval = { estimate - half_width, estimate + half_width },
		.p_above = tb_student_tail((estimate - log_margin) / error, freedom),
		.p_below = tb_student_tail((-estimate - log_margin) / error, freedom),
	};
}
