/* What threads pay to synchronise, when all of them do it at once and do nothing else. */
#include <inttypes.h>
#include <sched.h>
#include <stdalign.h>

#include "bench/support/bound_threads.h"
#include "os/clock.h"
#include "os/thread.h"

enum {
	WARM_UP_NS = 1000000,
	OPERATIONS_PER_CLOCK_READ = 1024,
	BARRIERS_PER_CLOCK_READ = 32,
	/* From then on a waiting thread yields, in case the one it waits for needs its CPU. */
	SPINS_BEFORE_YIELD = 1000,
	WORDS_PER_LINE = TB_CACHE_LINE / sizeof(uint64_t),
};

enum op { BARRIER, MUTEX, ATOMIC, FALSE_SHARING, PADDED };
static const char *const op_names[] = { "barrier",	 "mutex",  "atomic",
					"false-sharing", "padded", NULL };

struct member {
	alignas(TB_CACHE_LINE) uint64_t operations; /* in all, with the warm-up's */
	uint64_t timed_operations;
	int64_t elapsed_ns;
};

struct sync {
	alignas(TB_CACHE_LINE) pthread_mutex_t mutex;
	uint64_t guarded_count;
	alignas(TB_CACHE_LINE) atomic_uint arrived;
	alignas(TB_CACHE_LINE) _Atomic uint64_t barriers_passed;
	/* The barrier at which time was up. The last thread to arrive decides that for all. */
	_Atomic uint64_t last_barrier;

	alignas(TB_CACHE_LINE) enum op op;
	unsigned threads;
	int64_t duration_ns;
	_Atomic uint64_t *words;
	struct member *members;
	struct tb_thread_set *thread_set;
};

/* Returns whether to go on. */
static bool pass_barrier(struct sync *sync, int64_t deadline)
{
	uint64_t number = atomic_load_explicit(&sync->barriers_passed, memory_order_relaxed) + 1;
	if (atomic_fetch_add_explicit(&sync->arrived, 1, memory_order_acq_rel) + 1 ==
	    sync->threads) {
		if (number % BARRIERS_PER_CLOCK_READ == 0 && tb_now_ns() >= deadline)
			atomic_store_explicit(&sync->last_barrier, number, memory_order_relaxed);
		atomic_store_explicit(&sync->arrived, 0, memory_order_relaxed);
		atomic_store_explicit(&sync->barriers_passed, number, memory_order_release);
	}
	for (unsigned spins = 0;
	     atomic_load_explicit(&sync->barriers_passed, memory_order_acquire) < number; spins++) {
		if (spins < SPINS_BEFORE_YIELD)
			tb_cpu_relax();
		else
			sched_yield();
	}
	return atomic_load_explicit(&sync->last_barrier, memory_order_relaxed) != number;
}

/* These return how many operations the calling thread did. */
static uint64_t pass_barriers(struct sync *sync, int64_t deadline)
{
	uint64_t barriers = 1;
	while (pass_barrier(sync, deadline))
		barriers++;
	return barriers;
}

static uint64_t count_under_mutex(struct sync *sync, int64_t deadline)
{
	uint64_t operations = 0;
	do {
		for (int i = 0; i < OPERATIONS_PER_CLOCK_READ; i++) {
			pthread_mutex_lock(&sync->mutex);
			sync->guarded_count++;
			pthread_mutex_unlock(&sync->mutex);
		}
		operations += OPERATIONS_PER_CLOCK_READ;
	} while (tb_now_ns() < deadline);
	return operations;
}

static uint64_t count_atomically(_Atomic uint64_t *word, int64_t deadline)
{
	uint64_t operations = 0;
	do {
		for (int i = 0; i < OPERATIONS_PER_CLOCK_READ; i++)
			atomic_fetch_add_explicit(word, 1, memory_order_relaxed);
		operations += OPERATIONS_PER_CLOCK_READ;
	} while (tb_now_ns() < deadline);
	return operations;
}

