/* How many streams pay off, whether they overlap, and what a pool costs. */
#include <math.h>

#include "bench/support/submitters.h"
#include "bench/support/use_blas.h"

/* In the order of enum tb_work. */
static const char *const works[] = { "empty", "spin", "gemm", "copy", "nested", NULL };

static enum tb_priorities priorities_of(const struct tb_trial *trial)
{
	if (tb_trial_is(trial, "priority", "high"))
		return TB_ALL_HIGH;
	if (tb_trial_is(trial, "priority", "mixed"))
		return TB_EVERY_OTHER_HIGH;
	return TB_ALL_NORMAL;
}

static unsigned blocks_of(const struct tb_trial *trial)
{
	if (tb_trial_is(trial, "blocks", "full"))
		return 0;
	unsigned blocks = (unsigned)tb_trial_count(trial, "blocks");
	return TB_MAX(blocks, 1);
}

static struct tb_submitters_options options_of(const struct tb_trial *trial)
{
	unsigned threads = tb_trial_threads(trial);
	unsigned streams = (unsigned)tb_trial_count(trial, TB_STREAMS);
	unsigned logical = (unsigned)tb_trial_count(trial, "logical");
	enum tb_work work = (enum tb_work)tb_index_of(works, tb_trial_text(trial, "work"));
	/* Enough ids to reach every stream of the pool; a chain needs one for each link. */
	unsigned enough = TB_MAX((streams + threads - 1) / threads,
				 work == TB_WORK_NESTED ? TB_CHAIN_LINKS : 1U);
	return (struct tb_submitters_options){
		.work = work,
		.threads = threads,
		.logical = logical ? logical : enough,
		.pool.size = streams,
		.pool.priorities = priorities_of(trial),
		.pool.legacy = tb_trial_is(trial, "stream", "legacy"),
		.graph = tb_trial_is(trial, "submit", "graph"),
		.grain = (unsigned)tb_trial_count(trial, "grain"),
		.blocks = blocks_of(trial),
		.copy_bytes = tb_trial_count(trial, "bytes"),
		.size = (int)tb_trial_count(trial, "size"),
		.dtype = TB_F32,
		.blas_threads = 1,
		.counts_handle_memory = true,
	};
}

static bool streams_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct tb_submitters_options options = options_of(trial);
	return tb_submitters_open(state, &options, trial, err) &&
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

static void describe(const struct tb_dict *axes, struct tb_traits *traits)
{
	traits->is_launch_bound = tb_axes_meet(axes, "work=empty,nested");
	if (tb_axes_meet(axes, "wait=yield"))
		traits->gpu_wait = TB_WAIT_YIELD;
	if (tb_axes_meet(axes, "wait=block"))
		traits->gpu_wait = TB_WAIT_BLOCK;
	/* On the CPU, each stream is a thread besides those that submit. */
	if (!traits->on_gpu)
		traits->extra_threads = fmin(traits->streams, tb_dict_number(axes, TB_THREADS));
	if (tb_axes_meet(axes, "backend=cpu work=spin grain=65536 logical=auto") ||
	    tb_axes_meet(axes, "backend=cuda work=gemm size=256 logical=auto"))
		traits->card = TB_CARD_STREAMS;
}

static double streams_seconds(const struct tb_request *request)
{
	const double seconds = 0.02;
	const double blas_seconds = 0.03;
	const double gpu_seconds = 0.03;
	if (tb_axes_meet(&request->axes, TB_BACKEND "=cuda"))
		return gpu_seconds;
	return tb_axes_meet(&request->axes, "work=gemm") ? seconds + blas_seconds : seconds;
}

static const struct tb_axis axes[] = {
	TB_BACKEND_AXIS,
	TB_DEVICE_AXIS,
	{ .name = "work",
	  .help = "what each kernel does",
	  .defaults = "empty,spin,gemm,copy,nested",
	  .words = "empty,spin,gemm,copy,nested" },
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
	  .only_when = TB_BACKEND "=cuda work=spin" },
	{ .name = "bytes",
	  .help = "size of each transfer",
	  .neutral = "1048576",
	  .min = 1,
	  .max = UINT64_C(1) << 36,
	  .only_when = "work=copy" },
	{ .name = "size",
	  .help = "rows and columns of each matrix",
	  .neutral = "256",
	  .min = 1,
	  .max = TB_MAX_MATRIX_SIZE,
	  .only_when = "work=gemm" },
	TB_BLAS_AXIS(TB_BACKEND "=cpu work=gemm"),
	{ .name = "stream",
	  .help = "the kind of stream",
	  .neutral = "non-blocking",
	  .words = "non-blocking,legacy",
	  .only_when = TB_BACKEND "=cuda" },
	{ .name = "priority",
	  .help = "priority of the streams",
	  .neutral = "normal",
	  .words = "normal,high,mixed",
	  .only_when = "stream=non-blocking" },
	{ .name = "submit",
	  .help = "launch each kernel, or a captured graph",
	  .neutral = "launch",
	  .words = "launch,graph",
	  .only_when = "stream=non-blocking" },
	{ .name = "wait",
	  .help = "how a thread waits for the GPU",
	  .neutral = "spin",
	  .words = "spin,yield,block",
	  .only_when = TB_BACKEND "=cuda" },
	{ .name = "logical",
	  .help = "stream ids that each thread uses",
	  .neutral = "auto",
	  .min = 1,
	  .max = TB_MAX_STREAMS,
	  .words = "auto" },
	{ .name = TB_STREAMS,
	  .help = "streams in the pool",
	  .describe = tb_describe_streams,
	  .defaults = "1,2,4,8,32",
	  .min = 1,
	  .max = TB_MAX_STREAMS,
	  .only_when = TB_BACKEND "=cuda" },
	{ .name = TB_STREAMS,
	  .help = "streams in the pool",
	  .describe = tb_describe_streams,
	  .defaults = "1,2,4",
	  .min = 1,
	  .max = TB_MAX_STREAMS },
	{ 0 },
};

const struct tb_bench tb_bench_streams = {
	.name = "streams",
	.title = "{work} kernels on {backend}",
	.metric = "kernel rate",
	.unit = "kernels/s",
	.higher_is_better = true,
	.workload_version = 3,
	.axes = axes,
	.describe = describe,
	.quick_cases = { "backend=cpu work=spin threads=1",
			 "backend=cuda device=" TB_GPU_MODELS " work=gemm threads=1" },
	.expected_seconds = streams_seconds,
	.caller_only_waits = true,
	.state_size = sizeof(struct tb_submitters),
	.setup = streams_setup,
	.run = streams_run,
	.verify = streams_verify,
	.teardown = streams_teardown,
};
