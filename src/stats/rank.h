/*
 * Rank tests of how far one set of samples lies above another. They use only the order of the
 * values, so they assume no distribution, and an outlier weighs no more than any other sample.
 */
#pragma once

#include "stats/summary.h"

struct tb_shift {
	double estimate;	     /* Hodges-Lehmann */
	struct tb_interval interval; /* 95%; NAN when there are too few samples for one */
	double p_above;		     /* one-sided p-value for "the shift exceeds +margin" */
	double p_below;		     /* and for "it is under -margin" */
	double least_p;		     /* the smallest p-value that this many samples can give */
};

/*
 * The Mann-Whitney test. Its estimate is the median of all other[j] - base[i]: for 1, 2 and 4, 7
 * that of 2, 3, 5 and 6, which is 4. Both need at least one sample.
 */
struct tb_shift tb_shift_unpaired(const double *base, size_t base_count, const double *other,
				  size_t other_count, double margin);
/*
 * Wilcoxon's signed-rank test. Its estimate is the median of all (d[i] + d[j]) / 2 with i <= j: for
 * the differences 1, 2, 9 that of 1, 1.5, 2, 5, 5.5 and 9, which is 3.5.
 */
struct tb_shift tb_shift_paired(const double *differences, size_t count, double margin);
/*
 * Holm's correction, in place: the kth smallest of n is multiplied by n - k + 1, and none falls
 * below an earlier one. So 0.01, 0.02, 0.03 become 0.03, 0.04, 0.04, each to be held against the
 * level.
 */
void tb_holm_adjust(double *p_values, size_t count);