static _Atomic uint64_t *word_of(const struct sync *sync, size_t member)
{
	if (sync->op == FALSE_SHARING)
		return &sync->words[member];
	return &sync->words[sync->op == PADDED ? member * WORDS_PER_LINE : 0];
}

static bool work(void *context, unsigned member, struct tb_error *err)
{
	(void)err;
	struct sync *sync = context;
	struct member *own = &sync->members[member];
	/* A thread that started before the others would meet no contention. */
	pass_barrier(sync, INT64_MAX);
	int64_t start = tb_now_ns();
	int64_t deadline = start + sync->duration_ns;
	if (sync->op == BARRIER)
		own->timed_operations = pass_barriers(sync, deadline);
	else if (sync->op == MUTEX)
		own->timed_operations = count_under_mutex(sync, deadline);
	else
		own->timed_operations = count_atomically(word_of(sync, member), deadline);
	own->elapsed_ns = tb_now_ns() - start;
	own->operations += own->timed_operations;
	return true;
}

static bool sync_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct sync *sync = state;
	pthread_mutex_init(&sync->mutex, NULL);
	sync->op = (enum op)tb_index_of(op_names, tb_trial_text(trial, "op"));
	sync->threads = tb_trial_threads(trial);
	sync->words = tb_alloc_aligned(sync->threads, TB_CACHE_LINE);
	sync->members = tb_alloc_aligned(sync->threads, sizeof(*sync->members));
	sync->duration_ns = WARM_UP_NS;
	sync->thread_set = tb_bound_threads_start(trial, "tb-sync", err);
	return sync->thread_set && tb_thread_set_run(sync->thread_set, work, sync, err);
}

static bool sync_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct sync *sync = state;
	double elapsed_ns = 0;
	double operations = 0;
	sync->duration_ns = tb_trial_brief_ns(trial);
	if (!tb_thread_set_run(sync->thread_set, work, sync, err))
		return false;
	for (unsigned i = 0; i < sync->threads; i++) {
		elapsed_ns += (double)sync->members[i].elapsed_ns;
		operations += (double)sync->members[i].timed_operations;
	}
	trial->value = elapsed_ns / operations;
	return true;
}

/* What the shared state says that all threads did together. */
static uint64_t operations_counted(struct sync *sync)
{
	enum { STARTING_BARRIERS = 2 }; /* of the warm-up and of the timed part */
	if (sync->op == BARRIER)
		return (atomic_load(&sync->barriers_passed) - STARTING_BARRIERS) * sync->threads;
	uint64_t sum = sync->guarded_count;
	for (size_t i = 0; i < (size_t)sync->threads * WORDS_PER_LINE; i++)
		sum += atomic_load(&sync->words[i]);
	return sum;
}

static bool sync_verify(void *state, struct tb_trial *trial, struct tb_error *err)
{
	(void)trial;
	struct sync *sync = state;
	uint64_t done = 0;
	for (unsigned i = 0; i < sync->threads; i++)
		done += sync->members[i].operations;
	if (operations_counted(sync) != done)
		return tb_fail(err, "wrong count: %" PRIu64 " operations took effect, not %" PRIu64,
			       operations_counted(sync), done);
	return true;
}

static void sync_teardown(void *state)
{
	struct sync *sync = state;
	tb_thread_set_end(sync->thread_set);
	pthread_mutex_destroy(&sync->mutex);
	free(sync->members);
	free((void *)sync->words);
}

#define OPS "barrier,mutex,atomic,false-sharing,padded"

static const struct tb_axis axes[] = {
	{ .name = "op", .help = "what every thread does", .defaults = OPS, .words = OPS },
	{ 0 },
};

const struct tb_bench tb_bench_sync = {
	.name = "sync",
	.title = "{op} operations",
	.metric = "time per operation, as one thread sees it",
	.unit = "ns",
	.workload_version = 1,
	.axes = axes,
	.traits.has_no_best_count = true,
	.caller_only_waits = true,
	.state_size = sizeof(struct sync),
	.setup = sync_setup,
	.run = sync_run,
	.verify = sync_verify,
	.teardown = sync_teardown,
};
