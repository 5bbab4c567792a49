#include "os/thread.h"

#include <stdio.h>
#include <unistd.h>

#include "os/os.h"

struct start {
	void (*body)(void *);
	void *argument;
	char name[16]; /* the most that Linux keeps, with the NUL */
};

/* Frees the struct start that it is given. */
static void *begin(void *allocated)
{
	struct start start = *(struct start *)allocated;
	free(allocated);
	tb_os_name_thread(start.name);
	start.body(start.argument);
	return NULL;
}

int tb_thread_start(pthread_t *thread, const char *name, unsigned index, void (*body)(void *),
		    void *argument)
{
	struct start *start = tb_alloc(1, sizeof(*start));
	start->body = body;
	start->argument = argument;
	/* Ten letters, a dash and four digits fit. */
	snprintf(start->name, sizeof(start->name), "%.10s-%u", name, index % 10000);
	int code = pthread_create(thread, NULL, begin, start);
	if (code != 0)
		free(start);
	return code;
}

bool tb_fail_threads(struct tb_error *err, unsigned started, unsigned wanted, int code)
{
	tb_error_cause(err, "only %u of %u threads could be started: %s", started, wanted,
		       strerror(code));
	return tb_fail_fix(err, "ask for fewer, or raise pids.max, ulimit -u or ulimit -v");
}

enum { LATCH_CLEAR, LATCH_SLEEPING, LATCH_SIGNALLED };

void tb_latch_signal(struct tb_latch *latch)
{
	/* Release: publishes the signaller's writes to the acquire in tb_latch_wait(). */
	unsigned before =
		atomic_exchange_explicit(&latch->state, LATCH_SIGNALLED, memory_order_release);
	if (before == LATCH_SLEEPING)
		tb_os_wake_one(&latch->state);
}

void tb_latch_wait(struct tb_latch *latch)
{
	unsigned clear = LATCH_CLEAR;
	atomic_compare_exchange_strong_explicit(&latch->state, &clear, LATCH_SLEEPING,
						memory_order_relaxed, memory_order_relaxed);
	while (atomic_load_explicit(&latch->state, memory_order_acquire) != LATCH_SIGNALLED)
		tb_os_wait(&latch->state, LATCH_SLEEPING);
	atomic_store_explicit(&latch->state, LATCH_CLEAR, memory_order_relaxed);
}

unsigned tb_usable_cpus(void)
{
	hwloc_bitmap_t mask = tb_os_affinity(0);
	unsigned count = mask ? tb_cpuset_count(mask) : (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
	hwloc_bitmap_free(mask);
	return count;
}

bool tb_bind_to(unsigned cpu)
{
	hwloc_bitmap_t one = tb_cpuset_new();
	hwloc_bitmap_set(one, cpu);
	bool is_bound = tb_os_bind(one);
	hwloc_bitmap_free(one);
	return is_bound;
}
