/* soak steal|fifo|streams TASKS: runs that many tasks, shared among 1, 2, 4 ... 256 threads. */
#include <inttypes.h>
#include <stdio.h>

#include "backend/pool/pools.h"
#include "backend/stream/stream_pool.h"
#include "bench/support/thread_set.h"
#include "os/thread.h"
#include "util/number.h"

enum {
	WIDTHS = 9, /* thread counts: the powers of two up to 256 */
	BATCH = 1 << 14,
	CHAINS = BATCH / 4,
	STREAM_BATCH = 2048,
	LOGICAL = 3, /* stream ids in each thread */
};

static struct tb_pool *pool;
static struct tb_device *device;
static struct tb_stream_pool *streams;
static unsigned char runs[BATCH];
static atomic_uint finished;
static struct tb_latch done;
static uint64_t batches;

/* The first quarter comes from outside, and each of those starts a chain of three more. */
static void task(void *run)
{
	unsigned char *own = run;
	++*own;
	if (own + CHAINS < runs + BATCH)
		tb_pool_submit(pool, task, own + CHAINS);
	else if (atomic_fetch_add(&finished, 1) + 1 == CHAINS)
		tb_latch_signal(&done);
}

/* Whether each task ran exactly once. */
static bool run_batch(void)
{
	memset(runs, 0, sizeof(runs));
	atomic_store(&finished, 0);
	for (size_t i = 0; i < CHAINS; i++)
		tb_pool_submit(pool, task, &runs[i]);
	tb_latch_wait(&done);
	return runs[0] == 1 && memcmp(runs, runs + 1, BATCH - 1) == 0;
}

static bool soak_pool(const char *name, unsigned threads, uint64_t tasks, struct tb_error *err)
{
	const struct tb_pool_ops *ops = tb_pool_find(name, err);
	if (!ops)
		return false;
	pool = ops->create(threads, TB_POOL_TASKS, err);
	if (!pool)
		return false;
	bool right = true;
	for (uint64_t sent = 0; right && sent < tasks; sent += BATCH)
		right = run_batch();
	pool->ops->destroy(pool);
	if (!right)
		return tb_fail(err, "a task was lost or ran twice");
	return true;
}

static bool feed_streams(void *unused, unsigned member, struct tb_error *err)
{
	(void)unused;
	for (uint64_t batch = 0; batch < batches; batch++) {
		struct tb_cell lane = { 0 };
		void *stream = tb_stream_select(streams, (unsigned)(batch % LOGICAL))->real;
		for (uint32_t i = 0; i < STREAM_BATCH; i++)
			device->ops->step(device, stream,
					  &(struct tb_step){ .lane = &lane,
							     .position = i,
							     .period = STREAM_BATCH,
							     .expected = tb_spin(0) },
					  err);
		device->ops->synchronize(device, stream, err);
		if (lane.finished != STREAM_BATCH || lane.faults)
			return tb_fail(err, "thread %u lost a kernel, or saw one out of turn",
				       member);
	}
	return true;
}

static bool soak_streams(unsigned threads, uint64_t tasks, struct tb_error *err)
{
	device = tb_cpu_device_open(NULL, 1, 1);
	streams = tb_stream_pool_create(device, &(struct tb_stream_pool_options){ .size = threads },
					err);
	batches = 1 + tasks / threads / STREAM_BATCH;
	struct tb_thread_set *thread_set = NULL;
	if (streams)
		thread_set = tb_thread_set_start(threads, "soak", err);
	bool right = thread_set && tb_thread_set_run(thread_set, feed_streams, NULL, err);
	tb_thread_set_end(thread_set);
	tb_stream_pool_destroy(streams);
	device->ops->close(device);
	return right;
}

static bool soak(const char *name, unsigned threads, uint64_t tasks, struct tb_error *err)
{
	if (tb_equal(name, "streams"))
		return soak_streams(threads, tasks, err);
	return soak_pool(name, threads, tasks, err);
}

int main(int argc, char **argv)
{
	struct tb_error err = { 0 };
	uint64_t tasks;
	if (argc != 3 || !tb_parse_whole(argv[2], &tasks))
		return TB_EXIT_USAGE;
	for (unsigned threads = 1; threads < 1U << WIDTHS; threads *= 2) {
		if (!soak(argv[1], threads, tasks / WIDTHS + 1, &err)) {
			printf("%s at %u threads: %s\n", argv[1], threads, err.cause);
			return TB_EXIT_FAILED;
		}
	}
	printf("%s: %" PRIu64 " tasks at 1 to 256 threads, none lost\n", argv[1], tasks);
	return TB_EXIT_OK;
}
