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

/* Mann-Whitney: the shift from `base` to `other`. Both need at least one sample. */
struct tb_shift tb_shift_unpaired(const double *base, size_t base_count, const double *other,
				  size_t other_count, double margin);
/* Wilcoxon's signed ranks: the shift shown by differences within pairs. */
struct tb_shift tb_shift_paired(const double *differences, size_t count, double margin);
/* Holm's correction, in place: each p-value can then be held against the level for all together. */
void tb_holm_adjust(double *p_values, size_t count);
