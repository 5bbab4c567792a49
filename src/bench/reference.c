/*
 * Short workloads that depend on no library. If their times differ between two runs, it is the
 * machine that changed.
 */
#include "bench/support/bench.h"
#include "bench/support/thread_set.h"
#include "os/clock.h"

/* Each workload takes a few milliseconds. */
enum {
	COMPUTE_ROUNDS = 2000000,
	SUMS = 8,
	MEMORY_WORDS = 4 << 20, /* 32 MiB */
	WORDS_PER_LINE = 8,	/* of 64 bytes */
	MEMORY_PASSES = 2,
	WAKE_UPS = 200,
};

struct reference {
	uint64_t *words;
	struct tb_thread_set *thread_set;
	uint64_t result, wanted;
};

/* Eight independent sums keep the core full, so a busy sibling or a lower clock shows. */
static void compute(struct reference *state)
{
	uint64_t sums[SUMS] = { 0 };
	for (uint64_t round = 0; round < COMPUTE_ROUNDS; round++) {
#pragma GCC unroll 8
		for (int i = 0; i < SUMS; i++) {
			sums[i] += round;
			__asm__ volatile("" : "+r"(sums[i]));
		}
	}
	for (int i = 0; i < SUMS; i++)
		state->result += sums[i];
	state->wanted = (uint64_t)SUMS * COMPUTE_ROUNDS * (COMPUTE_ROUNDS - 1) / 2;
}

static void read_memory(struct reference *state)
{
	uint64_t sum = 0;
	for (int pass = 0; pass < MEMORY_PASSES; pass++)
		for (size_t i = 0; i < MEMORY_WORDS; i += WORDS_PER_LINE)
			sum += ((const volatile uint64_t *)state->words)[i];
	state->result = sum;
	state->wanted = (uint64_t)MEMORY_PASSES * MEMORY_WORDS / WORDS_PER_LINE;
}

static bool answer(void *state, unsigned member, struct tb_error *err)
{
	(void)member;
	(void)err;
	((struct reference *)state)->result++;
	return true;
}

static void wake_up(struct reference *state, struct tb_error *err)
{
	for (int i = 0; i < WAKE_UPS; i++)
		tb_thread_set_run(state->thread_set, answer, state, err);
	state->wanted = WAKE_UPS;
}

static bool reference_setup(void *opaque, struct tb_trial *trial, struct tb_error *err)
{
	struct reference *state = opaque;
	if (tb_trial_is(trial, TB_REFERENCE_WORK, TB_MEMORY_REFERENCE)) {
		state->words = tb_alloc(MEMORY_WORDS, sizeof(*state->words));
		for (size_t i = 0; i < MEMORY_WORDS; i += WORDS_PER_LINE)
			state->words[i] = 1;
	}
	if (!tb_trial_is(trial, TB_REFERENCE_WORK, TB_WAKE_REFERENCE))
		return true;
	state->thread_set = tb_thread_set_start(1, "tb-wake", err);
	return state->thread_set != NULL;
}

static bool reference_run(void *opaque, struct tb_trial *trial, struct tb_error *err)
{
	struct reference *state = opaque;
	int64_t start = tb_now_ns();
	if (state->words)
		read_memory(state);
	else if (state->thread_set)
		wake_up(state, err);
	else
		compute(state);
	trial->value = (double)(tb_now_ns() - start);
	return true;
}

static bool reference_verify(void *opaque, struct tb_trial *trial, struct tb_error *err)
{
	(void)trial;
	const struct reference *state = opaque;
	if (state->result != state->wanted)
		return tb_fail(err, "wrong sum");
	return true;
}

static void reference_teardown(void *opaque)
{
	struct reference *state = opaque;
	tb_thread_set_end(state->thread_set);
	free(state->words);
}

#define WORKS TB_COMPUTE_REFERENCE "," TB_MEMORY_REFERENCE "," TB_WAKE_REFERENCE

static const struct tb_axis axes[] = {
	{ .name = TB_REFERENCE_WORK, .defaults = WORKS, .words = WORKS },
	{ .name = TB_THREADS, .defaults = "1", .neutral = "1", .min = 1, .max = 1 },
	{ 0 },
};

const struct tb_bench tb_bench_reference = {
	.name = "reference",
	.role = TB_TRACKS_DRIFT,
	.metric = "time",
	.unit = "ns",
	.workload_version = 1,
	.axes = axes,
	.state_size = sizeof(struct reference),
	.setup = reference_setup,
	.run = reference_run,
	.verify = reference_verify,
	.teardown = reference_teardown,
};
