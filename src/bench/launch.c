/*
 * PyTorch's at::launch benchmark. A thread outside the pool submits roots and then sleeps. Each
 * root launches a child, which launches a grandchild, which increments one shared counter.
 * With shape=tree there is one root, which splits in two until there are about `iter` tasks.
 */
#include <inttypes.h>
#include <math.h>

#include "bench/support/leaf_count.h"
#include "bench/support/unstack.h"
#include "bench/support/use_pool.h"
#include "os/clock.h"

enum {
	MAX_DEPTH = 64,
	QUEUED_TASK_BYTES = 128, /* a generous guess at what a pool needs for a waiting task */
	MOST_ROOTS = 1000000000,
	MOST_SUBMITTERS = 256,
	/* Without --iter, a trial shows how many roots fill a repeat, up to PyTorch's count. */
	TRIAL_ROOTS = 2048,
	PYTORCH_ROOTS = 100000,
	REPEAT_NS = 2500000,
	TYPICAL_TASK_NS = 100,
};

/* The argument of a task. Read-only while tasks run. */
struct level {
	struct tb_pool *pool;
	tb_task_fn *next_task;
	void *next_argument;
};

struct launch {
	struct tb_leaf_count count;
	alignas(TB_CACHE_LINE) struct level levels[MAX_DEPTH]; /* the submitter's is the first */
	struct tb_pool *pool;
	tb_task_fn *leaf;
	uint64_t iter, leaves, repeats, depth;
	uint64_t leaves_before; /* of the warm-up */
	unsigned submitters;
	bool is_tree;
	int64_t start_ns[MOST_SUBMITTERS], end_ns[MOST_SUBMITTERS];
	int64_t waking_ns;
};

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
		tree_launch->leaf(&tree_launch->count);
		return;
	}
	tb_pool_submit(tree_launch->pool, node_of_tree, as_argument(leaves / 2));
	tb_pool_submit(tree_launch->pool, node_of_tree, as_argument(leaves - leaves / 2));
}

static void submit_roots(const struct launch *launch, unsigned submitter)
{
	struct level first = launch->levels[0];
	uint64_t roots = (launch->leaves + submitter) / launch->submitters;
	if (launch->is_tree) {
		tb_pool_submit(launch->pool, node_of_tree, as_argument(launch->leaves));
		return;
	}
	for (uint64_t root = 0; root < roots; root++)
		tb_pool_submit(first.pool, first.next_task, first.next_argument);
}

/* Behind a spinning thread, the submitter can take a time slice to wake. No task runs in that. */
static void await_last_leaf(struct launch *launch)
{
	tb_latch_wait(&launch->count.reached);
	launch->waking_ns += tb_now_ns() - launch->count.reached_ns;
}

static void submit_and_wait(void *argument, unsigned submitter)
{
	struct launch *launch = argument;
	bool polls = launch->submitters > 1 || launch->count.shards;
	launch->start_ns[submitter] = tb_now_ns();
	for (uint64_t repeat = 1; repeat <= launch->repeats; repeat++) {
		uint64_t total = launch->leaves_before + repeat * launch->leaves;
		if (!polls)
			launch->count.signal_at = total;
		submit_roots(launch, submitter);
		if (polls)
			tb_leaf_poll(&launch->count, total);
		else
			await_last_leaf(launch);
	}
	launch->end_ns[submitter] = tb_now_ns();
}

static bool launch_roots(struct launch *launch, uint64_t iter, uint64_t repeats,
			 struct tb_error *err)
{
	launch->leaves_before += launch->leaves * launch->repeats;
	launch->leaves = launch->is_tree ? (iter + 1) / 2 : iter;
	launch->repeats = iter ? repeats : 0;
	launch->waking_ns = 0;
	tb_unstack_threads(true);
	return tb_submit_from_several(launch->pool, launch->submitters, submit_and_wait, launch,
				      err);
}

static double elapsed_ns(const struct launch *launch)
{
	int64_t first = INT64_MAX;
	int64_t last = 0;
	for (unsigned i = 0; i < launch->submitters; i++) {
		first = TB_MIN(first, launch->start_ns[i]);
		last = TB_MAX(last, launch->end_ns[i]);
	}
	return (double)(last - first - launch->waking_ns);
}

/* The faster of two trials counts, since a pause in one would make the repeats too short. */
static bool choose_iter(struct launch *launch, struct tb_error *err)
{
	double trial_ns = INFINITY;
	for (int attempt = 0; attempt < 2; attempt++) {
		if (!launch_roots(launch, TRIAL_ROOTS, 1, err))
			return false;
		trial_ns = fmin(trial_ns, elapsed_ns(launch));
	}
	double fitting = (double)TRIAL_ROOTS * REPEAT_NS / trial_ns;
	launch->iter = (uint64_t)fmin(fmax(fitting, TRIAL_ROOTS), PYTORCH_ROOTS);
	return true;
}

