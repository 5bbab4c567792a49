/*
 * What happened over time, in a fixed number of equal steps. The steps double in length whenever
 * the watch outgrows them.
 */
#pragma once

#include "account/ledger.h"

enum { TB_TIMELINE_STEPS = 120 };

/* A quantity, summed in each step. */
struct tb_strip {
	double steps[TB_TIMELINE_STEPS];
};

/* The CPU time of one busy thread. */
struct tb_lane {
	long pid, thread;
	char name[32];
	bool is_in_use; /* its thread is alive */
	double cpu_ns;
	struct tb_strip strip;
};

/* All zeros is an empty one. */
struct tb_timeline {
	int64_t step_ns;
	int64_t from_ns, to_ns; /* the stretch that is being added, since the start */
	struct tb_strip runnable, causes[TB_CAUSES];
	TB_VECTOR(struct tb_lane *) lanes;
};

/* Starts the next stretch, which ends at `age_ns`. */
void tb_timeline_advance(struct tb_timeline *timeline, int64_t age_ns);
/* Spreads the amount evenly over that stretch. */
void tb_timeline_add(const struct tb_timeline *timeline, struct tb_strip *strip, double amount);
size_t tb_timeline_steps(const struct tb_timeline *timeline);
/* The last step is shorter than the others. */
double tb_timeline_step_ns(const struct tb_timeline *timeline, size_t step);

/* The timeline owns it, and may reuse it once it is not in use. NULL if all are. */
struct tb_lane *tb_timeline_new_lane(struct tb_timeline *timeline);
void tb_timeline_free(struct tb_timeline *timeline);
