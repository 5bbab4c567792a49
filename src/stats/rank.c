/*
 * Both tests count how many of a set of values lie beyond a threshold: the differences between
 * all pairs (Mann-Whitney), or the averages of all pairs (Wilcoxon). The estimate is that set's
 * median and the interval two of its order statistics. The set is never built, so long series
 * cost n log n. A value that ties with the threshold counts against the claim.
 */
#include "stats/rank.h"

#include <math.h>
#include <stdint.h>

#include "util/alloc.h"

/* Beyond this many pairs the normal approximation replaces the exact distribution. */
enum { EXACT_PAIRS = 2500 };

/* The values rows[i] + columns[j], for every j or, if triangular, for j >= i. Both ascend. */
struct pair_sums {
	double *rows, *columns;
	size_t row_count, column_count;
	bool triangular;
};

/* How the count is distributed when there is no shift. It is symmetric on 0..pairs. */
struct null_distribution {
	uint64_t pairs;
	double variance;
	double *at_most; /* cumulative; NULL where the normal approximation serves */
};

static uint64_t count_up_to(const struct pair_sums *sums, double limit)
{
	uint64_t count = 0;
	size_t end = sums->column_count;
	for (size_t i = 0; i < sums->row_count; i++) {
		while (end > 0 && sums->rows[i] + sums->columns[end - 1] > limit)
			end--;
		size_t start = sums->triangular ? i : 0;
		count += end > start ? end - start : 0;
	}
	return count;
}

/* The value of this rank, from 1, by bisection down to neighbouring doubles. */
static double value_at_rank(const struct pair_sums *sums, uint64_t rank)
{
	double low = sums->rows[0] + sums->columns[0];
	double high = sums->rows[sums->row_count - 1] + sums->columns[sums->column_count - 1];
	if (count_up_to(sums, low) >= rank)
		return low;
	/* Bisecting towards an answer of exactly zero would take a thousand steps. */
	if (count_up_to(sums, 0) >= rank && count_up_to(sums, nextafter(0, -1)) < rank)
		return 0;
	for (;;) {
		double middle = low + (high - low) / 2;
		if (!(middle > low && middle < high))
			return high;
		*(count_up_to(sums, middle) >= rank ? &high : &low) = middle;
	}
}

static double chance_of_at_most(const struct null_distribution *null, uint64_t count)
{
	if (null->at_most)
		return null->at_most[count];
	double z = ((double)count + 0.5 - (double)null->pairs / 2) / sqrt(null->variance);
	return erfc(-z / M_SQRT2) / 2;
}

static void accumulate(double *ways, size_t pairs)
{
	for (size_t k = 1; k <= pairs; k++)
		ways[k] += ways[k - 1];
	for (size_t k = 0; k <= pairs; k++)
		ways[k] /= ways[pairs];
}

/* The counts are the coefficients of a Gaussian binomial, built one factor at a time. */
static struct null_distribution mann_whitney_null(size_t a, size_t b)
{
	size_t fewer = TB_MIN(a, b), more = TB_MAX(a, b), pairs = a * b;
	struct null_distribution null = { pairs, (double)pairs * (double)(a + b + 1) / 12, NULL };
	/* With a few samples on one side the count is far from normal, however many the other has.
	 */
	if (pairs > EXACT_PAIRS && fewer >= 8)
		return null;
	double *ways = null.at_most = tb_alloc(pairs + 1, sizeof(*ways));
	ways[0] = 1;
	for (size_t i = 1; i <= fewer; i++) {
		for (size_t k = pairs / 2; k >= more + i; k--)
			ways[k] -= ways[k - more - i];
		for (size_t k = i; k <= pairs / 2; k++)
			ways[k] += ways[k - i];
	}
	/* Mirrored, because the subtractions would cancel badly in the upper half. */
	for (size_t k = 0; k <= pairs / 2; k++)
		ways[pairs - k] = ways[k];
	accumulate(ways, pairs);
	return null;
}

static struct null_distribution wilcoxon_null(size_t count)
{
	size_t pairs = count * (count + 1) / 2;
	struct null_distribution null = { pairs, (double)pairs * (double)(2 * count + 1) / 12,
					  NULL };
	if (pairs > EXACT_PAIRS)
		return null;
	double *ways = null.at_most = tb_alloc(pairs + 1, sizeof(*ways));
	ways[0] = 1;
	for (size_t rank = 1; rank <= count; rank++)
		for (size_t k = pairs; k >= rank; k--)
			ways[k] += ways[k - rank];
	accumulate(ways, pairs);
	return null;
}

/* The rank of the interval's lower end, or 0 if even the extremes cover less than 95%. */
static uint64_t interval_rank(const struct null_distribution *null)
{
	uint64_t low = 0, high = null->pairs / 2 + 1;
	while (low < high) {
		uint64_t middle = (low + high) / 2;
		if (chance_of_at_most(null, middle) <= 0.025 + 1e-12)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Frees the arrays of both arguments. */
static struct tb_shift shift_of(struct pair_sums sums, struct null_distribution null, double margin)
{
	uint64_t pairs = null.pairs, rank = interval_rank(&null);
	struct tb_shift shift = {
		.estimate = (value_at_rank(&sums, (pairs + 1) / 2) +
			     value_at_rank(&sums, pairs / 2 + 1)) /
			    2,
		.interval = { NAN, NAN },
		.p_above = chance_of_at_most(&null, count_up_to(&sums, margin)),
		.p_below = chance_of_at_most(
			&null, pairs - count_up_to(&sums, nextafter(-margin, -INFINITY))),
		.least_p = chance_of_at_most(&null, 0),
	};
	if (rank > 0)
		shift.interval = (struct tb_interval){ value_at_rank(&sums, rank),
						       value_at_rank(&sums, pairs + 1 - rank) };
	free(sums.rows);
	free(sums.columns);
	free(null.at_most);
	return shift;
}

static double *scaled_and_sorted(const double *samples, size_t count, double factor)
{
	double *scaled = tb_alloc(count, sizeof(*scaled));
	for (size_t i = 0; i < count; i++)
		scaled[i] = factor * samples[i];
	double *sorted = tb_sorted_copy(scaled, count);
	free(scaled);
	return sorted;
}

struct tb_shift tb_shift_unpaired(const double *base, size_t base_count, const double *other,
				  size_t other_count, double margin)
{
	struct pair_sums differences = { scaled_and_sorted(base, base_count, -1),
					 tb_sorted_copy(other, other_count), base_count,
					 other_count, false };
	return shift_of(differences, mann_whitney_null(base_count, other_count), margin);
}

struct tb_shift tb_shift_paired(const double *differences, size_t count, double margin)
{
	struct pair_sums averages = { scaled_and_sorted(differences, count, 0.5),
				      scaled_and_sorted(differences, count, 0.5), count, count,
				      true };
	return shift_of(averages, wilcoxon_null(count), margin);
}

static int by_pointee(const void *a, const void *b)
{
	double x = **(double *const *)a, y = **(double *const *)b;
	return (x > y) - (x < y);
}

void tb_holm_adjust(double *p_values, size_t count)
{
	double **order = tb_alloc(count, sizeof(*order)), so_far = 0;
	for (size_t i = 0; i < count; i++)
		order[i] = &p_values[i];
	qsort(order, count, sizeof(*order), by_pointee);
	for (size_t i = 0; i < count; i++) {
		so_far = fmax(so_far, fmin(1, *order[i] * (double)(count - i)));
		*order[i] = so_far;
	}
	free(order);
}
