/*
 * The tuned pool: work stealing. A pool thread pushes onto its own deque. A thread outside the
 * pool pushes onto a lane, a deque that the pool's threads claim from in batches. Any of them can
 * take any queued task, even while the thread that queued it is blocked.
 */
#include <limits.h>

#include "backend/pool/deque.h"
#include "backend/pool/idlers.h"
#include "backend/pool/pools.h"
#include "backend/pool/steal.h"
#include "os/clock.h"
#include "os/thread.h"
#include "util/random.h"

enum {
	OWNED_LANES = 8,	   /* the first submitters get a lane each */
	SHARED_LANE = OWNED_LANES, /* later ones share one more, under a lock */
	LARGEST_BATCH = 256,	   /* of tasks claimed from a lane at once */
	READY_FOR_BURST = 1 << 17, /* tasks that the first lane holds from the start, in 2 MiB */
	BUSY_STREAK = 4096,	   /* tasks between a busy thread's looks at the lanes */
	LONGEST_SEARCH_NS = 60000, /* a few times the cost of sleeping and being woken */
	SEARCH_CUT = 4, /* divides a thread's search time after a search that was in vain */
	LOOKS_PER_CLOCK_READ = 8,
	FEW_PEERS = 4,	   /* whose deques a quick look tries */
	FEW_SEARCHERS = 4, /* more would only fight over the tasks of one submitter */
};

struct pool_thread {
	struct tb_deque deque;
	struct steal *pool;
	pthread_t handle;
	uint64_t random;
	int64_t search_ns; /* how long to search before sleeping */
	unsigned next_lane;
	bool may_hold_batch; /* it has claimed a batch since its deque was last empty */
};

struct steal {
	struct tb_pool base;
	struct pool_thread *threads;
	unsigned most_searchers; /* that spin; each has one share of a lane */
	atomic_bool stopping;
	atomic_uint lanes_in_use;
	_Atomic(const void *) lane_owners[OWNED_LANES];
	struct tb_idlers idlers;
	struct tb_deque lanes[OWNED_LANES + 1];
	pthread_mutex_t shared_lane_lock;
};

/*
 * NULL outside a pool. The variable's address also identifies a lane's owner, since two threads
 * that are alive at once never share it.
 */
static _Thread_local struct pool_thread *this_thread;

static unsigned lanes_in_use(struct steal *pool)
{
	return atomic_load_explicit(&pool->lanes_in_use, memory_order_relaxed);
}

static bool any_task_queued(struct steal *pool)
{
	for (unsigned i = lanes_in_use(pool); i-- > 0;)
		if (tb_deque_has_tasks(&pool->lanes[i]))
			return true;
	for (unsigned i = 0; i < pool->base.threads_wanted; i++)
		if (tb_deque_has_tasks(&pool->threads[i].deque))
			return true;
	return false;
}

static unsigned next_in_circle(unsigned index, unsigned count)
{
	return index + 1 < count ? index + 1 : 0;
}

static bool claim_from_lanes(struct pool_thread *self, struct tb_task *task)
{
	struct steal *pool = self->pool;
	unsigned lanes = lanes_in_use(pool);
	for (unsigned i = 0; i < lanes; i++) {
		self->next_lane = next_in_circle(self->next_lane, lanes);
		int64_t claimed = tb_deque_claim(&pool->lanes[self->next_lane], LARGEST_BATCH,
						 pool->most_searchers, &self->deque, task);
		/* A searcher may have missed the tasks while they were between two queues. */
		if (claimed > 1) {
			tb_idlers_after_push(&pool->idlers);
			self->may_hold_batch = true;
		}
		if (claimed > 0)
			return true;
	}
	return false;
}

static bool steal_from_peers(struct pool_thread *self, unsigned peers, struct tb_task *task)
{
	unsigned count = self->pool->base.threads_wanted;
	/* Scales 32 random bits to 0..count-1 with no division. */
	unsigned victim = (unsigned)((tb_random(&self->random) >> 32) * count >> 32);
	for (unsigned i = 0; i < TB_MIN(peers, count); i++) {
		struct tb_deque *deque = &self->pool->threads[victim].deque;
		if (tb_deque_has_tasks(deque) && tb_deque_steal(deque, task))
			return true;
		victim = next_in_circle(victim, count);
	}
	return false;
}

static bool look_once(struct pool_thread *self, unsigned peers, struct tb_task *task)
{
	return claim_from_lanes(self, task) || steal_from_peers(self, peers, task);
}

static bool has_enough_searchers(struct steal *pool)
{
	return pool->base.threads_wanted > pool->most_searchers &&
	       tb_idlers_searching(&pool->idlers) > pool->most_searchers;
}

static bool keep_looking(struct pool_thread *self, int64_t since, struct tb_task *task)
{
	for (int64_t spent = 0; spent < self->search_ns; spent = tb_now_ns() - since) {
		if (has_enough_searchers(self->pool))
			return false;
		if (spent > TB_YIELD_AFTER_NS)
			tb_idlers_yield(&self->pool->idlers);
		for (int i = 0; i < LOOKS_PER_CLOCK_READ; i++) {
			tb_cpu_relax();
			if (look_once(self, FEW_PEERS, task))
				return true;
		}
	}
	return false;
}

