/*
 * A user's own axis reaches the program only through its placeholder. Without one, every value
 * runs the same command, and --by compares the program with itself.
 */
#pragma once

#include "run/plan.h"

/* Each such axis, with the placeholder that nearly names it, or a null. */
struct tb_dict tb_unused_axes(const struct tb_plan_request *request, const struct tb_plan *plan);
