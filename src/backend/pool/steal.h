/* Shared by the two files of the work-stealing pool. */
#pragma once

#include "backend/pool/pool.h"

/* Queues `count` copies of a task, and wakes as many workers. */
void tb_steal_submit_many(struct tb_pool *base, struct tb_task task, unsigned count);
/* Runs one task from the queue that the caller submits to. False if that is empty. */
bool tb_steal_take_back(struct tb_pool *pool);
void tb_steal_parallel_for(struct tb_pool *pool, unsigned chunks, tb_chunk_fn *run, void *argument);
