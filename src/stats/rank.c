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

/*
 * The exact distribution costs more the more pairs there are, so beyond EXACT_PAIRS (50 samples a
 * side) the normal approximation replaces it. But with under eight samples on one side, the usual
 * rule of thumb, the count is far from normal however many the other side has.
 */
enum { EXACT_PAIRS = 2500, FEWEST_FOR_NORMAL = 8 };

/* A uniform spread of ranks has the variance width^2 / 12, which both tests' variances inherit. */
static const double RANK_VARIANCE_DIVISOR = 12;
/* The continuity correction: on a smooth curve, a whole count covers half a unit on each side. */
static const double HALF_A_COUNT = 0.5;
/* Lets a chance that is exactly the tail's, such as 1/40, pass despite rounding. */
static const double ROUNDING_SLACK = 1e-12;

/* The values rows[i] + columns[j], for every j or, if triangular, for j >= i. Both ascend. */
struct pair_sums {
	const double *rows, *columns;
	size_t row_count, column_count;
	bool triangular;
};

/* How the count is distributed when there is no shift. It is symmetric on 0..pairs. */
struct null_distribution {
	uint64_t pairs;
	double variance;
	double *at_most; /* cumulative, and the caller's to free; NULL if approximated */
};

static uint64_t count_up_to(const struct pair_sums *sums, double limit)
{
	uint64_t count = 0;
	size_t end = sums->column_count;
	for (size_t i = 0; i < sums->row_count; i++) {
		while (end > 0 && sums->rows[i] + sums->columns[end - 1] > limit)
			end--;
		size_t start = sums->triangular ? i : 0;
		if (end > start)
			count += end - start;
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
		if (count_up_to(sums, middle) >= rank)
			high = middle;
		else
			low = middle;
	}
}

static double chance_of_at_most(const struct null_distribution *null, uint64_t count)
{
	if (null->at_most)
		return null->at_most[count];
	double z = ((double)count + HALF_A_COUNT - (double)null->pairs / 2) / sqrt(null->variance);
	return erfc(-z / M_SQRT2) / 2;
}

/* Turns the number of ways to get each count into the chance of at most that count. */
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
	size_t fewer = TB_MIN(a, b);
	size_t more = TB_MAX(a, b);
	size_t pairs = a * b;
	struct null_distribution null = {
		.pairs = pairs,
		.variance = (double)pairs * (double)(a + b + 1) / RANK_VARIANCE_DIVISOR,
	};
	if (pairs > EXACT_PAIRS && fewer >= FEWEST_FOR_NORMAL)
		return null;
	double *ways = tb_alloc(pairs + 1, sizeof(*ways));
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
	null.at_most = ways;
	return null;
}

static struct null_distribution wilcoxon_null(size_t count)
{
	size_t pairs = count * (count + 1) / 2;
	struct null_distribution null = {
		.pairs = pairs,
		.variance = (double)pairs * (double)(2 * count + 1) / RANK_VARIANCE_DIVISOR,
	};
	if (pairs > EXACT_PAIRS)
		return null;
	double *ways = tb_alloc(pairs + 1, sizeof(*ways));
	ways[0] = 1;
	for (size_t rank = 1; rank <= count; rank++)
		for (size_t k = pairs; k >= rank; k--)
			ways[k] += ways[k - rank];
	accumulate(ways, pairs);
	null.at_most = ways;
	return null;
}

/* The rank of the interval's lower end, or 0 if even the extremes cover less than 95%. */
static uint64_t interval_rank(const struct null_distribution *null)
{
	uint64_t low = 0;
	uint64_t high = null->pairs / 2 + 1;
	while (low < high) {
		uint64_t middle = (low + high) / 2;
		if (chance_of_at_most(null, middle) <= TB_INTERVAL_TAIL + ROUNDING_SLACK)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static double median_of(const struct pair_sums *sums, uint64_t pairs)
{
	return (value_at_rank(sums, (pairs + 1) / 2) + value_at_rank(sums, pairs / 2 + 1)) / 2;
}

static struct tb_shift shift_of(const struct pair_sums *sums, const struct null_distribution *null,
				double margin)
{
	uint64_t pairs = null->pairs;
	/* The values that speak against each claim. */
	uint64_t not_above = count_up_to(sums, margin);
	uint64_t not_below = pairs - count_up_to(sums, nextafter(-margin, -INFINITY));
	struct tb_shift shift = {
		.estimate = median_of(sums, pairs),
		.interval = { NAN, NAN },
		.p_above = chance_of_at_most(null, not_above),
		.p_below = chance_of_at_most(null, not_below),
		.least_p = chance_of_at_most(null, 0),
	};
	uint64_t rank = interval_rank(null);
	if (rank > 0) {
		shift.interval.low = value_at_rank(sums, rank);
		shift.interval.high = value_at_rank(sums, pairs + 1 - rank);
	}
	return shift;
}

/* A new array, which the caller frees. */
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
	double *negated_base = scaled_and_sorted(base, base_count, -1);
	double *sorted_other = tb_sorted_copy(other, other_count);
	struct pair_sums differences = { .rows = negated_base,
					 .row_count = base_count,
					 .columns = sorted_other,
					 .column_count = other_count };
	struct null_distribution null = mann_whitney_null(base_count, other_count);
	struct tb_shift shift = shift_of(&differences, &null, margin);
	free(null.at_most);
	free(sorted_other);
	free(negated_base);
	return shift;
}

struct tb_shift tb_shift_paired(const double *differences, size_t count, double margin)
{
	double *halves = scaled_and_sorted(differences, count, 0.5);
	struct pair_sums averages = { .rows = halves,
				      .row_count = count,
				      .columns = halves,
				      .column_count = count,
				      .triangular = true };
	struct null_distribution null = wilcoxon_null(count);
	struct tb_shift shift = shift_of(&averages, &null, margin);
	free(null.at_most);
	free(halves);
	return shift;
}

static int by_pointee(const void *a, const void *b)
{
	return tb_compare_doubles(**(double *const *)a, **(double *const *)b);
}

void tb_holm_adjust(double *p_values, size_t count)
{
	double **order = tb_alloc(count, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i] = &p_values[i];
	qsort(order, count, sizeof(*order), by_pointee);
	double so_far = 0;
	for (size_t i = 0; i < count; i++) {
		so_far = fmax(so_far, fmin(1, *order[i] * (double)(count - i)));
		*order[i] = so_far;
	}
	free(order);
}
