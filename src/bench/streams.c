/* How many streams pay off, whether they overlap, and what a pool costs. */
#include "bench/support/submitters.h"
#include "bench/support/use_blas.h"

/* In the order of enum tb_work. */
static const char *const works[] = { "empty", "spin", "gemm", "copy", "nested", NULL };

static struct tb_submitters_options options_of(const struct tb_trial *trial)
{
	unsigned threads = tb_trial_threads(trial),
		 streams = (unsigned)tb_trial_count(trial, "streams");
	unsigned logical = (unsigned)tb_trial_count(trial, "logical"),
		 blocks = (unsigned)tb_trial_count(trial, "blocks");
	enum tb_work work = (enum tb_work)tb_index_of(works, tb_trial_text(trial, "work"));
	/* Enough ids to reach every stream of the pool; a chain needs one for each link. */
	unsigned enough = TB_MAX((streams + threads - 1) / threads,
				 work == TB_WORK_NESTED ? TB_CHAIN_LINKS : 1U);
	return (struct tb_submitters_options){
		.work = work,
		.threads = threads,
		.logical = logical ? logical : enough,
		.pool.size = streams,
		.pool.priorities = tb_trial_is(trial, "priority", "high")    ? TB_ALL_HIGH
				   : tb_trial_is(trial, "priority", "mixed") ? TB_EVERY_OTHER_HIGH
									     : TB_ALL_NORMAL,
		.pool.legacy = tb_trial_is(trial, "stream", "legacy"),
		.graph = tb_trial_is(trial, "submit", "graph"),
		.grain = (unsigned)tb_trial_count(trial, "grain"),
		.blocks = tb_trial_is(trial, "blocks", "full") ? 0 : TB_MAX(blocks, 1),
		.copy_bytes = tb_trial_count(trial, "bytes"),
		.size = (int)tb_trial_count(trial, "size"),
		.dtype = TB_F32,
		.blas_threads = 1,
	};
}

static bool streams_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct tb_submitters_options options = options_of(trial);
	bool weigh = options.work == TB_WORK_GEMM && tb_trial_is_first_round(trial);
	return tb_submitters_open(state, &options, trial, err) &&
	       (!weigh || tb_submitters_count_handle_memory(state, trial, err)) &&
	       tb_submitters_start(state, trial, err);
}

static bool streams_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	return tb_submitters_run(state, trial, err);
}

static bool streams_verify(void *state, struct tb_trial *trial, struct tb_error *err)
{
	return tb_submitters_verify(state, trial, err) &&
	       (!tb_trial_is(trial, "work", "empty") ||
		tb_submitters_count_latency(state, trial, err));
}

static void streams_teardown(void *state)
{
	tb_submitters_close(state);
}

static void describe_work(const struct tb_axis *axis, const struct tb_entry *value,
			  struct tb_traits *traits)
{
	(void)axis;
	traits->is_launch_bound = tb_equal(value->text, "empty") || tb_equal(value->text, "nested");
}

static const struct tb_axis axes[] = {
	TB_BACKEND_AXIS,
	TB_DEVICE_AXIS,
	{ .name = "work",
	  .help = "what each kernel does",
	  .defaults = "empty,spin,gemm,copy,nested",
	  .words = "empty,spin,gemm,copy,nested",
	  .describe = describe_work },
	{ .name = "grain",
	  .help = "steps of a spinning kernel",
	  .neutral = "65536",
	  .min = 1,
	  .max = 1000000000,
	  .only_when = "work=spin,copy" },
	{ .name = "blocks",
	  .help = "blocks of a spinning kernel",
	  .neutral = "1",
	  .min = 1,
	  .max = 65535,
	  .words = "full",
	  .only_when = "backend=cuda work=spin" },
	{ .name = "bytes",
	  .help = "of each transfer",
	  .neutral = "1048576",
	  .min = 1,
	  .max = UINT64_C(1) << 36,
	  .only_when = "work=copy" },
	{ .name = "size",
	  .help = "of each product",
	  .neutral = "256",
	  .min = 1,
	  .max = 65536,
	  .only_when = "work=gemm" },
	TB_BLAS_AXIS("backend=cpu work=gemm"),
	{ .name = "stream",
	  .help = "the kind of stream",
	  .neutral = "non-blocking",
	  .words = "non-blocking,legacy",
	  .only_when = "backend=cuda" },
	{ .name = "priority",
	  .help = "of the streams",
	  .neutral = "normal",
	  .words = "normal,high,mixed",
	  .only_when = "stream=non-blocking" },
	{ .name = "submit",
	  .help = "launches, or a captured graph",
	  .neutral = "launch",
	  .words = "launch,graph",
	  .only_when = "stream=non-blocking" },
	{ .name = "wait",
	  .help = "how the host waits",
	  .neutral = "spin",
	  .words = "spin,yield,block",
	  .only_when = "backend=cuda" },
	{ .name = "logical",
	  .help = "stream ids in each thread",
	  .neutral = "auto",
	  .min = 1,
	  .max = 1024,
	  .words = "auto" },
	{ .name = TB_STREAMS,
	  .help = "the pool's size",
	  .describe = tb_describe_streams,
	  .defaults = "1,2,4,8,32",
	  .min = 1,
	  .max = 1024,
	  .only_when = "backend=cuda" },
	{ .name = TB_STREAMS,
	  .help = "the pool's size",
	  .describe = tb_describe_streams,
	  .defaults = "1,2,4",
	  .min = 1,
	  .max = 1024 },
	{ 0 },
};

const struct tb_bench tb_bench_streams = {
	.name = "streams",
	.metric = "kernel rate",
	.unit = "kernels/s",
	.higher_is_better = true,
	.workload_version = 1,
	.axes = axes,
	.state_size = sizeof(struct tb_submitters),
	.setup = streams_setup,
	.run = streams_run,
	.verify = streams_verify,
	.teardown = streams_teardown,
};
