/*
 * Student's t distribution, for the few judgements that rest on a standard deviation and not on
 * ranks: those between runs, between nodes, and from another tool's summary.
 */
#pragma once

#include <stddef.h>

/* With this many degrees of freedom or more, it is taken to be the normal distribution. */
enum { TB_NORMAL_FREEDOM = 200 };

/* The chance of a value above `t`. `freedom` is at least 1. */
double tb_student_tail(double t, size_t freedom);
/* The value that is exceeded with the chance `tail`, which is below one half. */
double tb_student_bound(double tail, size_t freedom);

struct tb_mean {
	double value;
	double margin; /* by which the true mean is higher, or lower, with the chance `tail` */
};

/* It takes two values or more. */
struct tb_mean tb_student_mean(const double *values, size_t count, double tail);
