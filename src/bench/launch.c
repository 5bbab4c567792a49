/*
 * PyTorch's at::launch benchmark. A thread outside the pool submits roots and then sleeps. Each
 * root launches a child, which launches a grandchild, which increments one shared counter.
 * With shape=tree there is one root, which splits in two until there are about `iter` tasks.
 */
#include <inttypes.h>
#include <stdalign.h>

#include "bench/support/use_pool.h"
#include "os/clock.h"
#include "os/thread.h"

enum {
	MAX_DEPTH = 64,
	QUEUED_TASK_BYTES = 128, /* a generous guess at what a pool needs for a waiting task */
	MOST_ROOTS = 1000000000,
};

/* The argument of a task. Read-only while tasks run. */
struct level {
	struct tb_pool *pool;
	tb_task_fn *next_task;
	void *next_argument;
};

struct goal {
	alignas(TB_CACHE_LINE) _Atomic uint64_t leaves;
	alignas(TB_CACHE_LINE) uint64_t wanted;
	struct tb_latch reached;
};

struct launch {
	struct goal goal;
	alignas(TB_CACHE_LINE) struct level levels[MAX_DEPTH]; /* the submitter's is the first */
	struct tb_pool *pool;
	uint64_t leaves, repeats, depth;
	bool is_tree;
	int64_t elapsed_ns;
};

static void leaf(void *argument)
{
	struct goal *goal = argument;
	/* Read first: once the count is complete, the submitter goes on and changes it. */
	uint64_t wanted = goal->wanted;
	/* Acquire and release: the last leaf passes all the others' reads on to the latch. */
	if (atomic_fetch_add_explicit(&goal->leaves, 1, memory_order_acq_rel) + 1 == wanted)
		tb_latch_signal(&goal->reached);
}

static void link_of_chain(void *argument)
{
	const struct level *level = argument;
	tb_pool_submit(level->pool, level->next_task, level->next_argument);
}

/* Global, because a node's one argument is taken by its count of leaves. */
static struct launch *tree_launch;

static void *as_argument(uintptr_t leaves)
{
	return (void *)leaves; /* NOLINT(performance-no-int-to-ptr) */
}

static void node_of_tree(void *argument)
{
	uintptr_t leaves = (uintptr_t)argument;
	if (leaves == 1) {
		leaf(&tree_launch->goal);
		return;
	}
	tb_pool_submit(tree_launch->pool, node_of_tree, as_argument(leaves / 2));
	tb_pool_submit(tree_launch->pool, node_of_tree, as_argument(leaves - leaves / 2));
}

static void submit_and_wait(void *argument)
{
	struct launch *launch = argument;
	struct level first = launch->levels[0];
	uint64_t roots = launch->leaves;
	if (launch->is_tree) {
		first = (struct level){ launch->pool, node_of_tree, as_argument(launch->leaves) };
		roots = 1;
	}
	int64_t start = tb_now_ns();
	for (uint64_t repeat = 0; repeat < launch->repeats; repeat++) {
		launch->goal.wanted += launch->leaves;
		for (uint64_t root = 0; root < roots; root++)
			tb_pool_submit(first.pool, first.next_task, first.next_argument);
		tb_latch_wait(&launch->goal.reached);
	}
	launch->elapsed_ns = tb_now_ns() - start;
}

static void launch_roots(struct launch *launch, uint64_t iter, uint64_t repeats)
{
	launch->leaves = launch->is_tree ? (iter + 1) / 2 : iter;
	launch->repeats = iter ? repeats : 0;
	tb_pool_host(launch->pool, submit_and_wait, launch);
}

