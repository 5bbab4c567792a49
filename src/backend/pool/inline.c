/* No threads and no queue: the floor that the cost of the other pools is read against. */
#include "backend/pool/pools.h"
#include "util/alloc.h"

static struct tb_pool *inline_create(unsigned threads, enum tb_pool_use use, struct tb_error *err)
{
	(void)threads;
	(void)use;
	(void)err;
	struct tb_pool *pool = tb_alloc(1, sizeof(*pool));
	pool->ops = &tb_pool_inline;
	return pool;
}

static void inline_submit(struct tb_pool *pool, tb_task_fn *run, void *argument)
{
	(void)pool;
	run(argument);
}

static void inline_parallel_for(struct tb_pool *pool, unsigned chunks, tb_chunk_fn *run,
				void *argument)
{
	(void)pool;
	for (unsigned chunk = 0; chunk < chunks; chunk++)
		run(argument, chunk);
}

static void inline_destroy(struct tb_pool *pool)
{
	free(pool);
}

const struct tb_pool_ops tb_pool_inline = {
	.create = inline_create,
	.submit = inline_submit,
	.parallel_for = inline_parallel_for,
	.destroy = inline_destroy,
};
