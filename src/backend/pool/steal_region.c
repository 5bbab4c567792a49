/* Fork and join on the work-stealing pool: the caller and its helpers draw chunks from a counter.
 */
#include <sched.h>
#include <stdalign.h>

#include "backend/pool/steal.h"
#include "os/clock.h"
#include "os/os.h"
#include "os/thread.h"

enum {
	CALLER_SLEEPS = 1U << 30,
	SPINS_PER_LOOK = 16,
	YIELD_AFTER_NS = 4000,
	SLEEP_AFTER_NS = 200000
};

struct region {
	alignas(TB_CACHE_LINE) tb_chunk_fn *run;
	void *argument;
	unsigned chunks;
	atomic_uint next_chunk;
	atomic_uint helpers; /* that have not left yet; and the flag */
};

static void draw_chunks(struct region *region)
{
	tb_chunk_fn *run = region->run;
	void *argument = region->argument;
	unsigned chunks = region->chunks;
	for (unsigned chunk = 0; chunk + 1 < chunks &&
				 (chunk = atomic_fetch_add_explicit(
					  &region->next_chunk, 1, memory_order_relaxed)) < chunks;)
		run(argument, chunk);
}

static void help(void *argument)
{
	struct region *region = argument;
	draw_chunks(region);
	/* Release: publishes the chunks' writes to the acquire in all_have_left(). */
	if (atomic_fetch_sub_explicit(&region->helpers, 1, memory_order_release) ==
	    (CALLER_SLEEPS | 1))
		tb_os_wake_one(&region->helpers);
}

static bool all_have_left(struct region *region)
{
	return atomic_load_explicit(&region->helpers, memory_order_acquire) % CALLER_SLEEPS == 0;
}

static void await_helpers(struct region *region)
{
	int64_t since = 0;
	for (unsigned spins = 1; !all_have_left(region); spins++) {
		tb_cpu_relax();
		if (spins % SPINS_PER_LOOK)
			continue;
		int64_t now = tb_now_ns();
		since = since ? since : now;
		if (now - since > SLEEP_AFTER_NS) {
			unsigned state = atomic_fetch_or_explicit(&region->helpers, CALLER_SLEEPS,
								  memory_order_relaxed) |
					 CALLER_SLEEPS;
			if (state != CALLER_SLEEPS)
				tb_os_wait(&region->helpers, state);
		} else if (now - since > YIELD_AFTER_NS) {
			sched_yield();
		}
	}
}

void tb_steal_parallel_for(struct tb_pool *pool, unsigned chunks, tb_chunk_fn *run, void *argument)
{
	if (chunks == 0)
		return;
	unsigned helpers = TB_MIN(chunks - 1, pool->threads_started);
	struct region region = { .run = run,
				 .argument = argument,
				 .chunks = chunks,
				 .next_chunk = 1,
				 .helpers = helpers };
	if (helpers)
		tb_steal_submit_many(pool, (struct tb_task){ help, &region }, helpers);
	run(argument, 0);
	draw_chunks(&region);
	/* A helper that no worker has picked up by now has nothing left to do. */
	while (!all_have_left(&region) && tb_steal_take_back(pool))
		continue;
	await_helpers(&region);
}
