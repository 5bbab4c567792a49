/*
 * Student's t distribution, for the few judgements that rest on a standard deviation and not on
 * ranks: those between runs, between nodes, from another tool's summary, and on very few rounds.
 */
#pragma once

#include "stats/rank.h"

/* With this many degrees of freedom or more, it is taken to be the normal distribution. */
enum { TB_NORMAL_FREEDOM = 200 };

/* The chance of a value above `t`. `freedom` is at least 1. */
double tb_student_tail(double t, size_t freedom);
/* The value that is exceeded with the chance `tail`, which is below one half. */
double tb_student_bound(double tail, size_t freedom);

struct tb_mean {
	double value, standard_error;
	size_t freedom;
};

enum { TB_FEWEST_FOR_T_TEST = 3 };

/* It takes two values or more. The standard error is their standard deviation over sqrt(count). */
struct tb_mean tb_mean_of(const double *values, size_t count);
/*
 * The one-sample t test, with t = (mean - margin) / standard error. A mean of 0.20 with an error of
 * 0.05 from 5 values gives t = 4 for a margin of 0, so p = 0.008, and the interval 0.06 to 0.34.
 */
struct tb_shift tb_shift_by_t(struct tb_mean mean, double margin);
