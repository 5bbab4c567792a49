/*
 * Times work by the GPU's own clock, as nvbench does. The work is queued with no wait in between,
 * and as much of it as fills the time, so a slow GPU takes about as long as a fast one. Work that
 * ends as fast as it is launched is queued behind a kernel that holds the stream.
 */
#pragma once

#include "bench/support/use_gpu.h"

/* Queues `count` units of work on the timer's streams, and does not wait for them. */
typedef bool tb_submit_fn(void *context, uint64_t count, struct tb_error *err);

/* Set the first four members, and leave the others zero. */
struct tb_gpu_timer {
	struct tb_device *device;
	TB_VECTOR(void *) streams; /* the timer frees the list, but not the streams */
	tb_submit_fn *submit;
	void *context;

	void *start, *end, *link;
	double ns_each;	  /* what one unit took in the last measurement */
	double launch_ns; /* the least that the host has taken for one */
};

/* Does one unit, which loads the kernels, and then more for `ns`. */
bool tb_gpu_timer_warm_up(struct tb_gpu_timer *timer, double ns, struct tb_error *err);
/* Works for at least `ns`, and sets `ns_each` and the counters of the GPU's state under load. */
bool tb_gpu_timer_measure(struct tb_gpu_timer *timer, double ns, struct tb_trial *trial,
			  struct tb_error *err);
/* Accepts one that is all zeros. */
void tb_gpu_timer_free(struct tb_gpu_timer *timer);