static void stop_searching(struct steal *pool, bool to_sleep)
{
	if (tb_idlers_stop_searching(&pool->idlers, to_sleep) && any_task_queued(pool))
		tb_idlers_wake(&pool->idlers);
}

static void sleep_until_needed(struct pool_thread *self, int64_t idle_since)
{
	struct steal *pool = self->pool;
	stop_searching(pool, true);
	/* Sequentially consistent: ask_to_stop() sees this sleeper, or we see its flag. */
	if (atomic_load_explicit(&pool->stopping, memory_order_seq_cst))
		tb_idlers_wake_many(&pool->idlers, UINT_MAX);
	tb_idlers_sleep(&pool->idlers);
	/* Spin next time only if spinning would have caught this task. */
	if (tb_now_ns() - idle_since < 2 * (int64_t)LONGEST_SEARCH_NS)
		self->search_ns = LONGEST_SEARCH_NS;
	else
		self->search_ns /= SEARCH_CUT;
}

static bool look_or_sleep(struct pool_thread *self, struct tb_task *task)
{
	for (;;) {
		/* Acquire, and before looking: receives all that was submitted before destroy. */
		bool stopping = atomic_load_explicit(&self->pool->stopping, memory_order_acquire);
		if (look_once(self, stopping ? UINT_MAX : FEW_PEERS, task))
			return true;
		if (stopping)
			return false;
		int64_t idle_since = tb_now_ns();
		if (keep_looking(self, idle_since, task))
			return true;
		if (self->pool->base.threads_wanted > FEW_PEERS && look_once(self, UINT_MAX, task))
			return true;
		sleep_until_needed(self, idle_since);
	}
}

/* False when the pool is stopping and no task is left for this thread. */
static bool search(struct pool_thread *self, struct tb_task *task)
{
	tb_idlers_start_searching(&self->pool->idlers);
	bool found = look_or_sleep(self, task);
	stop_searching(self->pool, false);
	return found;
}

/*
 * Tasks that keep spawning tasks must not starve those from outside. These wait in a lane, or as
 * the rest of a batch at the old end of this thread's deque, which popping never reaches.
 */
static bool take_waiting_task(struct pool_thread *self, struct tb_task *task)
{
	if (claim_from_lanes(self, task))
		return true;
	return self->may_hold_batch && tb_deque_steal(&self->deque, task);
}

/* Runs up to `most` of its own tasks, and returns how many. The loop stays in registers. */
__attribute__((noinline)) static unsigned run_own_tasks(struct pool_thread *self, unsigned most)
{
	struct tb_idlers *idlers = &self->pool->idlers;
	struct tb_task task;
	unsigned ran = 0;
	for (; ran < most && tb_deque_pop(&self->deque, idlers, &task); ran++)
		task.run(task.argument);
	return ran;
}

static void work(void *argument)
{
	struct pool_thread *self = argument;
	this_thread = self;
	struct tb_task task;
	for (unsigned streak = 0;;) {
		streak += run_own_tasks(self, BUSY_STREAK - streak);
		if (streak == BUSY_STREAK) {
			streak = 0;
			tb_idlers_calm_down(&self->pool->idlers);
			if (!take_waiting_task(self, &task))
				continue;
		} else {
			self->may_hold_batch = false;
			if (claim_from_lanes(self, &task))
				streak++;
			else if (search(self, &task))
				streak = 0;
			else
				return;
		}
		task.run(task.argument);
	}
}

static void note_lane_in_use(struct steal *pool, unsigned lane)
{
	unsigned known = lanes_in_use(pool);
	while (known <= lane &&
	       !atomic_compare_exchange_weak_explicit(&pool->lanes_in_use, &known, lane + 1,
						      memory_order_seq_cst, memory_order_relaxed))
		continue;
}

/* The calling thread's own lane, or SHARED_LANE when all have owners. */
static unsigned find_lane(struct steal *pool)
{
	unsigned lane = 0;
	for (; lane < OWNED_LANES; lane++) {
		const void *owner =
			atomic_load_explicit(&pool->lane_owners[lane], memory_order_relaxed);
		if (owner == &this_thread)
			return lane;
		if (!owner && atomic_compare_exchange_strong_explicit(
				      &pool->lane_owners[lane], &owner, &this_thread,
				      memory_order_relaxed, memory_order_relaxed))
			break;
	}
	note_lane_in_use(pool, lane);
	return lane;
}

static void push_to_lane(struct steal *pool, struct tb_task task)
{
	unsigned lane = find_lane(pool);
	if (lane == SHARED_LANE)
		pthread_mutex_lock(&pool->shared_lane_lock);
	tb_deque_push(&pool->lanes[lane], task);
	if (lane == SHARED_LANE)
		pthread_mutex_unlock(&pool->shared_lane_lock);
}

