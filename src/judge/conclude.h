/*
 * The one path from pairs to a report's "comparisons" and "gate". Each kind of comparison makes its
 * pairs, says what it knows of the circumstances, and ends here.
 */
#pragma once

#include "judge/gate.h"
#include "judge/pairs.h"

/* Judges the pairs, which stay the caller's, and adds the outcome to `into`. */
void tb_conclude(struct tb_report *into, struct tb_pairs *pairs,
		 struct tb_circumstances circumstances, const struct tb_rules *rules);
