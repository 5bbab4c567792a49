/* Workspaces against malloc, on a cycle of tensor-like sizes whose every page is touched. */
#include "backend/workspace.h"

#include <math.h>
#include <stdalign.h>

#include "bench/support/thread_set.h"
#include "bench/support/use_device.h"
#include "util/random.h"

enum { TENSORS = 64, PAGE = 4096, WARM_UP_CYCLES = 4, TIMED_NS = 10000000, MIX_BYTES = 16 << 20 };

struct seat {
	alignas(TB_CACHE_LINE) struct tb_workspace workspace;
	char *tensors[TENSORS];
};

struct bench {
	struct tb_workspace_options options;
	struct tb_device_lease lease;
	struct tb_thread_set *thread_set;
	struct seat *seats;
	unsigned threads;
	size_t sizes[TENSORS], cycles;
};

static bool on_device(const struct bench *bench)
{
	return bench->options.device && bench->options.memory == TB_DEVICE_MEMORY;
}

/* Writes its number on every page and in its last word. Device memory has no faults to provoke. */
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

static bool fill_cycle(const struct bench *bench, struct seat *seat, struct tb_error *err)
{
	for (uint32_t i = 0; i < TENSORS; i++) {
		seat->tensors[i] = tb_workspace_allocate(&seat->workspace, bench->sizes[i], err);
		if (!seat->tensors[i] || !touch(bench, seat->tensors[i], i, err))
			return false;
	}
	return true;
}

static bool open_seat(void *context, unsigned member, struct tb_error *err)
{
	const struct bench *bench = context;
	struct tb_device *device = bench->options.device;
	return (!device || device->ops->attach(device, err)) &&
	       tb_workspace_open(&bench->seats[member].workspace, &bench->options, err);
}

static bool run_cycles(void *context, unsigned member, struct tb_error *err)
{
	const struct bench *bench = context;
	struct seat *seat = &bench->seats[member];
	seat->workspace.spills = 0;
	for (size_t cycle = 0; cycle < bench->cycles; cycle++) {
		if (!fill_cycle(bench, seat, err))
			return false;
		tb_workspace_end_cycle(&seat->workspace);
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
	return found == number || tb_fail(err, "wrong contents: tensor %u was overwritten", number);
}

static bool check_and_close(void *context, unsigned member, struct tb_error *err)
{
	const struct bench *bench = context;
	struct seat *seat = &bench->seats[member];
	bool right = fill_cycle(bench, seat, err);
	for (uint32_t i = 0; right && i < TENSORS; i++)
		right = holds(bench, seat->tensors[i], i, err) &&
			holds(bench, seat->tensors[i] + bench->sizes[i] - sizeof(i), i, err);
	tb_workspace_close(&seat->workspace);
	for (int kind = 0; right && kind < TB_BYTES_KINDS; kind++)
		right = seat->workspace.held[kind] == 0 ||
			tb_fail(err, "the tracker ends at %zu bytes, not 0",
				seat->workspace.held[kind]);
	return right;
}

static bool choose_memory(struct bench *bench, struct tb_trial *trial, struct tb_error *err)
{
	const char *allocator = tb_trial_text(trial, "allocator");
	bool on_gpu = tb_trial_is(trial, "backend", "cuda");
	if (!tb_has_word(on_gpu ? "malloc device pinned" : "malloc ram mmap", " ", allocator)) {
		tb_error_cause(err, "this back end has no %s allocator", allocator);
		return tb_trial_skip(trial, "backend");
	}
	if (on_gpu && !tb_use_gpu(&bench->lease, trial, false, err))
		return false;
	bench->options = (struct tb_workspace_options){
		.capacity = tb_trial_count(trial, "capacity"),
		.cyclic = tb_trial_is(trial, "mode", "cyclic"),
		.in_file = tb_equal(allocator, "mmap"),
		.device = bench->lease.device,
		.memory = tb_equal(allocator, "pinned") ? TB_PINNED_MEMORY : TB_DEVICE_MEMORY,
	};
	return on_device(bench) ||
	       tb_trial_fits_memory(
		       trial,
		       (double)bench->threads * (double)(bench->options.capacity + MIX_BYTES), err);
}

static bool workspace_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct bench *bench = state;
	uint64_t random = 1;
	/* From 256 bytes to 1 MiB, as many of each magnitude: biases to activations. */
	for (size_t i = 0; i < TENSORS; i++)
		bench->sizes[i] = (size_t)(256 + 4 * (tb_random(&random) % 64)) << (i * 5 % 12);
	bench->threads = tb_trial_threads(trial);
	bench->seats = tb_alloc_aligned(bench->threads, sizeof(*bench->seats));
	bench->cycles = WARM_UP_CYCLES;
	if (!choose_memory(bench, trial, err) ||
	    !(bench->thread_set = tb_thread_set_start(bench->threads, "tb-cycle", err)) ||
	    !tb_thread_set_run(bench->thread_set, open_seat, bench, err))
		return false;
	/* The first pass faults the pages in; the second tells how many cycles fill the time. */
	for (int pass = 0; pass < 2; pass++)
		if (!tb_thread_set_run(bench->thread_set, run_cycles, bench, err))
			return false;
	bench->cycles = 1 + (size_t)WARM_UP_CYCLES * TIMED_NS /
				    (size_t)(tb_thread_set_elapsed_ns(bench->thread_set) + 1);
	return true;
}

