/*
 * The third step of judging: every pair gets a verdict. The pairs are judged together, since the
 * chance of a false alarm is shared among them.
 */
#pragma once

#include "judge/pairs.h"
#include "judge/rules.h"

void tb_judge(struct tb_pairs *pairs, const struct tb_rules *rules);

/* The rest is for pairs that have been judged. */
bool tb_pair_was_tested(const struct tb_pair *pair);
/* Of the finite ratios of the report in that position; NAN if it has none. */
double tb_geometric_mean(const struct tb_pairs *pairs, size_t report);
/* False when there are too few rounds for even the clearest slowdown to be called one. */
bool tb_any_could_fail(const struct tb_pairs *pairs, double level);
