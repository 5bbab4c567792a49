/* A row can be worse because its GPU was throttled or shared, which says nothing of the code. */
#pragma once

#include "judge/pairs.h"

/* nvbench drops samples below this share of the clock. A GPU at its power limit stays above. */
#define TB_THROTTLED_CLOCK_SHARE 0.75

/* Both are about most of its rounds. */
bool tb_gpu_was_shared(const struct tb_row *row);
bool tb_gpu_was_throttled(const struct tb_row *row);

/* Takes back a verdict of slower or faster that the state of either row's GPU can explain. */
void tb_excuse_gpu(struct tb_pair *pair, double log_margin);
