/*
 * Counts the leaf tasks that have run, and lets submitters wait for a total. The count is one
 * shared word, as in PyTorch's benchmark, or a word for each thread.
 */
#pragma once

#include <stdalign.h>

#include "backend/pool/pool.h"
#include "os/thread.h"
#include "util/alloc.h"

struct tb_leaf_shard {
	alignas(TB_CACHE_LINE) _Atomic uint64_t leaves;
};

/* All zeros is a shared count of none. */
struct tb_leaf_count {
	struct tb_leaf_shard shared;
	alignas(TB_CACHE_LINE) uint64_t signal_at; /* the shared count that signals the latch */
	struct tb_latch reached;
	int64_t reached_ns; /* the latch publishes it */
	struct tb_leaf_shard *shards;
	atomic_uint shards_taken;
};

/* Gives each of up to `threads` threads a word of its own. Only once in a process. */
void tb_leaf_count_shard(struct tb_leaf_count *count, unsigned threads);
/* The task that counts one leaf. Its argument is the count. */
tb_task_fn *tb_leaf_task(const struct tb_leaf_count *count);
uint64_t tb_leaf_total(struct tb_leaf_count *count);
/* For shards or several submitters, where no one leaf can signal: looks, and sleeps between. */
void tb_leaf_poll(struct tb_leaf_count *count, uint64_t total);
void tb_leaf_count_free(struct tb_leaf_count *count);
