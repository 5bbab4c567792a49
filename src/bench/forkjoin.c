/* The cost of a parallel region. Its `grain` steps of work are split among the threads. */
#include <math.h>
#include <stdalign.h>

#include "backend/stream/kernel.h"
#include "bench/support/bound_threads.h"
#include "bench/support/use_pool.h"
#include "os/clock.h"
#include "os/os.h"

enum {
	WARM_UP_NS = 2000000,
	/* The time of a step is the best of a few serial runs of about 0.1 ms. */
	SERIAL_STEPS = 100000,
	SERIAL_ATTEMPTS = 3,
	/* The clock is read once in about this many steps, which makes its cost negligible. */
	STEPS_PER_BATCH = 16384,
	EMPTY_REGION_STEPS = 256, /* roughly what a region costs besides its work */
	MOVE_APART_NS = 1000000,
};

struct chunk {
	alignas(TB_CACHE_LINE) uint32_t steps;
	uint32_t sum;
	uint64_t runs, runs_on_caller;
};

struct forkjoin {
	struct tb_pool *pool;
	struct tb_trial *trial;
	struct chunk *chunks;
	unsigned count;
	int64_t duration_ns, elapsed_ns;
	uint64_t regions, all_regions;
};

static _Thread_local bool is_caller;

static void run_chunk(void *chunks, unsigned index)
{
	struct chunk *chunk = (struct chunk *)chunks + index;
	chunk->sum += tb_spin(chunk->steps);
	chunk->runs++;
	if (is_caller)
		chunk->runs_on_caller++;
}

static void run_regions(void *argument, unsigned caller)
{
	(void)caller;
	struct forkjoin *state = argument;
	/* A long region is a batch of its own. */
	unsigned batch =
		1 + STEPS_PER_BATCH / (state->chunks->steps * state->count + EMPTY_REGION_STEPS);
	int64_t start = tb_now_ns();
	is_caller = true;
	state->regions = 0;
	do {
		for (unsigned i = 0; i < batch; i++)
			state->pool->ops->parallel_for(state->pool, state->count, run_chunk,
						       state->chunks);
		state->regions += batch;
		state->elapsed_ns = tb_now_ns() - start;
	} while (state->elapsed_ns < state->duration_ns);
	state->all_regions += state->regions;
}

/*
 * Moves the thread to a CPU of its own, then gives it its mask back. The sleep keeps one thread
 * from taking two chunks.
 */
static void move_apart(void *trial, unsigned chunk)
{
	hwloc_bitmap_t mask = tb_os_affinity(0);
	tb_sleep_ns(MOVE_APART_NS);
	if (mask) {
		tb_bind_to_nth(trial, chunk);
		tb_os_bind(mask);
	}
	hwloc_bitmap_free(mask);
}

/* A new team of spinning threads can start on one CPU, and stay there for longer than a run. */
static void warm_up(void *argument, unsigned caller)
{
	struct forkjoin *state = argument;
	state->pool->ops->parallel_for(state->pool, state->count, move_apart, state->trial);
	state->duration_ns = WARM_UP_NS;
	run_regions(state, caller);
}

static double time_one_step(void)
{
	double step_ns = INFINITY;
	for (int attempt = 0; attempt < SERIAL_ATTEMPTS; attempt++) {
		int64_t start = tb_now_ns();
		tb_spin(SERIAL_STEPS);
		step_ns = fmin(step_ns, (double)(tb_now_ns() - start) / SERIAL_STEPS);
	}
	return step_ns;
}

static bool forkjoin_setup(void *opaque, struct tb_trial *trial, struct tb_error *err)
{
	struct forkjoin *state = opaque;
	unsigned grain = (unsigned)tb_trial_count(trial, "grain");
	state->count = tb_trial_threads(trial);
	state->chunks = tb_alloc_aligned(state->count, sizeof(*state->chunks));
	for (unsigned i = 0; i < state->count; i++) {
		state->chunks[i].steps = grain / state->count;
		if (i < grain % state->count)
			state->chunks[i].steps++;
	}
	tb_trial_counter(trial, TB_SERIAL_NS, grain * time_one_step());
	if (!tb_use_pool(&state->pool, trial, TB_POOL_TEAM, err))
		return false;
	state->trial = trial;
	tb_pool_host(state->pool, warm_up, state);
	for (unsigned i = 0; i < state->count; i++)
		state->chunks[i].runs_on_caller = 0;
	return true;
}

static bool forkjoin_run(void *opaque, struct tb_trial *trial, struct tb_error *err)
{
	(void)err;
	struct forkjoin *state = opaque;
	double on_caller = 0;
	state->duration_ns = tb_trial_brief_ns(trial);
	tb_pool_host(state->pool, run_regions, state);
	trial->value = (double)state->elapsed_ns / (double)state->regions;
	for (unsigned i = 0; i < state->count; i++)
		on_caller += (double)state->chunks[i].runs_on_caller;
	/* A pool that lets the caller finish alone looks fast without having forked. */
	tb_trial_counter(trial, TB_CALLER_SHARE, on_caller / (double)state->regions / state->count);
	return true;
}

static bool forkjoin_verify(void *opaque, struct tb_trial *trial, struct tb_error *err)
{
	(void)trial;
	struct forkjoin *state = opaque;
	for (unsigned i = 0; i < state->count; i++) {
		const struct chunk *chunk = &state->chunks[i];
		if (chunk->runs != state->all_regions ||
		    chunk->sum != (uint32_t)(tb_spin(chunk->steps) * chunk->runs))
			return tb_fail(
				err,
				"wrong count: chunk %u did not run exactly once in each region", i);
	}
	return true;
}

static void forkjoin_teardown(void *opaque)
{
	struct forkjoin *state = opaque;
	tb_end_pool(&state->pool);
	free(state->chunks);
}

static void describe_grain(const struct tb_axis *axis, const struct tb_entry *value,
			   struct tb_traits *traits)
{
	(void)axis;
	traits->grain = value->number;
}

/* At least 2 µs for each thread, which is about what a large team's region costs. */
static unsigned grain_for(unsigned threads)
{
	enum { SMALLEST = 16 << 10, STEPS_PER_THREAD = 2 << 10, GROWTH = 8 };
	unsigned grain = SMALLEST;
	while (grain <= threads * STEPS_PER_THREAD)
		grain *= GROWTH;
	return grain;
}

static double forkjoin_seconds(const struct tb_request *request)
{
	return (2 * WARM_UP_NS + 2 * tb_dict_number(&request->axes, "grain")) / 1e9;
}

static const struct tb_axis axes[] = {
	{ .name = "grain",
	  .help = "steps of work in a region, about 1 ns each",
	  .defaults = "0,2Ki,16Ki," TB_FOR_THREADS,
	  .words = TB_FOR_THREADS,
	  .for_threads = grain_for,
	  .max = 1000000000,
	  .describe = describe_grain },
	TB_POOL_AXIS,
	{ 0 },
};

const struct tb_bench tb_bench_forkjoin = {
	.name = "forkjoin",
	.title = "regions of {grain} steps on {pool}",
	.metric = "time per parallel region",
	.unit = "ns",
	.workload_version = 2,
	.axes = axes,
	.traits.card = TB_CARD_REGION,
	.quick_cases = { "threads=auto", "grain=2048,16384" },
	.needs_every_count = true,
	.expected_seconds = forkjoin_seconds,
	.state_size = sizeof(struct forkjoin),
	.setup = forkjoin_setup,
	.run = forkjoin_run,
	.verify = forkjoin_verify,
	.teardown = forkjoin_teardown,
};