static bool workspace_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct bench *bench = state;
	const struct tb_workspace *first = &bench->seats->workspace;
	if (!tb_thread_set_run(bench->thread_set, run_cycles, bench, err))
		return false;
	double allocations = (double)bench->cycles * TENSORS * bench->threads;
	trial->value = (double)tb_thread_set_elapsed_ns(bench->thread_set) / allocations;
	tb_trial_counter(trial, TB_ALLOCATIONS, allocations);
	tb_trial_counter(trial, TB_SPILLS, (double)first->spills / (double)bench->cycles);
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
			 tb_counter(&trial->counters, TB_PAGE_FAULTS) / (double)bench->cycles /
				 bench->threads);
	return tb_thread_set_run(bench->thread_set, check_and_close, bench, err);
}

static void workspace_teardown(void *state)
{
	struct bench *bench = state;
	tb_thread_set_end(bench->thread_set);
	for (unsigned i = 0; i < bench->threads; i++)
		tb_workspace_close(&bench->seats[i].workspace);
	free(bench->seats);
	tb_lease_end(&bench->lease);
}

#define ALLOCATOR_AXIS(values, condition)                                       \
	{                                                                       \
		.name = "allocator", .help = "the heap, or where the arena is", \
		.defaults = (values), .words = "malloc,ram,mmap,device,pinned", \
		.only_when = (condition)                                        \
	}
#define WITH_ARENA "allocator=ram,mmap,device,pinned"

static const struct tb_axis axes[] = {
	TB_BACKEND_AXIS,
	TB_DEVICE_AXIS,
	ALLOCATOR_AXIS("malloc,ram,mmap", "backend=cpu"),
	ALLOCATOR_AXIS("malloc,device,pinned", "backend=cuda"),
	{ .name = "capacity",
	  .help = "bytes in each thread's arena",
	  .defaults = "4Mi,16Mi",
	  .min = 1,
	  .max = UINT64_C(1) << 44,
	  .only_when = WITH_ARENA },
	{ .name = "mode",
	  .help = "whether overflow spills or is pinned",
	  .neutral = "scoped",
	  .words = "scoped,cyclic",
	  .only_when = WITH_ARENA },
	TB_ONE_SUBMITTER_AXIS,
	{ 0 },
};

const struct tb_bench tb_bench_workspace = {
	.name = "workspace",
	.metric = "time per allocation",
	.unit = "ns",
	.workload_version = 1,
	.axes = axes,
	.state_size = sizeof(struct bench),
	.setup = workspace_setup,
	.run = workspace_run,
	.verify = workspace_verify,
	.teardown = workspace_teardown,
};
