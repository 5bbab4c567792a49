/*
 * Real work for ./dev measure to time and watch. Usage: workload spin|memory|sort AMOUNT [BUILD],
 * or workload doze THREADS. If BUILD is $SLOW_BUILD, spin does $SLOW_PERCENT more.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/stream/kernel.h"
#include "util/random.h"

static int ascending(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Wakes several times a second, so that every sample finds that it has run. */
static void *doze(void *pause)
{
	while (usleep(*(useconds_t *)pause) == 0)
		tb_spin(1000);
	return NULL;
}

static int start_dozers(long threads)
{
	static useconds_t pause;
	pthread_t thread;
	pause = (useconds_t)(threads < 100 ? 20000 : 400000);
	while (--threads > 0)
		if (pthread_create(&thread, NULL, doze, &pause) != 0)
			return 3;
	return doze(&pause) != NULL;
}

int main(int argc, char **argv)
{
	static uint64_t numbers[1 << 20];
	const char *slow_build = getenv("SLOW_BUILD"), *percent = getenv("SLOW_PERCENT");
	long amount = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	uint64_t state = 1;
	if (amount < 1)
		return 2;
	if (strcmp(argv[1], "doze") == 0)
		return start_dozers(amount);
	if (strcmp(argv[1], "spin") == 0) {
		long extra = argc > 3 && slow_build && percent && strcmp(argv[3], slow_build) == 0
				     ? strtol(percent, NULL, 10)
				     : 0;
		tb_spin((uint32_t)(amount * 15000 * (100 + extra)));
		return 0;
	}
	size_t count = strcmp(argv[1], "sort") == 0 ? 8192 : sizeof(numbers) / sizeof(*numbers);
	for (long pass = 0; pass < amount; pass++) {
		for (size_t i = 0; i<count; i += count> 8192 ? 4 : 1)
			numbers[i] += tb_random(&state);
		if (count == 8192)
			qsort(numbers, count, sizeof(*numbers), ascending);
	}
	return numbers[0] == 0;
}
