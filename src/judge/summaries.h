/*
 * Some tools keep only a summary of a benchmark's rounds: their median, their spread and their
 * count. That has no ranks, so a pair with such a row gets a t test of the two medians.
 */
#pragma once

#include "judge/pairs.h"

/* Whether either row is a summary, and both have what the test needs. */
bool tb_needs_summary_test(const struct tb_pair *pair);
struct tb_shift tb_shift_of_summaries(const struct tb_pair *pair, double log_margin);