static void link_levels(struct launch *launch)
{
	for (uint64_t i = 0; i + 1 < launch->depth; i++)
		launch->levels[i] =
			(struct level){ launch->pool, link_of_chain, &launch->levels[i + 1] };
	launch->levels[launch->depth - 1] =
		(struct level){ launch->pool, launch->leaf, &launch->count };
}

static bool launch_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct launch *launch = state;
	uint64_t warm_up = tb_trial_count(trial, "warmup-iter");
	launch->iter = tb_trial_count(trial, "iter");
	if (!tb_trial_fits_memory(trial, (double)TB_MAX(launch->iter, warm_up) * QUEUED_TASK_BYTES,
				  err) ||
	    !tb_use_pool(&launch->pool, trial, TB_POOL_TASKS, err))
		return false;
	tree_launch = launch;
	launch->is_tree = tb_trial_is(trial, "shape", "tree");
	launch->depth = launch->is_tree ? 1 : tb_trial_count(trial, "depth");
	launch->submitters = launch->is_tree ? 1 : (unsigned)tb_trial_count(trial, "submitters");
	/* A runtime may replace its threads, and may run tasks on those that submit. */
	if (tb_trial_is(trial, "counter", "sharded"))
		tb_leaf_count_shard(&launch->count, 2 * TB_MAX_THREADS);
	launch->leaf = tb_leaf_task(&launch->count);
	link_levels(launch);
	return launch_roots(launch, warm_up, 1, err) && (launch->iter || choose_iter(launch, err));
}

static uint64_t tasks_per_repeat(const struct launch *launch)
{
	if (launch->is_tree)
		return 2 * launch->leaves - 1;
	return launch->leaves * launch->depth;
}

static bool launch_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct launch *launch = state;
	uint64_t (*inline_tasks)(struct tb_pool *) = launch->pool->ops->inline_tasks;
	uint64_t inline_before = inline_tasks ? inline_tasks(launch->pool) : 0;
	if (!launch_roots(launch, launch->iter, tb_trial_count(trial, "benchmark-iter"), err))
		return false;
	double tasks = (double)tasks_per_repeat(launch) * (double)launch->repeats;
	trial->value = elapsed_ns(launch) / tasks;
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
	uint64_t leaves = tb_leaf_total(&launch->count);
	uint64_t wanted = launch->leaves_before + launch->leaves * launch->repeats;
	if (leaves != wanted)
		return tb_fail(err, "wrong count: %" PRIu64 " leaf tasks ran, not %" PRIu64, leaves,
			       wanted);
	return true;
}

static void launch_teardown(void *state)
{
	struct launch *launch = state;
	tb_end_pool(&launch->pool);
	tb_leaf_count_free(&launch->count);
}

static double launch_seconds(const struct tb_request *request)
{
	const struct tb_dict *axes = &request->axes;
	double tasks = tb_dict_number(axes, "iter") * fmax(1, tb_dict_number(axes, "depth"));
	double repeat_ns = isnan(tasks) ? REPEAT_NS : tasks * TYPICAL_TASK_NS;
	return repeat_ns * tb_dict_number(axes, "benchmark-iter") / 1e9;
}

static void describe(const struct tb_dict *axes, struct tb_traits *traits)
{
	traits->extra_threads = fmax(1, tb_dict_number(axes, "submitters"));
	if (tb_axes_meet(axes, "shape=chain depth=3 counter=shared submitters=1"))
		traits->card = TB_CARD_LAUNCH;
}

static const struct tb_axis axes[] = {
	{ .name = "shape",
	  .help = "how tasks launch tasks",
	  .defaults = "chain,tree",
	  .neutral = "chain",
	  .words = "chain,tree" },
	{ .name = "counter",
	  .help = "whether the threads count their tasks in one word",
	  .neutral = "shared",
	  .words = "shared,sharded" },
	{ .name = "submitters",
	  .help = "threads that submit from outside",
	  .neutral = "1",
	  .min = 1,
	  .max = MOST_SUBMITTERS,
	  .only_when = "shape=chain" },
	TB_POOL_AXIS,
	{ .name = "depth",
	  .help = "tasks in each chain",
	  .neutral = "3",
	  .min = 1,
	  .max = MAX_DEPTH,
	  .only_when = "shape=chain" },
	{ .name = "iter",
	  .help = "chains, or tasks of the tree, in each repeat",
	  .neutral = "auto",
	  .words = "auto",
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
	.title = "a {shape} of tasks on {pool}",
	.metric = "time per task",
	.unit = "ns",
	.workload_version = 4,
	.axes = axes,
	.traits.has_empty_tasks = true,
	.describe = describe,
	.quick_cases = { "shape=chain threads=auto" },
	.extra_cases = "shape=chain counter=sharded submitters=4",
	.expected_seconds = launch_seconds,
	.state_size = sizeof(struct launch),
	.setup = launch_setup,
	.run = launch_run,
	.verify = launch_verify,
	.teardown = launch_teardown,
};
