/*
 * What one row's baselines say, oldest first: which of them are its base, and how much it varies
 * from run to run. A speed-up, a wild run and creep are not variation, and must not blind the gate.
 */
#pragma once

#include "judge/rules.h"
#include "stats/levels.h"
#include "util/alloc.h"

/* With fewer baselines, the variation between runs is not known. */
enum { TB_ENOUGH_BASELINES = 5 };

struct tb_history {
	TB_VECTOR(struct tb_point) runs; /* the logs of their costs */
	size_t accepted;		 /* no run before this one is in the base */

	/* tb_read_history() sets the rest. */
	size_t first, end; /* the base is the runs between them that are not wild */
	bool has_risen;	   /* the runs after the base are slower */
	struct tb_noise noise;
};

/* Starts a level there. The earlier runs then only show how much the row varies. */
void tb_accept_run(struct tb_history *history, size_t run);
/* Needs at least one run. Runs are assumed to differ by `least_deviation` or more. */
void tb_read_history(struct tb_history *history, double least_deviation,
		     const struct tb_rules *rules);
