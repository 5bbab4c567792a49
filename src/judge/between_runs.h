/*
 * Two runs of the same code differ by more than their samples show, since the samples of a run
 * share the machine's moods. So between runs, the run is the unit: a change must also lie outside
 * the prediction interval for one more run, t * deviation * sqrt(1 + 1 / baselines).
 */
#pragma once

#include "judge/pairs.h"

/* Without readings, runs of ten rounds differ by about this share of what their rounds do. */
#define TB_BETWEEN_PER_WITHIN 0.7

/* Weakens the shift of each tested pair of separate runs. `level` is that of one pair. */
void tb_allow_for_runs(struct tb_pairs *pairs, double level);
