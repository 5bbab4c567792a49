/* Square matrix products on a real BLAS: called directly, or through streams and on a GPU. */
#include <math.h>

#include "bench/support/bound_threads.h"
#include "bench/support/submitters.h"
#include "bench/support/unstack.h"
#include "bench/support/use_blas.h"
#include "os/clock.h"
#include "process/usage.h"

enum {
	TIMED_NS = 4000000,
	WARM_UP_NS = 3000000,
	/* A GPU works twice this long, which ends its boost clock. Small products do not. */
	GPU_TIMED_NS = 250000000,
	SMALL_GPU_TIMED_NS = 50000000,
	LARGEST_SMALL_SIZE = 1024,
	/* The peak is only a counter, so it takes fewer samples. */
	ROUNDS_PER_PEAK = 3,
	MOST_PEAKS = 4,
	/* Under sustained load, the rate is that of the last of this many parts. */
	SUSTAINED_PARTS = 10,
	LONGEST_SUSTAIN_SECONDS = 3600,
	/* The clock is read once in about this many operations, which makes its cost negligible. */
	FLOPS_PER_BATCH = 1000000,
	CALL_OVERHEAD_ROWS = 8, /* a tiny product costs about as much as one this much larger */
	/* Idle BLAS threads get 0.4 s to stop spinning. */
	SLEEP_CHECKS = 40,
	SLEEP_CHECK_NS = 10000000,
};

struct gemm {
	struct tb_blas blas;
	struct tb_matrices matrices;
	double peak_gflops;
	bool streamed;
	struct tb_submitters submitters;
};

/* Multiplies at least once, for at least `ns`, and returns GFLOP/s. */
static double multiply_for(struct gemm *gemm, int64_t ns)
{
	const struct tb_matrices *m = &gemm->matrices;
	int batch = 1 + (int)(FLOPS_PER_BATCH / tb_gemm_flops(m->size + CALL_OVERHEAD_ROWS));
	int64_t start = tb_now_ns();
	int64_t elapsed;
	int64_t products = 0;
	do {
		for (int i = 0; i < batch; i++)
			tb_blas_gemm(&gemm->blas, m->dtype == TB_F64, m->size, m->size, m->size,
				     m->a, m->b, m->c);
		products += batch;
		elapsed = tb_now_ns() - start;
	} while (elapsed < ns);
	return tb_gemm_flops(m->size) * (double)products / (double)elapsed;
}

static double gpu_timed_ns(double size)
{
	return size > LARGEST_SMALL_SIZE ? GPU_TIMED_NS : SMALL_GPU_TIMED_NS;
}

/* On a GPU the threads submit. On the CPU one thread submits, and each product gets them all. */
static bool start_submitters(struct gemm *gemm, struct tb_trial *trial, int size,
			     enum tb_dtype dtype, struct tb_error *err)
{
	unsigned streams = (unsigned)tb_trial_count(trial, TB_STREAMS);
	unsigned threads = tb_trial_threads(trial);
	unsigned submitters = tb_trial_is_on_gpu(trial) ? threads : 1;
	struct tb_submitters_options options = { .work = TB_WORK_GEMM,
						 .threads = submitters,
						 .logical = (streams + submitters - 1) / submitters,
						 .pool.size = streams,
						 .blocks = 1,
						 .size = size,
						 .dtype = dtype,
						 .blas_threads = threads };
	if (tb_trial_is_on_gpu(trial))
		options.gpu_timed_ns = gpu_timed_ns(size);
	gemm->streamed = true;
	return tb_submitters_open(&gemm->submitters, &options, trial, err) &&
	       tb_submitters_start(&gemm->submitters, trial, err);
}

/*
 * Runs before the BLAS is loaded, whose idle threads would spin. It also fails cleanly if the
 * threads cannot be started, where OpenBLAS would hang.
 */
static bool measure_peak(struct gemm *gemm, struct tb_trial *trial, enum tb_dtype dtype,
			 struct tb_error *err)
{
	struct tb_thread_set *thread_set = tb_bound_threads_start(trial, "tb-peak", err);
	if (!thread_set)
		return false;
	unsigned round = (unsigned)trial->request->round;
	bool is_due = round % ROUNDS_PER_PEAK == 0 && round / ROUNDS_PER_PEAK < MOST_PEAKS;
	gemm->peak_gflops = is_due ? tb_measure_peak(thread_set, trial, TIMED_NS) : NAN;
	if (dtype == TB_F32)
		gemm->peak_gflops *= 2; /* a vector holds twice as many floats as doubles */
	tb_thread_set_end(thread_set);
	return true;
}

