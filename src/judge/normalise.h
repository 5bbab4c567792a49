/*
 * The second step of judging: two rows are brought to one scale, or found to have none. Whatever
 * compares or pools the samples of different rows asks here first.
 */
#pragma once

#include "report/gain.h"

/* A stored row may do today's work under an older number. */
bool tb_same_version(const struct tb_row *base, const struct tb_row *row);
/* Whether they did the same version of the work, in units that convert. */
bool tb_rows_compare(const struct tb_row *base, const struct tb_row *row);
/* The log of the cost of the median of `row` over that of `base`. */
double tb_median_shift(const struct tb_row *base, const struct tb_row *row);
/* False if the rows ran different models, though their files have one name. */
bool tb_same_model(const struct tb_row *base, const struct tb_row *row);
