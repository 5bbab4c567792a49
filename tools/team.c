/*
 * Two threads that meet after each step, for ./dev measure steadiness to slow down on purpose.
 * Usage: team work|spinning|traffic. $EXTRA_PERCENT adds that much time of that kind.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "backend/stream/kernel.h"
#include "os/clock.h"

enum { THREADS = 2, STEPS = 100, SPINS_PER_STEP = 400000, WORDS = 4 << 20, WORDS_PER_LINE = 8 };

static const char *cause;
static long extra_percent;
static atomic_uint arrived;
static uint64_t memory[THREADS][WORDS];

static void work(size_t thread)
{
	static _Thread_local size_t word;
	if (strcmp(cause, "traffic") != 0) {
		tb_spin(SPINS_PER_STEP);
		return;
	}
	for (int line = 0; line < SPINS_PER_STEP / 4; line++)
		((volatile uint64_t *)memory[thread])[(word += WORDS_PER_LINE) % WORDS]++;
}

static void *take_steps(void *second)
{
	bool spins = strcmp(cause, "spinning") == 0;
	for (unsigned step = 1; step <= STEPS + (spins ? 0 : extra_percent); step++) {
		int64_t start = tb_now_ns();
		work(second != NULL);
		int64_t end =
			start + (tb_now_ns() - start) * (100 + (spins ? extra_percent : 0)) / 100;
		atomic_fetch_add(&arrived, 1);
		while (atomic_load(&arrived) < THREADS * step || tb_now_ns() < end)
			;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	const char *percent = getenv("EXTRA_PERCENT");
	pthread_t thread;
	cause = argc > 1 ? argv[1] : "work";
	extra_percent = percent ? strtol(percent, NULL, 10) : 0;
	if (pthread_create(&thread, NULL, take_steps, argv) != 0)
		return 3;
	take_steps(NULL);
	return pthread_join(thread, NULL);
}