static bool launch_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct launch *launch = state;
	uint64_t warm_up = tb_trial_count(trial, "warmup-iter");
	uint64_t roots = tb_trial_count(trial, "iter");
	if (!tb_trial_fits_memory(trial, (double)TB_MAX(roots, warm_up) * QUEUED_TASK_BYTES, err) ||
	    !tb_use_pool(&launch->pool, trial, TB_POOL_TASKS, err))
		return false;
	tree_launch = launch;
	launch->is_tree = tb_trial_is(trial, "shape", "tree");
	launch->depth = launch->is_tree ? 1 : tb_trial_count(trial, "depth");
	for (uint64_t i = 0; i + 1 < launch->depth; i++)
		launch->levels[i] =
			(struct level){ launch->pool, link_of_chain, &launch->levels[i + 1] };
	launch->levels[launch->depth - 1] = (struct level){ launch->pool, leaf, &launch->goal };
	launch_roots(launch, warm_up, 1);
	return true;
}

static uint64_t tasks_per_repeat(const struct launch *launch)
{
	if (launch->is_tree)
		return 2 * launch->leaves - 1;
	return launch->leaves * launch->depth;
}

static bool launch_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	(void)err;
	struct launch *launch = state;
	uint64_t (*inline_tasks)(struct tb_pool *) = launch->pool->ops->inline_tasks;
	uint64_t inline_before = inline_tasks ? inline_tasks(launch->pool) : 0;
	launch_roots(launch, tb_trial_count(trial, "iter"),
		     tb_trial_count(trial, "benchmark-iter"));
	double tasks = (double)tasks_per_repeat(launch) * (double)launch->repeats;
	trial->value = (double)launch->elapsed_ns / tasks;
	tb_trial_counter(trial, TB_TASKS, tasks);
	if (inline_tasks)
		tb_trial_counter(trial, TB_INLINE_SHARE,
				 (double)(inline_tasks(launch->pool) - inline_before) / tasks);
	return true;
}

/* A lost task shows as a timeout. One that ran twice shows here, once the pool has drained. */
static bool launch_verify(void *state, struct tb_trial *trial, struct tb_error *err)
{
	(void)trial;
	struct launch *launch = state;
	tb_end_pool(&launch->pool);
	uint64_t leaves = atomic_load_explicit(&launch->goal.leaves, memory_order_relaxed);
	if (leaves != launch->goal.wanted)
		return tb_fail(err, "wrong count: %" PRIu64 " leaf tasks ran, not %" PRIu64, leaves,
			       launch->goal.wanted);
	return true;
}

static void launch_teardown(void *state)
{
	tb_end_pool(&((struct launch *)state)->pool);
}

/* Only the chain, which is what PyTorch's benchmark measures, ranks the runtimes. */
static void describe_shape(const struct tb_axis *axis, const struct tb_entry *value,
			   struct tb_traits *traits)
{
	(void)axis;
	if (tb_equal(value->text, "tree"))
		traits->ranks_runtimes = false;
}

static const struct tb_axis axes[] = {
	{ .name = "shape",
	  .help = "how tasks launch tasks",
	  .defaults = "chain,tree",
	  .neutral = "chain",
	  .words = "chain,tree",
	  .describe = describe_shape },
	TB_POOL_AXIS,
	{ .name = "depth",
	  .help = "tasks in each chain",
	  .neutral = "3",
	  .min = 1,
	  .max = MAX_DEPTH,
	  .only_when = "shape=chain" },
	{ .name = "iter",
	  .help = "chains, or tasks of the tree, in each repeat",
	  .neutral = "100000",
	  .min = 1,
	  .max = MOST_ROOTS },
	{ .name = "warmup-iter",
	  .help = "like iter, for the untimed warm-up",
	  .neutral = "10",
	  .max = MOST_ROOTS },
	{ .name = "benchmark-iter",
	  .help = "timed repeats",
	  .neutral = "3",
	  .min = 1,
	  .max = 1000000 },
	{ 0 },
};

const struct tb_bench tb_bench_launch = {
	.name = "launch",
	.metric = "time per task",
	.unit = "ns",
	.workload_version = 1,
	.axes = axes,
	.traits = { .has_empty_tasks = true, .ranks_runtimes = true },
	.state_size = sizeof(struct launch),
	.setup = launch_setup,
	.run = launch_run,
	.verify = launch_verify,
	.teardown = launch_teardown,
};
