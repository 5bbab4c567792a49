/* Workspaces against malloc, on a cycle of tensor-like sizes whose every page is touched. */
#include "backend/workspace.h"

#include <stdalign.h>

#include "bench/support/bound_threads.h"
#include "bench/support/use_gpu.h"
#include "os/clock.h"
#include "util/random.h"

enum {
	TENSORS = 64,
	PAGE = 4096, /* the smallest page size, so that every page is touched on any machine */
	WARM_UP_CYCLES = 8, /* malloc takes several to settle on its thresholds */
	TIMED_NS = 4000000,
	MIX_BYTES = 16 << 20, /* a cycle's tensors together, rounded up */
};

struct thread_state {
	alignas(TB_CACHE_LINE) struct tb_workspace workspace;
	char *tensors[TENSORS];
	size_t cycles; /* of the last pass */
};

struct bench {
	struct tb_workspace_options options;
	struct tb_used_device used;
	struct tb_thread_set *thread_set;
	struct thread_state *states;
	unsigned threads;
	size_t sizes[TENSORS];
	size_t fewest_cycles;
	int64_t deadline_ns;
};

static bool on_device(const struct bench *bench)
{
	return bench->options.device && bench->options.memory != TB_PINNED_MEMORY;
}

/* Writes the tensor's number on every page and in its last word. A device fills all of it. */
static bool touch(const struct bench *bench, char *tensor, uint32_t number, struct tb_error *err)
{
	struct tb_device *device = bench->options.device;
	size_t last = bench->sizes[number] - sizeof(number);
	if (on_device(bench))
		return device->ops->fill(device, tensor, number,
					 bench->sizes[number] / sizeof(number), err);
	for (size_t at = 0; at < last; at += PAGE)
		memcpy(tensor + at, &number, sizeof(number));
	memcpy(tensor + last, &number, sizeof(number));
	return true;
}

/* A device's memory has no pages to fault in, so it is written only for the check. */
static bool fill_cycle(const struct bench *bench, struct thread_state *own, bool is_checked,
		       struct tb_error *err)
{
	bool writes = is_checked || !on_device(bench);
	for (uint32_t i = 0; i < TENSORS; i++) {
		own->tensors[i] = tb_workspace_allocate(&own->workspace, bench->sizes[i], err);
		if (!own->tensors[i] || (writes && !touch(bench, own->tensors[i], i, err)))
			return false;
	}
	return true;
}

static bool open_workspace(void *context, unsigned member, struct tb_error *err)
{
	const struct bench *bench = context;
	struct tb_device *device = bench->options.device;
	if (device && !device->ops->attach(device, err))
		return false;
	return tb_workspace_open(&bench->states[member].workspace, &bench->options, err);
}

static bool run_cycles(void *context, unsigned member, struct tb_error *err)
{
	const struct bench *bench = context;
	struct thread_state *own = &bench->states[member];
	own->workspace.spills = 0;
	for (own->cycles = 0;
	     own->cycles < bench->fewest_cycles || tb_now_ns() < bench->deadline_ns;
	     own->cycles++) {
		if (!fill_cycle(bench, own, false, err))
			return false;
		tb_workspace_end_cycle(&own->workspace);
	}
	return true;
}

static bool holds(const struct bench *bench, const char *at, uint32_t number, struct tb_error *err)
{
	struct tb_device *device = bench->options.device;
	uint32_t found = 0;
	if (!on_device(bench))
		memcpy(&found, at, sizeof(found));
	else if (!device->ops->transfer(device, TB_TO_HOST, &found, at, sizeof(found), err))
		return false;
	if (found != number)
		return tb_fail(err, "wrong contents: tensor %u was overwritten", number);
	return true;
}

static bool check_cycle(const struct bench *bench, struct thread_state *own, struct tb_error *err)
{
	if (!fill_cycle(bench, own, true, err))
		return false;
	for (uint32_t i = 0; i < TENSORS; i++) {
		const char *last_word = own->tensors[i] + bench->sizes[i] - sizeof(i);
		if (!holds(bench, own->tensors[i], i, err) || !holds(bench, last_word, i, err))
			return false;
	}
	return true;
}

static bool check_and_close(void *context, unsigned member, struct tb_error *err)
{
	const struct bench *bench = context;
	struct thread_state *own = &bench->states[member];
	bool right = check_cycle(bench, own, err);
	tb_workspace_close(&own->workspace);
	if (!right)
		return false;
	for (int kind = 0; kind < TB_BYTES_KINDS; kind++)
		if (own->workspace.held[kind] != 0)
			return tb_fail(err,
				       "the workspace still holds %zu bytes after it was closed",
				       own->workspace.held[kind]);
	return true;
}