/* The slow paths are not inlined, so that a pool thread's own saves no registers for them. */
__attribute__((noinline)) static void submit_from_outside(struct steal *pool, struct tb_task task)
{
	if (pool->base.threads_started == 0) {
		task.run(task.argument);
		return;
	}
	push_to_lane(pool, task);
	tb_idlers_after_push(&pool->idlers);
}

/* NULL if the caller is not one of this pool's threads. */
static struct pool_thread *caller_in(const struct steal *pool)
{
	return this_thread && this_thread->pool == pool ? this_thread : NULL;
}

__attribute__((noinline)) static void grow_and_submit(struct pool_thread *self, struct tb_task task)
{
	tb_deque_push(&self->deque, task);
	tb_idlers_after_push(&self->pool->idlers);
}

static void steal_submit(struct tb_pool *base, tb_task_fn *run, void *argument)
{
	struct steal *pool = (struct steal *)base;
	struct pool_thread *self = caller_in(pool);
	struct tb_task task = { run, argument };
	if (!self)
		submit_from_outside(pool, task);
	else if (tb_deque_try_push(&self->deque, task))
		tb_idlers_after_push(&pool->idlers);
	else
		grow_and_submit(self, task);
}

unsigned tb_steal_most_helpers(const struct tb_pool *base)
{
	return TB_MIN(base->threads_started, ((const struct steal *)base)->most_searchers);
}

void tb_steal_submit_many(struct tb_pool *base, struct tb_task task, unsigned count)
{
	struct steal *pool = (struct steal *)base;
	struct pool_thread *self = caller_in(pool);
	for (unsigned i = 0; i < count; i++) {
		if (self)
			tb_deque_push(&self->deque, task);
		else
			push_to_lane(pool, task);
	}
	tb_idlers_wake_many(&pool->idlers, count);
}

bool tb_steal_take_back(struct tb_pool *base)
{
	struct steal *pool = (struct steal *)base;
	struct pool_thread *self = caller_in(pool);
	struct tb_deque *queue = self ? &self->deque : &pool->lanes[find_lane(pool)];
	struct tb_task task;
	if (!tb_deque_has_tasks(queue))
		return false;
	/* Nobody may pop from a lane, not even its owner: see tb_deque_claim(). */
	bool taken;
	if (self)
		taken = tb_deque_pop(queue, &pool->idlers, &task);
	else
		taken = tb_deque_steal(queue, &task);
	if (taken)
		task.run(task.argument);
	return true;
}

/* A team's threads all spin, to be ready for its next region, as far as each has a CPU. */
static unsigned most_searchers(unsigned threads, enum tb_pool_use use)
{
	unsigned cpus = tb_usable_cpus();
	unsigned most = use == TB_POOL_TEAM ? cpus - 1 : TB_MIN(cpus, (unsigned)FEW_SEARCHERS);
	return TB_MAX(TB_MIN(most, threads), 1);
}

static struct tb_pool *steal_create(unsigned threads, enum tb_pool_use use, struct tb_error *err)
{
	(void)err;
	struct steal *pool = tb_alloc_aligned(1, sizeof(*pool));
	struct tb_pool *base = &pool->base;
	base->ops = &tb_pool_steal;
	base->threads_wanted = tb_pool_own_threads(threads, use);
	pool->most_searchers = most_searchers(base->threads_wanted, use);
	pool->threads = tb_alloc_aligned(base->threads_wanted, sizeof(*pool->threads));
	tb_idlers_init(&pool->idlers);
	if (use == TB_POOL_TASKS)
		tb_deque_prepare(&pool->lanes[0], READY_FOR_BURST);
	pthread_mutex_init(&pool->shared_lane_lock, NULL);
	for (unsigned i = 0; i < base->threads_wanted; i++) {
		struct pool_thread *thread = &pool->threads[i];
		thread->pool = pool;
		thread->random = i;
		base->start_error = tb_thread_start(&thread->handle, "tb-steal", i, work, thread);
		if (base->start_error)
			break;
		base->threads_started++;
	}
	return base;
}

/* Each thread ends when it finds no more tasks. */
static void ask_to_stop(struct steal *pool)
{
	atomic_store_explicit(&pool->stopping, true, memory_order_seq_cst);
	tb_idlers_wake_many(&pool->idlers, UINT_MAX);
}

static void steal_destroy(struct tb_pool *base)
{
	struct steal *pool = (struct steal *)base;
	ask_to_stop(pool);
	for (unsigned i = 0; i < base->threads_started; i++)
		pthread_join(pool->threads[i].handle, NULL);
	for (unsigned i = 0; i < base->threads_started; i++)
		tb_deque_free(&pool->threads[i].deque);
	for (unsigned i = 0; i < TB_COUNT(pool->lanes); i++)
		tb_deque_free(&pool->lanes[i]);
	pthread_mutex_destroy(&pool->shared_lane_lock);
	free(pool->threads);
	free(pool);
}

const struct tb_pool_ops tb_pool_steal = {
	.create = steal_create,
	.submit = steal_submit,
	.parallel_for = tb_steal_parallel_for,
	.destroy = steal_destroy,
};
