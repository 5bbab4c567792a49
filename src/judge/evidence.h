/*
 * What the samples of a pair show: how far the cost moved, and how sure that is. The pair's design
 * chooses the test. No verdict is given here.
 */
#pragma once

#include "judge/pairs.h"

/* Of a pair whose rows are both ok and compare. Its p-values are for a move beyond `log_margin`. */
struct tb_shift tb_measure_shift(struct tb_pair *pair, double log_margin);
/* By its interval. */
double tb_standard_error(const struct tb_shift *shift);
/* The least shift that a test at `level` would call a slowdown nine times in ten; or NAN. */
double tb_detectable_shift(const struct tb_pair *pair, double log_margin, double level);
/* The log of the base's greatest sample over its least, leaving out those of zero. */
double tb_base_range(const struct tb_pair *pair);
/* About how many rounds would settle an unresolved pair that is tested at `level`. */
double tb_rounds_to_settle(const struct tb_pair *pair, double log_margin, double level);
