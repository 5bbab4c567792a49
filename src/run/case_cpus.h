/* The CPUs of one case, by its `placement` and `numa` axes. */
#pragma once

#include "probe/machine.h"
#include "run/plan.h"

/*
 * Adds to a child process's context "cpu_order", for benchmarks that bind each thread, and "bind"
 * unless the system places the threads. If the case cannot be placed, *absent is the axis that
 * names what the machine lacks, or NULL where only the thread count is too high for it.
 */
bool tb_place_case(const struct tb_machine *machine, const struct tb_case *of, cJSON *context,
		   const char **absent, struct tb_error *err);