/* A file is written out, so it is no larger than the part of the arena that a cycle uses. */
static bool bound_files(struct bench *bench, struct tb_trial *trial, struct tb_error *err)
{
	size_t used = 0;
	for (size_t i = 0; i < TENSORS; i++)
		used += tb_workspace_padded(bench->sizes[i]);
	bench->options.capacity = TB_MIN(bench->options.capacity, used);
	if (tb_workspace_files_fit((double)bench->options.capacity * bench->threads, err))
		return true;
	return tb_trial_skip(trial, "allocator");
}

static bool use_gpu(struct bench *bench, struct tb_trial *trial, struct tb_error *err)
{
	if (!tb_use_gpu(&bench->used, trial, false, err))
		return false;
	if (bench->used.device->has_memory_pools || !tb_trial_is(trial, "allocator", "async"))
		return true;
	tb_error_cause(err, "this GPU has no stream-ordered allocator");
	return tb_trial_skip(trial, "allocator");
}

static enum tb_memory memory_of(const char *allocator)
{
	if (tb_equal(allocator, "async"))
		return TB_POOLED_MEMORY;
	return tb_equal(allocator, "pinned") ? TB_PINNED_MEMORY : TB_DEVICE_MEMORY;
}

static bool choose_memory(struct bench *bench, struct tb_trial *trial, struct tb_error *err)
{
	const char *allocator = tb_trial_text(trial, "allocator");
	bool on_gpu = tb_trial_is_on_gpu(trial);
	if (!tb_has_word(on_gpu ? "malloc async device pinned" : "malloc malloc-tuned ram mmap",
			 " ", allocator)) {
		tb_error_cause(err, "this back end has no %s allocator", allocator);
		return tb_trial_skip(trial, TB_BACKEND);
	}
	if (tb_equal(allocator, "malloc-tuned") && !tb_tune_malloc()) {
		tb_error_cause(err, "only glibc's malloc has these thresholds");
		return tb_trial_skip(trial, "allocator");
	}
	if (on_gpu && !use_gpu(bench, trial, err))
		return false;
	bench->options = (struct tb_workspace_options){
		.capacity = tb_trial_count(trial, TB_CAPACITY_AXIS),
		.cyclic = tb_trial_is(trial, "mode", "cyclic"),
		.in_file = tb_equal(allocator, "mmap"),
		.device = bench->used.device,
		.memory = memory_of(allocator),
	};
	if (bench->options.in_file && !bound_files(bench, trial, err))
		return false;
	double bytes = bench->threads * (double)(bench->options.capacity + MIX_BYTES);
	if (on_device(bench))
		return tb_gpu_has_room(bench->used.device, trial, bytes, TB_CAPACITY_AXIS, err);
	return tb_trial_fits_memory(trial, bytes, err);
}

/* From 256 bytes to 1 MiB, like a network's biases and activations, in every magnitude. */
static void choose_sizes(size_t sizes[TENSORS])
{
	/* The stride shares no factor with the count of magnitudes, so it visits them all. */
	enum { SMALLEST = 256, WORD = 4, MAGNITUDES = 12, STRIDE = 5 };
	uint64_t random = 1;
	for (size_t i = 0; i < TENSORS; i++) {
		size_t base = SMALLEST + WORD * (size_t)(tb_random(&random) % (SMALLEST / WORD));
		sizes[i] = base << (i * STRIDE % MAGNITUDES);
	}
}

static bool workspace_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct bench *bench = state;
	choose_sizes(bench->sizes);
	bench->threads = tb_trial_threads(trial);
	bench->states = tb_alloc_aligned(bench->threads, sizeof(*bench->states));
	bench->fewest_cycles = WARM_UP_CYCLES;
	if (!choose_memory(bench, trial, err))
		return false;
	bench->thread_set = bench->used.device
				    ? tb_thread_set_start(bench->threads, "tb-cycle", err)
				    : tb_bound_threads_start(trial, "tb-cycle", err);
	return bench->thread_set &&
	       tb_thread_set_run(bench->thread_set, open_workspace, bench, err) &&
	       tb_thread_set_run(bench->thread_set, run_cycles, bench, err);
}

static double cycles_of_all(const struct bench *bench)
{
	double cycles = 0;
	for (unsigned i = 0; i < bench->threads; i++)
		cycles += (double)bench->states[i].cycles;
	return cycles;
}

