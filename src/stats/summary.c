#include "stats/summary.h"

#include <math.h>

#include "util/alloc.h"

static int ascending(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;
	return (x > y) - (x < y);
}

double *tb_sorted_copy(const double *samples, size_t count)
{
	double *sorted = tb_alloc(count, sizeof(*sorted));
	if (count)
		memcpy(sorted, samples, count * sizeof(*sorted));
	qsort(sorted, count, sizeof(*sorted), ascending);
	return sorted;
}

double tb_quantile(const double *samples, size_t count, double fraction)
{
	if (count == 0)
		return NAN;
	double *sorted = tb_sorted_copy(samples, count);
	double position = fraction * (double)(count - 1);
	size_t below = (size_t)position, above = TB_MIN(below + 1, count - 1);
	double weight = position - (double)below;
	double value = (1 - weight) * sorted[below] + weight * sorted[above];
	free(sorted);
	return value;
}

double tb_median(const double *samples, size_t count)
{
	return tb_quantile(samples, count, 0.5);
}

double tb_robust_deviation(const double *samples, size_t count)
{
	double median = tb_median(samples, count);
	double *distances = tb_alloc(count, sizeof(*distances));
	for (size_t i = 0; i < count; i++)
		distances[i] = fabs(samples[i] - median);
	double deviation = 1.482602218505602 * tb_median(distances, count);
	free(distances);
	return deviation;
}

/* The largest k for which fewer than k heads in `count` tosses has a chance of at most 2.5%. */
static size_t rank_of_lower_bound(size_t count)
{
	double log_chance = -(double)count * M_LN2, total = 0;
	size_t k = 0;
	while ((total += exp(log_chance)) <= 0.025) {
		log_chance += log((double)(count - k) / (double)(k + 1));
		k++;
	}
	return k;
}

struct tb_interval tb_median_interval(const double *samples, size_t count)
{
	size_t rank = rank_of_lower_bound(count);
	if (rank == 0)
		return (struct tb_interval){ NAN, NAN };
	double *sorted = tb_sorted_copy(samples, count);
	struct tb_interval interval = { sorted[rank - 1], sorted[count - rank] };
	free(sorted);
	return interval;
}

/* Clear means a quarter of the samples on each side of a gap of 20% that is wider than either. */
struct tb_interval tb_two_peaks(const double *samples, size_t count)
{
	struct tb_interval peaks = { NAN, NAN };
	double *sorted = tb_sorted_copy(samples, count);
	size_t fewest = TB_MAX((count + 3) / 4, 3);
	for (size_t cut = fewest; cut + fewest <= count && sorted[0] > 0; cut++) {
		double gap = sorted[cut] / sorted[cut - 1];
		if (gap > 1.2 && gap > sorted[cut - 1] / sorted[0] &&
		    gap > sorted[count - 1] / sorted[cut])
			peaks = (struct tb_interval){ tb_median(sorted, cut),
						      tb_median(sorted + cut, count - cut) };
	}
	free(sorted);
	return peaks;
}