static bool gemm_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct gemm *gemm = state;
	int size = (int)tb_trial_count(trial, "size");
	enum tb_dtype dtype =
		(enum tb_dtype)tb_index_of(tb_dtype_names, tb_trial_text(trial, "dtype"));
	bool on_gpu = tb_trial_is_on_gpu(trial);
	if (!on_gpu && dtype != TB_F32 && dtype != TB_F64) {
		tb_error_cause(err, "CBLAS has no %s product", tb_dtype_names[dtype]);
		tb_error_fix(err, "add --backend cuda");
		return tb_trial_skip(trial, TB_BACKEND);
	}
	if (on_gpu || tb_trial_count(trial, TB_STREAMS) > 1)
		return start_submitters(gemm, trial, size, dtype, err);
	if (!tb_trial_fits_memory(trial, tb_matrices_bytes(size, dtype), err) ||
	    !measure_peak(gemm, trial, dtype, err) || !tb_use_blas(&gemm->blas, trial, err) ||
	    !tb_matrices_create(&gemm->matrices, size, dtype, err))
		return false;
	unsigned granted = tb_blas_set_threads(&gemm->blas, tb_trial_threads(trial));
	tb_trial_counter(trial, TB_BLAS_THREADS, granted ? (double)granted : NAN);
	tb_blas_warm_up(&gemm->blas, dtype == TB_F64);
	tb_unstack_threads(false);
	multiply_for(gemm, WARM_UP_NS);
	/* What gets checked must come from the timed products. */
	tb_matrices_spoil(&gemm->matrices);
	return true;
}

/* Sets the trial's value to the rate over at least `ns`. */
static bool measure_for(struct gemm *gemm, int64_t ns, struct tb_trial *trial, struct tb_error *err)
{
	if (!gemm->streamed) {
		trial->value = multiply_for(gemm, ns);
		return true;
	}
	int64_t deadline = tb_now_ns() + ns;
	double seconds_per_product = 0;
	double plays = 0;
	do {
		if (!tb_submitters_run(&gemm->submitters, trial, err))
			return false;
		seconds_per_product += 1 / trial->value;
		plays++;
	} while (tb_now_ns() < deadline);
	trial->value =
		tb_gemm_flops(gemm->submitters.options.size) / 1e9 * plays / seconds_per_product;
	return true;
}

static bool sustain(struct gemm *gemm, int64_t ns, struct tb_trial *trial, struct tb_error *err)
{
	int64_t part_ns = ns / SUSTAINED_PARTS;
	int64_t last_part = tb_now_ns() + ns - part_ns;
	if (!measure_for(gemm, part_ns, trial, err))
		return false;
	double first_rate = trial->value;
	if (!measure_for(gemm, last_part - tb_now_ns(), trial, err) ||
	    !measure_for(gemm, part_ns, trial, err))
		return false;
	tb_trial_counter(trial, TB_SUSTAINED_SHARE, trial->value / first_rate);
	return true;
}

static bool gemm_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct gemm *gemm = state;
	int64_t sustained_ns = TB_NS_PER_SECOND * (int64_t)tb_trial_count(trial, "sustain");
	/* One play of the streams is as long as it should be. */
	int64_t timed_ns = gemm->streamed ? 0 : TIMED_NS;
	bool measured = sustained_ns ? sustain(gemm, sustained_ns, trial, err)
				     : measure_for(gemm, timed_ns, trial, err);
	if (!gemm->streamed) {
		tb_trial_counter(trial, TB_PEAK_GFLOPS, gemm->peak_gflops);
		tb_trial_counter(trial, TB_SHARE_OF_PEAK, trial->value / gemm->peak_gflops);
	}
	return measured;
}

static bool others_fall_asleep(void)
{
	for (int check = 0; check < SLEEP_CHECKS; check++) {
		struct tb_usage usage = tb_usage_now();
		size_t known = usage.threads.count;
		size_t runnable = 0;
		TB_EACH(thread, &usage.threads)
			if (thread->runnable)
				runnable++;
		tb_usage_free(&usage);
		if (runnable <= 1)
			return known > 0;
		tb_sleep_ns(SLEEP_CHECK_NS);
	}
	return false;
}

/* Idle BLAS threads spin, so CPU time tells who works only if all were asleep beforehand. */
static double count_working_threads(struct gemm *gemm)
{
	if (!others_fall_asleep())
		return NAN;
	struct tb_usage before = tb_usage_now();
	multiply_for(gemm, 0);
	struct tb_usage after = tb_usage_now();
	double working = 0;
	TB_EACH(thread, &after.threads)
		if (tb_usage_since(&before, thread).cpu_ns > 0)
			working++;
	tb_usage_free(&after);
	tb_usage_free(&before);
	return working;
}

static bool gemm_verify(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct gemm *gemm = state;
	if (gemm->streamed)
		return tb_submitters_verify(&gemm->submitters, trial, err);
	if (!tb_matrices_check(&gemm->matrices, err))
		return false;
	if (tb_trial_is_first_round(trial))
		tb_trial_counter(trial, TB_THREADS_RAN, count_working_threads(gemm));
	return true;
}