static bool workspace_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct bench *bench = state;
	const struct tb_workspace *first = &bench->states->workspace;
	bench->fewest_cycles = 1;
	struct tb_gpu_monitor *monitor = tb_start_gpu_monitor(bench->used.device);
	bench->deadline_ns = tb_now_ns() + TIMED_NS;
	bool has_run = tb_thread_set_run(bench->thread_set, run_cycles, bench, err);
	tb_end_gpu_monitor(monitor, trial);
	if (!has_run)
		return false;
	double allocations = cycles_of_all(bench) * TENSORS;
	trial->value =
		(double)tb_thread_set_elapsed_ns(bench->thread_set) * bench->threads / allocations;
	tb_trial_counter(trial, TB_ALLOCATIONS, allocations);
	tb_trial_counter(trial, TB_SPILLS, (double)first->spills / (double)bench->states->cycles);
	tb_trial_counter(trial, TB_SPILLED_BYTES,
			 first->arena ? (double)first->most_held[TB_SPILLED] : 0);
	tb_trial_counter(trial, TB_PINNED_BYTES, (double)first->most_held[TB_PINNED]);
	tb_trial_counter(trial, TB_CAPACITY_NEEDED, (double)first->capacity_needed);
	return true;
}

static bool workspace_verify(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct bench *bench = state;
	tb_trial_counter(trial, TB_FAULTS_PER_CYCLE,
			 tb_counter(&trial->counters, TB_PAGE_FAULTS) / cycles_of_all(bench));
	return tb_thread_set_run(bench->thread_set, check_and_close, bench, err);
}

static void workspace_teardown(void *state)
{
	struct bench *bench = state;
	tb_thread_set_end(bench->thread_set);
	for (unsigned i = 0; i < bench->threads; i++)
		tb_workspace_close(&bench->states[i].workspace);
	free(bench->states);
	tb_end_device(&bench->used);
}

static double workspace_seconds(const struct tb_request *request)
{
	const double warm_up_seconds = 0.015;
	const double gpu_seconds = 0.15; /* the driver takes about 0.1 ms for each allocation */
	if (tb_axes_meet(&request->axes, TB_BACKEND "=cuda"))
		return gpu_seconds;
	return warm_up_seconds + TIMED_NS / 1e9;
}

static void describe(const struct tb_dict *axes, struct tb_traits *traits)
{
	traits->malloc_axis = "allocator";
	if (tb_axes_meet(axes, "backend=cpu allocator=malloc"))
		traits->malloc_use = TB_PLAIN_MALLOC;
	if (tb_axes_meet(axes, "allocator=malloc-tuned"))
		traits->malloc_use = TB_TUNED_MALLOC;
}

#define ALLOCATOR_AXIS(values, condition)                                                          \
	{                                                                                          \
		.name = "allocator", .help = "malloc, or the memory of the arena",                 \
		.defaults = (values), .words = "malloc,malloc-tuned,ram,mmap,async,device,pinned", \
		.only_when = (condition)                                                           \
	}
#define WITH_ARENA "allocator=ram,mmap,device,pinned"

static const struct tb_axis axes[] = {
	TB_BACKEND_AXIS,
	TB_DEVICE_AXIS,
	ALLOCATOR_AXIS("malloc,malloc-tuned,ram,mmap", TB_BACKEND "=cpu"),
	ALLOCATOR_AXIS("malloc,async,device,pinned", TB_BACKEND "=cuda"),
	{ .name = TB_CAPACITY_AXIS,
	  .help = "bytes in each thread's arena",
	  .defaults = "4Mi,16Mi",
	  .min = 1,
	  .max = UINT64_C(1) << 44,
	  .only_when = WITH_ARENA },
	{ .name = "mode",
	  .help = "whether what does not fit lasts one cycle or several",
	  .neutral = "scoped",
	  .words = "scoped,cyclic",
	  .only_when = WITH_ARENA },
	TB_ONE_SUBMITTER_AXIS,
	{ 0 },
};

const struct tb_bench tb_bench_workspace = {
	.name = "workspace",
	.title = "allocating from {allocator} on {backend}",
	.metric = "time per allocation, as one thread sees it",
	.unit = "ns",
	.workload_version = 4,
	.axes = axes,
	.traits.is_per_thread = true,
	.describe = describe,
	.expected_seconds = workspace_seconds,
	.caller_only_waits = true,
	.state_size = sizeof(struct bench),
	.setup = workspace_setup,
	.run = workspace_run,
	.verify = workspace_verify,
	.teardown = workspace_teardown,
};
