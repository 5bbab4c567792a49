/* The knobs that the user's axes give, and the case that a setting of all knobs stands for. */
#pragma once

#include "run/planner.h"
#include "tune/knob.h"

/* Fills the grid too. A knob's first value is today's. The caller frees both in any case. */
bool tb_users_knobs(struct tb_grid *grid, struct tb_knobs *knobs, struct tb_error *err);

/* `stage` may be NULL. The caller frees the case. */
struct tb_case tb_case_of(struct tb_grid *grid, const struct tb_knobs *knobs,
			  const struct tb_setting *setting, const char *stage);

/* Today's case, and one with each knob turned. The caller frees it. */
struct tb_plan tb_sample_plan(struct tb_grid *grid, const struct tb_knobs *knobs);