static void gemm_teardown(void *state)
{
	struct gemm *gemm = state;
	tb_submitters_close(&gemm->submitters);
	tb_matrices_free(&gemm->matrices);
	tb_blas_close(&gemm->blas);
}

static double gpu_seconds(double size)
{
	/* One product loads the kernel, and one gives the overlap. */
	const double products = 2;
	const double flops_per_second = 20e12;
	/* To upload the inputs, and to fetch and check the product. */
	const double seconds_per_entry = 2e-9;
	return 2 * gpu_timed_ns(size) / 1e9 + seconds_per_entry * size * size +
	       products * tb_gemm_flops((int)size) / flops_per_second;
}

static double gemm_seconds(const struct tb_request *request)
{
	/* The warm-up and the timed part each take a product, of at least a core's usual rate. */
	const double products = 2;
	const double flops_per_thread = 40e9;
	const double setup_seconds = 0.05;
	double threads = fmin(tb_dict_number(&request->axes, TB_THREADS), request->max_threads);
	double size = tb_dict_number(&request->axes, "size");
	if (!tb_axes_meet(&request->axes, TB_BACKEND "=cpu"))
		return gpu_seconds(size);
	return setup_seconds + products * tb_gemm_flops((int)size) / flops_per_thread / threads;
}

/* A product of 1024 rows is too little work for more than a few cores. */
static unsigned size_for(unsigned threads)
{
	enum { SMALLEST = 1024, FEW_THREADS = 16, MANY_THREADS = 64 };
	if (threads < FEW_THREADS)
		return SMALLEST;
	return threads < MANY_THREADS ? 2 * SMALLEST : 4 * SMALLEST;
}

static void describe(const struct tb_dict *axes, struct tb_traits *traits)
{
	traits->grain = tb_dict_number(axes, "size");
	traits->load_seconds = tb_dict_number(axes, "sustain");

	if (traits->streams > 1)
		traits->extra_threads =
			(traits->streams - 1) * (tb_dict_number(axes, TB_THREADS) - 1);
	if (tb_axes_meet(axes, "backend=cpu dtype=f32 size=1024,2048,4096 streams=1 sustain=0") ||
	    tb_axes_meet(axes, "backend=cuda dtype=f16 size=4096 streams=1 sustain=0"))
		traits->card = TB_CARD_COMPUTE;
}

#define DTYPE_AXIS(values, condition)                                                    \
	{                                                                                \
		.name = "dtype", .help = "the type of the inputs", .defaults = (values), \
		.words = "f32,f64,tf32,f16,bf16", .only_when = (condition)               \
	}
#define SIZE_AXIS(values, condition)                                                             \
	{                                                                                        \
		.name = "size", .help = "rows and columns of each matrix", .defaults = (values), \
		.min = 1, .max = TB_MAX_MATRIX_SIZE, .words = TB_FOR_THREADS,                    \
		.for_threads = size_for, .only_when = (condition)                                \
	}

static const struct tb_axis axes[] = {
	TB_BACKEND_AXIS,
	TB_DEVICE_AXIS,
	TB_BLAS_AXIS(TB_BACKEND "=cpu"),
	DTYPE_AXIS("f32,f64", TB_BACKEND "=cpu"),
	DTYPE_AXIS("f32,tf32,f16,bf16,f64", TB_BACKEND "=cuda"),
	SIZE_AXIS("256,512,1024," TB_FOR_THREADS, TB_BACKEND "=cpu dtype=f32"),
	SIZE_AXIS("256,512,1024", TB_BACKEND "=cpu"),
	/* Most GPUs would take seconds for one f64 product of the largest size. */
	SIZE_AXIS("1024,4096", TB_BACKEND "=cuda dtype=f64"),
	SIZE_AXIS("1024,4096,8192", TB_BACKEND "=cuda"),
	{ .name = TB_STREAMS,
	  .describe = tb_describe_streams,
	  .help = "streams that multiply at once",
	  .neutral = "1",
	  .min = 1,
	  .max = TB_MAX_STREAMS },
	{ .name = "sustain",
	  .help = "seconds of load; the rate is that of their last tenth",
	  .neutral = "0",
	  .max = LONGEST_SUSTAIN_SECONDS },
	TB_ONE_SUBMITTER_AXIS,
	{ 0 },
};

const struct tb_bench tb_bench_gemm = {
	.name = "gemm",
	.title = "{dtype} products of size {size} on {backend}",
	.metric = "matrix product rate",
	.unit = "GFLOP/s",
	.higher_is_better = true,
	.workload_version = 2,
	.axes = axes,
	.describe = describe,
	.quick_cases = { "backend=cpu dtype=f32 size=auto", "backend=cuda dtype=f16 size=4096" },
	.core_kind_case = "backend=cpu dtype=f32 size=1024",
	.expected_seconds = gemm_seconds,
	.state_size = sizeof(struct gemm),
	.setup = gemm_setup,
	.run = gemm_run,
	.verify = gemm_verify,
	.teardown = gemm_teardown,
};
