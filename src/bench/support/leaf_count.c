#include "bench/support/leaf_count.h"

#include "os/clock.h"

enum { POLL_NS = 20000 };

static void count_shared(void *argument)
{
	struct tb_leaf_count *count = argument;
	/* Read first: once the count is complete, the submitter goes on and changes it. */
	uint64_t signal_at = count->signal_at;
	/* Acquire and release: the last leaf passes all the others' reads on to the latch. */
	if (atomic_fetch_add_explicit(&count->shared.leaves, 1, memory_order_acq_rel) + 1 !=
	    signal_at)
		return;
	count->reached_ns = tb_now_ns();
	tb_latch_signal(&count->reached);
}

static void count_in_shard(void *argument)
{
	static _Thread_local struct tb_leaf_shard *own;
	struct tb_leaf_count *count = argument;
	if (!own)
		own = &count->shards[atomic_fetch_add(&count->shards_taken, 1)];
	uint64_t leaves = atomic_load_explicit(&own->leaves, memory_order_relaxed);
	atomic_store_explicit(&own->leaves, leaves + 1, memory_order_release);
}

void tb_leaf_count_shard(struct tb_leaf_count *count, unsigned threads)
{
	count->shards = tb_alloc_aligned(threads, sizeof(*count->shards));
}

tb_task_fn *tb_leaf_task(const struct tb_leaf_count *count)
{
	return count->shards ? count_in_shard : count_shared;
}

uint64_t tb_leaf_total(struct tb_leaf_count *count)
{
	uint64_t total = atomic_load_explicit(&count->shared.leaves, memory_order_acquire);
	for (unsigned i = atomic_load(&count->shards_taken); i-- > 0;)
		total += atomic_load_explicit(&count->shards[i].leaves, memory_order_acquire);
	return total;
}

void tb_leaf_poll(struct tb_leaf_count *count, uint64_t total)
{
	while (tb_leaf_total(count) < total)
		tb_sleep_ns(POLL_NS);
}

void tb_leaf_count_free(struct tb_leaf_count *count)
{
	free(count->shards);
}
