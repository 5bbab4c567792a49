/*
 * Drift is how much faster or slower the machine itself became between two runs. It is read from
 * the reference workloads that every run times, and from the CPU time that others took.
 */
#pragma once

#include "judge/pairs.h"

/* Sets the drift of each of `pairs`, which are those of the two reports' rows. */
void tb_allow_for_drift(struct tb_pairs *pairs, const struct tb_report *base,
			const struct tb_report *other, double log_margin);
