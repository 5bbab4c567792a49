/*
 * The ceiling lowers runtimes' default counts through a preloaded library, modules/ceiling.c.
 * Unlike a variable, it never raises a count, and a program can still divide it among its workers.
 */
#pragma once

#include "probe/machine.h"
#include "probe/runtimes/modules/ceiling.h"

/* The ceiling that `env` has for such a runtime, or NAN. */
double tb_ceiling_in(const struct tb_strings *env, enum tb_ceiling_way way);
/* Adds the variables that set it. Adds none where the library is missing or would stand down. */
void tb_add_ceiling(struct tb_dict *settings, const struct tb_machine *machine,
		    enum tb_ceiling_way way, unsigned count);
/* Adds those that lift the one that `env` has. */
void tb_lift_ceiling(struct tb_dict *settings, const struct tb_strings *env);
