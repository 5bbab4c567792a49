/*
 * A small threaded program whose cost is known. Usage: stages MILLISECONDS together|in-turn MIB.
 * Two threads each use that much CPU time, after the process has touched that much memory.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"

enum { ARGUMENTS = 4, PAGE = 4096, NS_PER_MS = 1000000 };

static int64_t work_ns;

static void *work(void *unused)
{
	while (tb_thread_cpu_ns() < work_ns)
		continue;
	return unused;
}

int main(int argc, char **argv)
{
	if (argc != ARGUMENTS)
		return 2;
	size_t bytes = (size_t)strtol(argv[3], NULL, 10) << 20;
	volatile char *memory = malloc(bytes);
	pthread_t thread;
	for (size_t at = 0; memory && at < bytes; at += PAGE)
		memory[at] = 1;
	free((void *)memory);
	work_ns = NS_PER_MS * strtol(argv[1], NULL, 10);
	if (strcmp(argv[2], "in-turn") == 0)
		work(NULL);
	if (pthread_create(&thread, NULL, work, NULL) != 0)
		return 3;
	work(NULL);
	return pthread_join(thread, NULL);
}
