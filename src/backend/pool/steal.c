/*
 * The tuned pool: work stealing. A worker pushes onto its own deque. A thread outside the pool
 * pushes onto a lane, a deque that workers claim from in batches. Every queued task can be taken
 * by any worker, even while the one that queued it is blocked.
 */
#include <limits.h>
#include <sched.h>

#include "backend/pool/deque.h"
#include "backend/pool/idlers.h"
#include "backend/pool/pools.h"
#include "backend/pool/steal.h"
#include "os/clock.h"
#include "os/thread.h"
#include "util/random.h"

enum {
	OWNED_LANES = 8, /* the first submitters get a lane each; later ones share one more */
	LARGEST_BATCH = 256,
	BUSY_STREAK = 4096,	   /* tasks between a busy worker's looks at the lanes */
	LONGEST_SEARCH_NS = 60000, /* a few times the cost of sleeping and being woken */
	YIELD_AFTER_NS = 4000,
};

struct worker {
	struct tb_deque deque;
	struct steal *pool;
	pthread_t thread;
	uint64_t random;
	int64_t search_ns; /* how long to search before sleeping */
	unsigned next_lane;
};

struct steal {
	struct tb_pool base;
	struct worker *workers;
	atomic_bool stopping;
	atomic_uint lanes_in_use;
	_Atomic(const void *) lane_owners[OWNED_LANES];
	struct tb_idlers idlers;
	struct tb_deque lanes[OWNED_LANES + 1];
	pthread_mutex_t shared_lane_lock;
};

/* Its address also tells threads apart: two that are alive at once never share it. */
static _Thread_local struct worker *this_worker;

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
		if (tb_deque_has_tasks(&pool->workers[i].deque))
			return true;
	return false;
}

static bool claim_from_lanes(struct worker *self, struct tb_task *task)
{
	struct steal *pool = self->pool;
	unsigned lanes = lanes_in_use(pool);
	for (unsigned i = 0; i < lanes; i++) {
		self->next_lane = self->next_lane + 1 < lanes ? self->next_lane + 1 : 0;
		int64_t claimed = tb_deque_claim(&pool->lanes[self->next_lane], LARGEST_BATCH,
						 pool->base.threads_wanted, &self->deque, task);
		/* On their way here the tasks were in no queue, so a searcher may have missed them.
		 */
		if (claimed > 1)
			tb_idlers_after_push(&pool->idlers);
		if (claimed > 0)
			return true;
	}
	return false;
}

static bool steal_from_peers(struct worker *self, struct tb_task *task)
{
	unsigned count = self->pool->base.threads_wanted;
	unsigned victim = (unsigned)((tb_random(&self->random) >> 32) * count >> 32);
	for (unsigned i = 0; i < count; i++, victim = victim + 1 < count ? victim + 1 : 0) {
		struct tb_deque *deque = &self->pool->workers[victim].deque;
		if (tb_deque_has_tasks(deque) && tb_deque_steal(deque, task))
			return true;
	}
	return false;
}

static bool look_once(struct worker *self, struct tb_task *task)
{
	return claim_from_lanes(self, task) || steal_from_peers(self, task);
}

