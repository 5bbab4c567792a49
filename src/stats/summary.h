/*
 * Summaries of one set of samples, which a few outliers do not move. None changes its input, and
 * each is NAN for no samples.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A 95% interval leaves out this much probability on each side. */
#define TB_INTERVAL_TAIL 0.025

/*
 * Half of a normal distribution lies within 0.6745 standard deviations of its median. This is the
 * reciprocal of that: 1 / norm.ppf(0.75) in SciPy.
 */
#define TB_DEVIATIONS_PER_MAD 1.482602218505602
/* A deviation from the MAD is as sure as an ordinary one from this share of the values. */
#define TB_EFFICIENCY_OF_MAD 0.37
/* The variance of a median, over that of a mean: pi / 2. */
#define TB_MEDIAN_VARIANCE_FACTOR 1.5707963267948966

/*
 * The fewest samples that have a 95% interval of the median. The widest interval, from the least
 * sample to the greatest, misses the median with a chance of 2 / 2^n: 6.3% for five, 3.1% for six.
 */
enum { TB_FEWEST_FOR_INTERVAL = 6 };

struct tb_interval {
	double low, high;
};

/* -1, 0 or 1, for qsort(). */
int tb_compare_doubles(double a, double b);
/* A new array in ascending order, which the caller frees. */
double *tb_sorted_copy(const double *samples, size_t count);
/* Interpolates linearly between neighbours, as NumPy does by default. */
double tb_quantile(const double *samples, size_t count, double fraction);
double tb_median(const double *samples, size_t count);
/* The mean without the lowest and the highest fifth. It is as robust, and less noisy. */
double tb_trimmed_mean(const double *samples, size_t count);
/* The median absolute deviation, scaled to estimate a normal standard deviation. */
double tb_robust_deviation(const double *samples, size_t count);
/*
 * The standard deviation once the lowest and the highest tenth are pulled in to the rest. One spike
 * in ten samples leaves it alone; a second speed that two of them show does not. 0 for one sample.
 */
double tb_winsorized_deviation(const double *samples, size_t count);
/* The medians of two clusters of positive samples, if there clearly are two; else NAN. */
struct tb_interval tb_two_peaks(const double *samples, size_t count);
/* The distribution-free 95% interval of the median. NAN below TB_FEWEST_FOR_INTERVAL samples. */
struct tb_interval tb_median_interval(const double *samples, size_t count);
