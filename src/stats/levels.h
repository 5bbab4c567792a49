/*
 * Reads a series in time order as a few flat levels, apart from some wild values. Steps and wild
 * values are then no part of its noise.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct tb_point {
	double value;
	bool is_wild;
	bool starts_level; /* a step lies before it */
};

/* A standard deviation, and how much data it rests on. */
struct tb_noise {
	double deviation;
	size_t freedom;
};

struct tb_trend {
	double slope; /* of a series, for each place in it */
	double t;     /* the slope in standard errors */
	struct tb_noise noise;
};

/*
 * Marks the wild points and the steps, and returns the noise that is left. A few points can agree
 * closely by chance, so the noise is never assumed to be below `least_deviation`.
 */
struct tb_noise tb_find_levels(struct tb_point *points, size_t count, double least_deviation);
/* The position after the end of the level that starts at `start`. */
size_t tb_level_end(const struct tb_point *points, size_t count, size_t start);
/* These two leave out wild points. A trend needs three others, and has no freedom otherwise. */
double tb_level_mean(const struct tb_point *points, size_t count);
struct tb_trend tb_fit_trend(const struct tb_point *points, size_t count);
/* Least squares, for y on x. It too needs three points. */
struct tb_trend tb_fit_line(const double *x, const double *y, size_t count);