static bool keep_looking(struct worker *self, int64_t since, struct tb_task *task)
{
	for (int64_t spent = 0; spent < self->search_ns; spent = tb_now_ns() - since) {
		/* The thread that we are waiting for may be waiting for this CPU. */
		if (spent > YIELD_AFTER_NS)
			sched_yield();
		for (int i = 0; i < 8; i++) {
			tb_cpu_relax();
			if (look_once(self, task))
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

static void sleep_until_needed(struct worker *self, int64_t idle_since)
{
	struct steal *pool = self->pool;
	stop_searching(pool, true);
	/* Sequentially consistent, like the state: destroy sees this sleeper, or we see it stop. */
	if (atomic_load_explicit(&pool->stopping, memory_order_seq_cst))
		tb_idlers_wake_many(&pool->idlers, UINT_MAX);
	tb_idlers_sleep(&pool->idlers);
	/* Spin next time only if spinning would have caught this task. */
	bool soon = tb_now_ns() - idle_since < 2 * (int64_t)LONGEST_SEARCH_NS;
	self->search_ns = soon ? LONGEST_SEARCH_NS : self->search_ns / 4;
}

/* False when the pool is stopping and no task is left for this worker. */
static bool search(struct worker *self, struct tb_task *task)
{
	struct steal *pool = self->pool;
	bool found = false, stopping = false;
	tb_idlers_start_searching(&pool->idlers);
	while (!found && !stopping) {
		/* Acquire, and before looking: receives all that was submitted before destroy. */
		stopping = atomic_load_explicit(&pool->stopping, memory_order_acquire);
		found = look_once(self, task);
		if (found || stopping)
			break;
		int64_t idle_since = tb_now_ns();
		found = keep_looking(self, idle_since, task);
		if (!found)
			sleep_until_needed(self, idle_since);
	}
	stop_searching(pool, false);
	return found;
}

static void work(void *argument)
{
	struct worker *self = this_worker = argument;
	struct tb_idlers *idlers = &self->pool->idlers;
	struct tb_task task;
	for (unsigned streak = 1;; streak++) {
		bool found = false;
		if (streak % BUSY_STREAK == 0) {
			tb_idlers_calm_down(idlers);
			/* Tasks that keep spawning tasks must not starve the lanes. */
			found = claim_from_lanes(self, &task);
		}
		if (!found && !tb_deque_pop(&self->deque, idlers, &task) &&
		    !claim_from_lanes(self, &task)) {
			if (!search(self, &task))
				return;
			streak = 0;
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

/* The calling thread's own lane, or OWNED_LANES, the shared one, when all have owners. */
static unsigned find_lane(struct steal *pool)
{
	unsigned lane = 0;
	for (; lane < OWNED_LANES; lane++) {
		const void *owner =
			atomic_load_explicit(&pool->lane_owners[lane], memory_order_relaxed);
		if (owner == &this_worker)
			return lane;
		if (!owner && atomic_compare_exchange_strong_explicit(
				      &pool->lane_owners[lane], &owner, &this_worker,
				      memory_order_relaxed, memory_order_relaxed))
			break;
	}
	note_lane_in_use(pool, lane);
	return lane;
}

static void push_to_lane(struct steal *pool, struct tb_task task)
{
	unsigned lane = find_lane(pool);
	if (lane == OWNED_LANES)
		pthread_mutex_lock(&pool->shared_lane_lock);
	tb_deque_push(&pool->lanes[lane], task);
	if (lane == OWNED_LANES)
		pthread_mutex_unlock(&pool->shared_lane_lock);
}

/* Not inlined, so that a worker's own path saves no registers for it. */
__attribute__((noinline)) static void submit_from_outside(struct steal *pool, struct tb_task task)
{
	if (pool->base.threads_started == 0) {
		task.run(task.argument);
		return;
	}
	push_to_lane(pool, task);
	tb_idlers_after_push(&pool->idlers);
}

static struct worker *worker_of(const struct steal *pool)
{
	return this_worker && this_worker->pool == pool ? this_worker : NULL;
}

static void steal_submit(struct tb_pool *base, tb_task_fn *run, void *argument)
{
	struct steal *pool = (struct steal *)base;
	struct worker *self = worker_of(pool);
	if (!self) {
		submit_from_outside(pool, (struct tb_task){ run, argument });
		return;
	}
	tb_deque_push(&self->deque, (struct tb_task){ run, argument });
	tb_idlers_after_push(&pool->idlers);
}

void tb_steal_submit_many(struct tb_pool *base, struct tb_task task, unsigned count)
{
	struct steal *pool = (struct steal *)base;
	struct worker *self = worker_of(pool);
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
	struct worker *self = worker_of(pool);
	struct tb_deque *queue = self ? &self->deque : &pool->lanes[find_lane(pool)];
	struct tb_task task;
	if (!tb_deque_has_tasks(queue))
		return false;
	if (self ? tb_deque_pop(queue, &pool->idlers, &task) : tb_deque_steal(queue, &task))
		task.run(task.argument);
	return true;
}

static struct tb_pool *steal_create(unsigned threads, enum tb_pool_use use, struct tb_error *err)
{
	(void)err;
	struct steal *pool = tb_alloc_aligned(1, sizeof(*pool));
	struct tb_pool *base = &pool->base;
	base->ops = &tb_pool_steal;
	base->threads_wanted = tb_pool_workers(threads, use);
	pool->workers = tb_alloc_aligned(base->threads_wanted, sizeof(*pool->workers));
	tb_idlers_init(&pool->idlers);
	pthread_mutex_init(&pool->shared_lane_lock, NULL);
	for (unsigned i = 0; i < base->threads_wanted && !base->start_error; i++) {
		struct worker *worker = &pool->workers[i];
		worker->pool = pool;
		worker->random = i;
		base->start_error = tb_thread_start(&worker->thread, "tb-steal", i, work, worker);
		base->threads_started += !base->start_error;
	}
	return base;
}

static void steal_destroy(struct tb_pool *base)
{
	struct steal *pool = (struct steal *)base;
	atomic_store_explicit(&pool->stopping, true, memory_order_seq_cst);
	tb_idlers_wake_many(&pool->idlers, UINT_MAX);
	for (unsigned i = 0; i < base->threads_started; i++)
		pthread_join(pool->workers[i].thread, NULL);
	for (unsigned i = 0; i < base->threads_started; i++)
		tb_deque_free(&pool->workers[i].deque);
	for (unsigned i = 0; i <= OWNED_LANES; i++)
		tb_deque_free(&pool->lanes[i]);
	pthread_mutex_destroy(&pool->shared_lane_lock);
	free(pool->workers);
	free(pool);
}

const struct tb_pool_ops tb_pool_steal = {
	.create = steal_create,
	.submit = steal_submit,
	.parallel_for = tb_steal_parallel_for,
	.destroy = steal_destroy,
};
