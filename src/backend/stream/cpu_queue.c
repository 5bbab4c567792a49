#include "backend/stream/cpu_queue.h"

#include "os/clock.h"
#include "os/thread.h"

enum { FIRST_CAPACITY = 64 };

struct tb_cpu_queue {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t has_work, progressed;
	struct tb_cpu_job *ring; /* `capacity` is a power of two */
	uint64_t capacity, pushed, done;
	uint64_t awaited; /* the earliest mark that somebody sleeps on */
	bool stopping;
};

static void run_job(const struct tb_cpu_job *job)
{
	if (!job->stamp) {
		job->run(job);
		return;
	}
	/* The CPU time lies inside the wall time, so overlap can never exceed the cores. */
	int64_t start = tb_now_ns();
	int64_t cpu_start = tb_thread_cpu_ns();
	job->run(job);
	job->stamp->cpu = (uint64_t)(tb_thread_cpu_ns() - cpu_start);
	job->stamp->start = (uint64_t)start;
	job->stamp->end = (uint64_t)tb_now_ns();
}

static void serve(void *argument)
{
	struct tb_cpu_queue *queue = argument;
	pthread_mutex_lock(&queue->lock);
	while (queue->done != queue->pushed || !queue->stopping) {
		if (queue->done == queue->pushed) {
			pthread_cond_wait(&queue->has_work, &queue->lock);
			continue;
		}
		struct tb_cpu_job job = queue->ring[queue->done & (queue->capacity - 1)];
		pthread_mutex_unlock(&queue->lock);
		run_job(&job);
		pthread_mutex_lock(&queue->lock);
		queue->done++;
		if (queue->done >= queue->awaited) {
			queue->awaited = UINT64_MAX;
			pthread_cond_broadcast(&queue->progressed);
		}
	}
	pthread_mutex_unlock(&queue->lock);
}

static void free_queue(struct tb_cpu_queue *queue)
{
	pthread_cond_destroy(&queue->has_work);
	pthread_cond_destroy(&queue->progressed);
	pthread_mutex_destroy(&queue->lock);
	free(queue->ring);
	free(queue);
}

struct tb_cpu_queue *tb_cpu_queue_start(unsigned number, struct tb_error *err)
{
	struct tb_cpu_queue *queue = tb_alloc_aligned(1, sizeof(*queue));
	queue->capacity = FIRST_CAPACITY;
	queue->ring = tb_alloc(queue->capacity, sizeof(*queue->ring));
	queue->awaited = UINT64_MAX;
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->has_work, NULL);
	pthread_cond_init(&queue->progressed, NULL);
	int code = tb_thread_start(&queue->thread, "tb-stream", number, serve, queue);
	if (code == 0)
		return queue;
	tb_fail_threads(err, number, number + 1, code);
	free_queue(queue);
	return NULL;
}

static void grow(struct tb_cpu_queue *queue)
{
	struct tb_cpu_job *ring = tb_alloc(2 * queue->capacity, sizeof(*ring));
	for (uint64_t i = queue->done; i != queue->pushed; i++)
		ring[i & (2 * queue->capacity - 1)] = queue->ring[i & (queue->capacity - 1)];
	free(queue->ring);
	queue->ring = ring;
	queue->capacity *= 2;
}

void tb_cpu_queue_push(struct tb_cpu_queue *queue, const struct tb_cpu_job *job)
{
	pthread_mutex_lock(&queue->lock);
	bool was_empty = queue->pushed == queue->done;
	if (queue->pushed - queue->done == queue->capacity)
		grow(queue);
	queue->ring[queue->pushed++ & (queue->capacity - 1)] = *job;
	pthread_mutex_unlock(&queue->lock);
	if (was_empty)
		pthread_cond_signal(&queue->has_work);
}

struct tb_cpu_mark tb_cpu_queue_mark(struct tb_cpu_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	struct tb_cpu_mark mark = { queue, queue->pushed };
	pthread_mutex_unlock(&queue->lock);
	return mark;
}

void tb_cpu_queue_await(struct tb_cpu_mark mark)
{
	struct tb_cpu_queue *queue = mark.queue;
	pthread_mutex_lock(&queue->lock);
	while (queue->done < mark.jobs) {
		queue->awaited = TB_MIN(queue->awaited, mark.jobs);
		pthread_cond_wait(&queue->progressed, &queue->lock);
	}
	pthread_mutex_unlock(&queue->lock);
}

void tb_cpu_queue_end(struct tb_cpu_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->stopping = true;
	pthread_mutex_unlock(&queue->lock);
	pthread_cond_signal(&queue->has_work);
	pthread_join(queue->thread, NULL);
	free_queue(queue);
}
