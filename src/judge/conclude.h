/*
 * The one path from pairs to a report's "comparisons" and "gate". Each kind of comparison makes its
 * pairs, says what it knows of the circumstances, and ends here.
 */
#pragma once

#include "judge/gate.h"
#include "judge/pairs.h"

/* Of a pair that has been judged. `by` is the axis that it lies along, or NULL. */
void tb_add_comparison(struct tb_comparisons *into, const struct tb_pair *pair, const char *by);
/* Judges the pairs, which stay the caller's, and adds the outcome to `into`. */
void tb_conclude(struct tb_report *into, struct tb_pairs *pairs,
		 struct tb_circumstances circumstances, const struct tb_rules *rules);
