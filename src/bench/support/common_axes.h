/* The axes that every benchmark has, and those that the user's program has besides. */
#pragma once

#include "bench/support/axis.h"
#include "probe/cpu/placement.h"

extern const struct tb_axis tb_threads_axis, tb_placement_axis, tb_workers_axis;

/* A program may also inherit its count, unless it takes it as an argument. */
struct tb_axis tb_program_threads_axis(bool as_argument, bool with_workers);
/* Sets *placement by a case's axes. False if the operating system places its threads. */
bool tb_placement_of(const struct tb_dict *axes, enum tb_placement *placement);
