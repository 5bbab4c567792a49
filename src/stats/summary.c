#include "stats/summary.h"

#include <math.h>

#include "util/alloc.h"

/* What tb_two_peaks() calls clear. These are rules of thumb, not a statistical test. */
static const double LEAST_GAP_RATIO = 1.2; /* the upper cluster starts 20% above the lower's end */
static const double LEAST_CLUSTER_SHARE = 0.25; /* of the samples; fewer are just outliers */
enum { FEWEST_IN_CLUSTER = 3 };

int tb_compare_doubles(double a, double b)
{
	if (a < b)
		return -1;
	return a > b ? 1 : 0;
}

static int ascending(const void *a, const void *b)
{
	return tb_compare_doubles(*(const double *)a, *(const double *)b);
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
	size_t below = (size_t)position;
	size_t above = TB_MIN(below + 1, count - 1);
	double weight = position - (double)below;
	double value = (1 - weight) * sorted[below] + weight * sorted[above];
	free(sorted);
	return value;
}

double tb_median(const double *samples, size_t count)
{
	return tb_quantile(samples, count, 0.5);
}

double tb_trimmed_mean(const double *samples, size_t count)
{
	enum { FIFTH = 5 };
	double *sorted = tb_sorted_copy(samples, count);
	size_t cut = (count + FIFTH / 2) / FIFTH;
	double sum = 0;
	for (size_t i = cut; i < count - cut; i++)
		sum += sorted[i];
	free(sorted);
	return sum / (double)(count - 2 * cut);
}

double tb_robust_deviation(const double *samples, size_t count)
{
	double median = tb_median(samples, count);
	double *distances = tb_alloc(count, sizeof(*distances));
	for (size_t i = 0; i < count; i++)
		distances[i] = fabs(samples[i] - median);
	double deviation = TB_DEVIATIONS_PER_MAD * tb_median(distances, count);
	free(distances);
	return deviation;
}

double tb_winsorized_deviation(const double *samples, size_t count)
{
	enum { TENTH = 10 };
	double *sorted = tb_sorted_copy(samples, count);
	size_t cut = (count + TENTH / 2) / TENTH;
	double mean = 0, squares = 0;
	for (size_t i = 0; i < count; i++) {
		sorted[i] = sorted[TB_MIN(TB_MAX(i, cut), count - 1 - cut)];
		mean += sorted[i] / (double)count;
	}
	for (size_t i = 0; i < count; i++)
		squares += pow(sorted[i] - mean, 2);
	free(sorted);
	return count > 1 ? sqrt(squares / (double)(count - 1)) : 0;
}

/*
 * Each sample lies below the true median with a chance of one half, like a coin's toss. Returns
 * the largest k for which fewer than k heads in `count` tosses has at most the tail's chance.
 */
static size_t rank_of_lower_bound(size_t count)
{
	double log_chance = -(double)count * M_LN2; /* of exactly k heads */
	double at_most = exp(log_chance);
	size_t k = 0;
	while (at_most <= TB_INTERVAL_TAIL) {
		log_chance += log((double)(count - k) / (double)(k + 1));
		at_most += exp(log_chance);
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

/* Whether the gap below sorted[cut] is wide, and wider than the cluster on either side. */
static bool is_clear_gap(const double *sorted, size_t count, size_t cut)
{
	double gap = sorted[cut] / sorted[cut - 1];
	double lower_width = sorted[cut - 1] / sorted[0];
	double upper_width = sorted[count - 1] / sorted[cut];
	return gap > LEAST_GAP_RATIO && gap > lower_width && gap > upper_width;
}

struct tb_interval tb_two_peaks(const double *samples, size_t count)
{
	struct tb_interval peaks = { NAN, NAN };
	double *sorted = tb_sorted_copy(samples, count);
	size_t fewest = (size_t)fmax(ceil(LEAST_CLUSTER_SHARE * (double)count), FEWEST_IN_CLUSTER);
	for (size_t cut = fewest; cut + fewest <= count; cut++) {
		if (sorted[0] > 0 && is_clear_gap(sorted, count, cut)) {
			peaks.low = tb_median(sorted, cut);
			peaks.high = tb_median(sorted + cut, count - cut);
		}
	}
	free(sorted);
	return peaks;
}
