/* One queue under one mutex and condition variable, as in PyTorch's c10::ThreadPool. */
#include "backend/pool/pools.h"
#include "os/thread.h"
#include "util/alloc.h"

enum { FIRST_CAPACITY = 1024 };

struct fifo {
	struct tb_pool base;
	pthread_t *threads;
	pthread_mutex_t lock;
	pthread_cond_t has_work;
	struct tb_task *ring; /* `capacity` is a power of two */
	size_t capacity, head, tail;
	bool stopping;
};

static void work(void *argument)
{
	struct fifo *pool = argument;
	pthread_mutex_lock(&pool->lock);
	while (pool->head != pool->tail || !pool->stopping) {
		if (pool->head == pool->tail) {
			pthread_cond_wait(&pool->has_work, &pool->lock);
			continue;
		}
		struct tb_task task = pool->ring[pool->head++ & (pool->capacity - 1)];
		pthread_mutex_unlock(&pool->lock);
		task.run(task.argument);
		pthread_mutex_lock(&pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
}

static struct tb_pool *fifo_create(unsigned threads, enum tb_pool_use use, struct tb_error *err)
{
	(void)err;
	struct fifo *pool = tb_alloc(1, sizeof(*pool));
	struct tb_pool *base = &pool->base;
	base->ops = &tb_pool_fifo;
	base->threads_wanted = tb_pool_own_threads(threads, use);
	pool->capacity = FIRST_CAPACITY;
	pool->ring = tb_alloc(pool->capacity, sizeof(*pool->ring));
	pool->threads = tb_alloc(base->threads_wanted, sizeof(*pool->threads));
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->has_work, NULL);
	for (unsigned i = 0; i < base->threads_wanted; i++) {
		base->start_error = tb_thread_start(&pool->threads[i], "tb-fifo", i, work, pool);
		if (base->start_error)
			break;
		base->threads_started++;
	}
	return base;
}

static void grow(struct fifo *pool)
{
	struct tb_task *ring = tb_alloc(2 * pool->capacity, sizeof(*ring));
	for (size_t i = pool->head; i != pool->tail; i++)
		ring[i & (2 * pool->capacity - 1)] = pool->ring[i & (pool->capacity - 1)];
	free(pool->ring);
	pool->ring = ring;
	pool->capacity *= 2;
}

static void fifo_submit(struct tb_pool *base, tb_task_fn *run, void *argument)
{
	struct fifo *pool = (struct fifo *)base;
	if (base->threads_started == 0) {
		run(argument);
		return;
	}
	pthread_mutex_lock(&pool->lock);
	if (pool->tail - pool->head == pool->capacity)
		grow(pool);
	pool->ring[pool->tail++ & (pool->capacity - 1)] = (struct tb_task){ run, argument };
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_signal(&pool->has_work);
}

struct region {
	tb_chunk_fn *run;
	void *argument;
	atomic_uint next_chunk, unfinished;
	struct tb_latch done;
};

static void run_one_chunk(void *argument)
{
	struct region *region = argument;
	unsigned chunk = atomic_fetch_add_explicit(&region->next_chunk, 1, memory_order_relaxed);
	region->run(region->argument, chunk);
	/* Acquire and release: the last one hands every chunk's writes on, through the latch. */
	if (atomic_fetch_sub_explicit(&region->unfinished, 1, memory_order_acq_rel) == 1)
		tb_latch_signal(&region->done);
}

/* As ATen's native back end does it: a task per chunk, one of them on the caller, then sleep. */
static void fifo_parallel_for(struct tb_pool *base, unsigned chunks, tb_chunk_fn *run,
			      void *argument)
{
	struct region region = { .run = run, .argument = argument, .unfinished = chunks };
	if (chunks == 0)
		return;
	for (unsigned i = 1; i < chunks; i++)
		fifo_submit(base, run_one_chunk, &region);
	run_one_chunk(&region);
	tb_latch_wait(&region.done);
}

static void fifo_destroy(struct tb_pool *base)
{
	struct fifo *pool = (struct fifo *)base;
	pthread_mutex_lock(&pool->lock);
	pool->stopping = true;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_broadcast(&pool->has_work);
	for (unsigned i = 0; i < base->threads_started; i++)
		pthread_join(pool->threads[i], NULL);
	pthread_cond_destroy(&pool->has_work);
	pthread_mutex_destroy(&pool->lock);
	free(pool->ring);
	free(pool->threads);
	free(pool);
}

const struct tb_pool_ops tb_pool_fifo = {
	.create = fifo_create,
	.submit = fifo_submit,
	.parallel_for = fifo_parallel_for,
	.destroy = fifo_destroy,
};
