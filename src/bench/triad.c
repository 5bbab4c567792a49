/* Memory bandwidth, by STREAM's triad: a = b + 3 c, counted as 24 bytes an element. */
#include <math.h>

#include "bench/support/big_memory.h"
#include "bench/support/bound_threads.h"
#include "bench/support/gpu_triad.h"

enum {
	ARRAYS = 3,
	ELEMENT_BYTES = ARRAYS * sizeof(double),
	LEAST_CPU_ARRAY_BYTES = 64 << 20,
	LEAST_GPU_ARRAY_BYTES = 128 << 20,
	/* On the CPU the inputs count up to these and start again, so every sum is exact. */
	B_PERIOD = 1024,
	C_PERIOD = 8,
	TIMED_NS = 10000000,
	CALIBRATIONS = 2,
};

struct triad {
	double *a, *b, *c;
	size_t count; /* of elements in each array */
	size_t passes;
	unsigned threads;
	struct tb_thread_set *thread_set;
	struct tb_gpu_triad gpu; /* which replaces all the above */
};

/* One period of each array. Copying and comparing these is several times faster than computing. */
static struct {
	double b[B_PERIOD], c[B_PERIOD], sums[B_PERIOD];
} period;

static void write_period(void)
{
	for (size_t i = 0; i < B_PERIOD; i++) {
		period.b[i] = (double)(1 + i);
		period.c[i] = (double)(i % C_PERIOD);
		period.sums[i] = (double)(1 + i + 3 * (i % C_PERIOD));
	}
}

/* How many elements from `at` on lie in one period, and before `end`. */
static size_t rest_of_period(size_t at, size_t end)
{
	return TB_MIN(B_PERIOD - at % B_PERIOD, end - at);
}

static size_t start_of(const struct triad *triad, unsigned member)
{
	return tb_start_of_part(triad->count, triad->threads, member);
}

/* The thread that will use a page touches it first, which puts it on that thread's node. */
static bool touch(void *context, unsigned member, struct tb_error *err)
{
	(void)err;
	const struct triad *triad = context;
	size_t end = start_of(triad, member + 1);
	for (size_t at = start_of(triad, member); at < end; at += rest_of_period(at, end)) {
		size_t count = rest_of_period(at, end);
		/* New pages hold zeros, which no sum is. A period spans at most two of them. */
		triad->a[at] = 0;
		triad->a[at + count - 1] = 0;
		memcpy(triad->b + at, period.b + at % B_PERIOD, count * sizeof(double));
		memcpy(triad->c + at, period.c + at % B_PERIOD, count * sizeof(double));
	}
	return true;
}

/* Spelled out, since compilers at -O2 may leave the loop scalar. */
static void add_scaled(double *a, const double *b, const double *c, size_t count)
{
	typedef double vector __attribute__((vector_size(16), aligned(8), may_alias));
	size_t i = 0;
	for (; i + 4 <= count; i += 4) {
		*(vector *)(a + i) = *(const vector *)(b + i) + 3 * *(const vector *)(c + i);
		*(vector *)(a + i + 2) =
			*(const vector *)(b + i + 2) + 3 * *(const vector *)(c + i + 2);
	}
	for (; i < count; i++)
		a[i] = b[i] + 3 * c[i];
}

static bool sweep(void *context, unsigned member, struct tb_error *err)
{
	(void)err;
	const struct triad *triad = context;
	size_t start = start_of(triad, member);
	size_t count = start_of(triad, member + 1) - start;
	for (size_t pass = 0; pass < triad->passes; pass++) {
		add_scaled(triad->a + start, triad->b + start, triad->c + start, count);
		__asm__ volatile("" ::: "memory");
	}
	return true;
}

static bool check_on_cpu(void *context, unsigned member, struct tb_error *err)
{
	const struct triad *triad = context;
	size_t end = start_of(triad, member + 1);
	for (size_t at = start_of(triad, member); at < end; at += rest_of_period(at, end))
		if (memcmp(triad->a + at, period.sums + at % B_PERIOD,
			   rest_of_period(at, end) * sizeof(double)) != 0)
			return tb_fail(err, "wrong sum in the %d elements from %zu on", B_PERIOD,
				       at);
	return true;
}

static double bytes_wanted(const struct tb_request *request, double cache_bytes,
			   double least_array_bytes)
{
	double bytes = tb_dict_number(&request->axes, TB_BYTES_AXIS);
	return bytes > 0 ? bytes : ARRAYS * tb_bytes_beyond_caches(cache_bytes, least_array_bytes);
}

static size_t choose_count(struct tb_trial *trial, double cache_bytes, double least_array_bytes)
{
	double bytes = bytes_wanted(trial->request, cache_bytes, least_array_bytes);
	size_t count = (size_t)(bytes / ELEMENT_BYTES);
	tb_trial_counter(trial, TB_ARRAY_BYTES, (double)count * ELEMENT_BYTES);
	return count;
}

static bool set_up_gpu(struct tb_gpu_triad *gpu, struct tb_trial *trial, struct tb_error *err)
{
	if (!tb_use_gpu(&gpu->used, trial, false, err))
		return false;
	gpu->count = choose_count(trial, gpu->used.device->last_cache_bytes, LEAST_GPU_ARRAY_BYTES);
	return tb_gpu_triad_start(gpu, trial, err);
}

static bool run_on_gpu(struct tb_gpu_triad *gpu, struct tb_trial *trial, struct tb_error *err)
{
	if (!tb_gpu_triad_run(gpu, trial, err))
		return false;
	trial->value = (double)gpu->count * ELEMENT_BYTES / gpu->timer.ns_each;
	tb_trial_counter(trial, TB_SHARE_OF_PEAK,
			 1e9 * trial->value / gpu->used.device->peak_bytes_per_second);
	return true;
}

