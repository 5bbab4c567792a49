/*
 * Two threads that meet after each step, for ./dev measure steadiness to slow down on purpose.
 * Usage: team work|spinning|traffic|memory. $EXTRA_PERCENT adds that much time of that kind to
 * arithmetic; with "memory", the program does nothing else.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "backend/stream/kernel.h"
#include "bench/support/big_memory.h"
#include "os/clock.h"

enum { THREADS = 2, STEPS = 100, SPINS_PER_STEP = 400000, WORDS = 4 << 20, WORDS_PER_LINE = 8 };
enum { LINES_PER_STEP = 100000, LINES_PER_CLOCK_READ = 256 };

static const char *cause;
static long extra_percent;
static atomic_uint arrived;
static uint64_t (*memory)[WORDS];

static bool is_cause(const char *name)
{
	return strcmp(cause, name) == 0;
}

static void write_lines(size_t thread, int lines)
{
	static _Thread_local size_t word;
	for (int line = 0; line < lines; line++)
		((volatile uint64_t *)memory[thread])[(word += WORDS_PER_LINE) % WORDS]++;
}

static void *take_steps(void *second)
{
	size_t thread = second != NULL;
	/* Page faults come first, so that the extra time is all traffic. */
	if (is_cause("traffic"))
		write_lines(thread, WORDS / WORDS_PER_LINE);
	long longer = is_cause("spinning") || is_cause("traffic") ? extra_percent : 0;
	for (unsigned step = 1; step <= STEPS + extra_percent - longer; step++) {
		int64_t start = tb_now_ns();
		if (is_cause("memory"))
			write_lines(thread, LINES_PER_STEP);
		else
			tb_spin(SPINS_PER_STEP);
		int64_t end = start + (tb_now_ns() - start) * (100 + longer) / 100;
		while (is_cause("traffic") && tb_now_ns() < end)
			write_lines(thread, LINES_PER_CLOCK_READ);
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
	/* With small pages, half of the time would go to faults, which no extra step adds to. */
	memory = tb_map_big(THREADS * sizeof(*memory), &(struct tb_error){ 0 });
	if (!memory || pthread_create(&thread, NULL, take_steps, argv) != 0)
		return 3;
	take_steps(NULL);
	return pthread_join(thread, NULL);
}
