/* A row can be worse because its GPU was throttled or shared, which says nothing of the code. */
#pragma once

#include "judge/pairs.h"

/* nvbench drops samples below this share of the clock. */
#define TB_THROTTLED_CLOCK_SHARE 0.75

/* Each is about most of its rounds. */
bool tb_gpu_was_shared(const struct tb_row *row);
bool tb_gpu_was_slowed(const struct tb_row *row); /* by heat or its power supply */
bool tb_gpu_was_capped_hard(const struct tb_row *row);

/* Takes back a verdict of slower or faster as far as the worse state of a GPU explains it. */
void tb_excuse_gpu(struct tb_pair *pair, double log_margin);