static bool map_array(double **array, size_t count, struct tb_error *err)
{
	*array = tb_map_big(count * sizeof(double), err);
	return *array != NULL;
}

static bool set_up_cpu(struct triad *triad, struct tb_trial *trial, struct tb_error *err)
{
	triad->count = choose_count(trial, trial->request->last_cache_bytes, LEAST_CPU_ARRAY_BYTES);
	/* Smaller arrays would measure the caches, so a case that has no room is skipped. */
	if (!tb_trial_fits_memory(trial, (double)triad->count * ELEMENT_BYTES, err))
		return tb_trial_skip(trial, TB_BYTES_AXIS);
	write_period();
	triad->thread_set = tb_bound_threads_start(trial, "tb-triad", err);
	if (!triad->thread_set)
		return false;
	return map_array(&triad->a, triad->count, err) && map_array(&triad->b, triad->count, err) &&
	       map_array(&triad->c, triad->count, err) &&
	       tb_thread_set_run(triad->thread_set, touch, triad, err);
}

/*
 * Finds how many passes fill the time. A short first attempt is repeated, since it mostly measures
 * the waking of the threads.
 */
static bool calibrate(struct triad *triad, struct tb_error *err)
{
	int64_t elapsed = 0;
	triad->passes = 1;
	for (int attempt = 0; attempt < CALIBRATIONS && elapsed < TIMED_NS / 4; attempt++) {
		if (!tb_thread_set_run(triad->thread_set, sweep, triad, err))
			return false;
		elapsed = tb_thread_set_elapsed_ns(triad->thread_set);
		triad->passes = 1 + triad->passes * TIMED_NS / (size_t)(elapsed + 1);
	}
	return true;
}

static bool triad_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct triad *triad = state;
	triad->threads = tb_trial_threads(trial);
	if (tb_trial_is_on_gpu(trial))
		return set_up_gpu(&triad->gpu, trial, err);
	return set_up_cpu(triad, trial, err) && calibrate(triad, err);
}

static bool triad_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct triad *triad = state;
	if (tb_trial_is_on_gpu(trial))
		return run_on_gpu(&triad->gpu, trial, err);
	if (!tb_thread_set_run(triad->thread_set, sweep, triad, err))
		return false;
	trial->value = (double)triad->count * ELEMENT_BYTES * (double)triad->passes /
		       (double)tb_thread_set_elapsed_ns(triad->thread_set);
	return true;
}

static bool triad_verify(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct triad *triad = state;
	if (tb_trial_is_on_gpu(trial))
		return tb_gpu_triad_check(&triad->gpu, err);
	return tb_thread_set_run(triad->thread_set, check_on_cpu, triad, err);
}

static void triad_teardown(void *state)
{
	struct triad *triad = state;
	double *arrays[] = { triad->a, triad->b, triad->c };
	tb_thread_set_end(triad->thread_set);
	for (size_t i = 0; i < TB_COUNT(arrays) && arrays[i]; i++)
		tb_unmap_big(arrays[i], triad->count * sizeof(double));
	tb_gpu_triad_end(&triad->gpu);
}

static double triad_seconds(const struct tb_request *request)
{
	/* Most of it goes to faulting the pages in. */
	const double bytes_per_second = 2e9;
	const double gpu_seconds = 0.3;
	double threads = fmin(tb_dict_number(&request->axes, TB_THREADS), request->max_threads);
	if (!tb_axes_meet(&request->axes, TB_BACKEND "=cpu"))
		return gpu_seconds;
	return bytes_wanted(request, request->last_cache_bytes, LEAST_CPU_ARRAY_BYTES) /
	       bytes_per_second / sqrt(threads);
}

static void describe(const struct tb_dict *axes, struct tb_traits *traits)
{
	if (!isnan(tb_dict_number(axes, "numa")))
		traits->node_axis = "numa";
	if (tb_axes_meet(axes, "backend=cpu"))
		traits->host_deviation = 0.1; /* other guests take bandwidth for minutes */
	traits->fills_memory = tb_axes_meet(axes, "backend=cpu bytes=auto");
	if (tb_axes_meet(axes, "bytes=auto") && !traits->node_axis)
		traits->card = TB_CARD_BANDWIDTH;
}

static const struct tb_axis axes[] = {
	TB_BACKEND_AXIS,
	TB_DEVICE_AXIS,
	{ .name = TB_BYTES_AXIS,
	  .help = "size of the three arrays together",
	  .neutral = "auto",
	  .min = 1024,
	  .max = UINT64_C(1) << 44,
	  .words = "auto" },
	{ .name = "numa",
	  .help = "the NUMA node to run on",
	  .neutral = "all",
	  .max = 65535,
	  .words = "all,each",
	  .each_word = "each",
	  .each = TB_EACH_NODE,
	  .only_when = TB_BACKEND "=cpu" },
	TB_ONE_SUBMITTER_AXIS,
	{ 0 },
};

const struct tb_bench tb_bench_triad = {
	.name = "triad",
	.title = "memory-bound work on {backend}",
	.metric = "memory bandwidth",
	.unit = "GB/s",
	.higher_is_better = true,
	.workload_version = 2,
	.axes = axes,
	.traits.is_memory_bound = true,
	.describe = describe,
	.quick_cases = { "backend=cpu", "backend=cuda" },
	.expected_seconds = triad_seconds,
	.caller_only_waits = true,
	.state_size = sizeof(struct triad),
	.setup = triad_setup,
	.run = triad_run,
	.verify = triad_verify,
	.teardown = triad_teardown,
};
