/*
 * Robust ridge regression within groups: y = level of its group + slopes . x + noise.
 *
 * Each group has a level of its own, so a true difference between groups never goes into the
 * slopes. Huber's weights keep an outlier from pulling them, and a normal prior holds a slope at
 * zero where its x hardly varies. For the groups y = 1, 3 and y = 11, 13, each at x = 0, 1, the
 * slope is 2.
 */
#pragma once

#include <stdbool.h>

#include "util/alloc.h"

enum { TB_PREDICTORS = 20, TB_FOLDS = 5 };

struct tb_datum {
	double y, x[TB_PREDICTORS];
	size_t group; /* from 0, and never less than that of the datum before */
};

TB_NAMED_VECTOR(tb_data, struct tb_datum);

struct tb_fit {
	int predictors;
	/* Whether it predicts data that it has not seen. If not, the slopes are zero. */
	bool predicts;
	double slopes[TB_FOLDS][TB_PREDICTORS]; /* each without every fifth datum */
	double precision[TB_PREDICTORS][TB_PREDICTORS];
};

/* On the first `predictors` of x. `prior` is the standard deviation of each slope before any data.
 */
struct tb_fit tb_fit_slopes(const struct tb_data *data, int predictors, const double *prior);
/* slopes . x, by a fit that has not seen the datum at `place`, so that it explains none of its
 * noise. */
double tb_fitted(const struct tb_fit *fit, size_t place, const double *x);
/* The standard error of slopes . x. It grows with the distance from what the data have shown. */
double tb_prediction_error(const struct tb_fit *fit, const double *x);
