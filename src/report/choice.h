/*
 * Which count of a curve to use. A larger count is chosen only for a gain that is both worth having
 * and beyond the noise.
 */
#pragma once

#include "report/gain.h"
#include "report/series.h"

struct tb_choice {
	const struct tb_row *row;
	/* A larger count that looked better, but not beyond the noise; or NULL. */
	const struct tb_row *rival;
	bool is_sure;	  /* it beats the count before it, and no larger one can be much better */
	bool cannot_tell; /* the rounds are too few for any gain to show */
};

/* A gain of no more than `margin`, a share, is not worth more threads. */
struct tb_choice tb_choose_by(const struct tb_series *curve, double margin);

static inline struct tb_choice tb_choose(const struct tb_series *curve)
{
	return tb_choose_by(curve, TB_USUAL_MARGIN);
}

/* A new string with the evidence, such as "1.93× the speed of 1". The curve is along `axis`. */
char *tb_choice_in_words(const struct tb_choice *choice, const struct tb_series *curve,
			 const char *axis);
