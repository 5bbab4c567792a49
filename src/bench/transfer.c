/* The bandwidth of the link to a GPU, or between two: large copies, with no kernel in between. */
#include "bench/support/gpu_timer.h"
#include "bench/support/thread_set.h"
#include "os/os.h"

enum { WARM_UP_NS = 10000000, TIMED_NS = 50000000, MOST_WAYS = 2 };

/* One direction. It has a thread of its own, since a copy of pageable memory blocks its thread. */
struct way {
	enum { UP, DOWN, TO_PEER } direction;
	void *stream;
	uint32_t *host; /* the source of an upload, and where every copy is checked */
	void *own, *peers;
};

struct transfer {
	struct tb_used_device used, peer;
	struct tb_gpu_timer timer;
	struct tb_thread_set *thread_set;
	struct tb_trial *trial;
	struct way ways[MOST_WAYS];
	unsigned way_count;
	size_t bytes;
	bool is_pinned;
	uint64_t copies;
};

static uint32_t word_at(size_t index)
{
	return (uint32_t)index + 1;
}

static size_t word_count(const struct transfer *transfer)
{
	return transfer->bytes / sizeof(uint32_t);
}

/* Before the host's buffer is touched, so that it lies on the GPU's NUMA node. */
static void move_near_gpu(struct tb_trial *trial)
{
	hwloc_bitmap_t cpus = tb_cpuset_parse(trial->request->gpu.nearby_cpus);
	if (cpus && !trial->request->bound_cpus && tb_os_bind(cpus))
		tb_trial_detail(trial, TB_BOUND_CPUS, trial->request->gpu.nearby_cpus);
	hwloc_bitmap_free(cpus);
}

static bool allocate_host(struct transfer *transfer, struct way *way, struct tb_error *err)
{
	if (transfer->is_pinned)
		return tb_use_memory(&transfer->used, TB_PINNED_MEMORY, transfer->bytes, 0,
				     &way->host, err);
	way->host = malloc(transfer->bytes);
	return way->host || tb_fail(err, "cannot allocate the host's buffer");
}

/* Leaves the words at the source, and zeros at the destination. */
static bool prepare_way(void *context, unsigned member, struct tb_error *err)
{
	struct transfer *transfer = context;
	struct tb_device *device = transfer->used.device;
	struct way *way = &transfer->ways[member];
	move_near_gpu(transfer->trial);
	if (!device->ops->attach(device, err) || !allocate_host(transfer, way, err) ||
	    !tb_use_memory(&transfer->used, TB_DEVICE_MEMORY, transfer->bytes, 0, &way->own, err) ||
	    !device->ops->create_stream(device, TB_NORMAL_STREAM, &way->stream, err))
		return false;
	*TB_PUSH(&transfer->timer.streams) = way->stream;
	for (size_t i = 0; i < word_count(transfer); i++)
		way->host[i] = word_at(i);
	if (way->direction == UP)
		return true;
	if (!device->ops->transfer(device, TB_TO_DEVICE, way->own, way->host, transfer->bytes, err))
		return false;
	memset(way->host, 0, transfer->bytes);
	return true;
}

static bool copy_once(const struct transfer *transfer, const struct way *way, struct tb_error *err)
{
	struct tb_device *device = transfer->used.device;
	if (way->direction == UP)
		return device->ops->copy(device, way->stream, TB_TO_DEVICE, way->own, way->host,
					 transfer->bytes, err);
	if (way->direction == DOWN)
		return device->ops->copy(device, way->stream, TB_TO_HOST, way->host, way->own,
					 transfer->bytes, err);
	return device->ops->copy_to_peer(device, way->stream, transfer->peer.device, way->peers,
					 way->own, transfer->bytes, err);
}

static bool submit_way(void *context, unsigned member, struct tb_error *err)
{
	const struct transfer *transfer = context;
	for (uint64_t copy = 0; copy < transfer->copies; copy++)
		if (!copy_once(transfer, &transfer->ways[member], err))
			return false;
	return true;
}

static bool submit(void *context, uint64_t copies, struct tb_error *err)
{
	struct transfer *transfer = context;
	transfer->copies = copies;
	return tb_thread_set_run(transfer->thread_set, submit_way, transfer, err);
}

static bool prepare_peer(struct transfer *transfer, struct tb_trial *trial, struct tb_error *err)
{
	struct tb_device *device = transfer->used.device;
	bool is_direct = false;
	if (!tb_use_peer_gpu(&transfer->peer, trial, err) ||
	    !tb_gpu_has_room(transfer->peer.device, trial, (double)transfer->bytes, TB_BYTES_AXIS,
			     err) ||
	    !tb_use_memory(&transfer->peer, TB_DEVICE_MEMORY, transfer->bytes, 0,
			   &transfer->ways[0].peers, err) ||
	    !device->ops->attach(device, err) ||
	    !device->ops->connect(device, transfer->peer.device, &is_direct, err))
		return false;
	tb_trial_detail(trial, TB_PEER_PATH, is_direct ? "direct" : "through the host");
	return true;
}

static void choose_ways(struct transfer *transfer, const struct tb_trial *trial)
{
	bool both = tb_trial_is(trial, "direction", "both");
	if (both || tb_trial_is(trial, "direction", "up"))
		transfer->ways[transfer->way_count++].direction = UP;
	if (both || tb_trial_is(trial, "direction", "down"))
		transfer->ways[transfer->way_count++].direction = DOWN;
	if (transfer->way_count == 0)
		transfer->ways[transfer->way_count++].direction = TO_PEER;
}

static bool transfer_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct transfer *transfer = state;
	choose_ways(transfer, trial);
	transfer->trial = trial;
	transfer->bytes =
		tb_trial_count(trial, TB_BYTES_AXIS) / sizeof(uint32_t) * sizeof(uint32_t);
	transfer->is_pinned = tb_trial_is(trial, "memory", "pinned");
	double all_bytes = (double)transfer->bytes * transfer->way_count;
	if (!tb_use_gpu(&transfer->used, trial, false, err) ||
	    !tb_gpu_has_room(transfer->used.device, trial, all_bytes, TB_BYTES_AXIS, err))
		return false;
	if (!tb_trial_fits_memory(trial, all_bytes, err))
		return tb_trial_skip(trial, TB_BYTES_AXIS);
	if (transfer->ways[0].direction == TO_PEER && !prepare_peer(transfer, trial, err))
		return false;
	transfer->timer =
		(struct tb_gpu_timer){ transfer->used.device, .submit = submit, transfer };
	transfer->thread_set = tb_thread_set_start(transfer->way_count, "tb-copy", err);
	return transfer->thread_set &&
	       tb_thread_set_run_in_turn(transfer->thread_set, prepare_way, transfer, err) &&
	       tb_gpu_timer_warm_up(&transfer->timer, WARM_UP_NS, err);
}

static bool transfer_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct transfer *transfer = state;
	if (!tb_gpu_timer_measure(&transfer->timer, TIMED_NS, trial, err))
		return false;
	trial->value = (double)transfer->bytes * transfer->way_count / transfer->timer.ns_each;
	return true;
}

/* Brings what arrived into the host's buffer. */
static bool fetch(const struct transfer *transfer, const struct way *way, struct tb_error *err)
{
	bool is_up = way->direction == UP;
	struct tb_device *device = is_up ? transfer->used.device : transfer->peer.device;
	if (way->direction == DOWN)
		return true;
	return device->ops->attach(device, err) &&
	       device->ops->transfer(device, TB_TO_HOST, way->host, is_up ? way->own : way->peers,
				     transfer->bytes, err);
}

static bool transfer_verify(void *state, struct tb_trial *trial, struct tb_error *err)
{
	(void)trial;
	const struct transfer *transfer = state;
	for (const struct way *way = transfer->ways; way < transfer->ways + transfer->way_count;
	     way++) {
		if (!fetch(transfer, way, err))
			return false;
		for (size_t i = 0; i < word_count(transfer); i++)
			if (way->host[i] != word_at(i))
				return tb_fail(err, "wrong copy: word %zu arrived changed", i);
	}
	return true;
}

static void transfer_teardown(void *state)
{
	struct transfer *transfer = state;
	struct tb_device *device = transfer->used.device;
	tb_thread_set_end(transfer->thread_set);
	/* After a failure, copies may still be under way. */
	if (device && device->ops->attach(device, &(struct tb_error){ 0 }))
		device->ops->finish(device, &(struct tb_error){ 0 });
	for (unsigned i = 0; device && i < transfer->way_count; i++) {
		if (transfer->ways[i].stream)
			device->ops->destroy_stream(device, transfer->ways[i].stream);
		if (!transfer->is_pinned)
			free(transfer->ways[i].host);
	}
	tb_gpu_timer_free(&transfer->timer);
	tb_end_device(&transfer->used);
	tb_end_device(&transfer->peer);
}

static double transfer_seconds(const struct tb_request *request)
{
	/* To pin or fault in a buffer, fill it and check it. */
	const double prepared_bytes_per_second = 1e9;
	double ways = tb_axes_meet(&request->axes, "direction=both") ? MOST_WAYS : 1;
	return (WARM_UP_NS + TIMED_NS) / 1e9 +
	       ways * tb_dict_number(&request->axes, TB_BYTES_AXIS) / prepared_bytes_per_second;
}

static void describe(const struct tb_dict *axes, struct tb_traits *traits)
{
	traits->needs_peer_gpu = tb_axes_meet(axes, "direction=peer");
	if (tb_axes_meet(axes, "direction=up memory=pinned"))
		traits->card = TB_CARD_UPLOAD;
}

static const struct tb_axis axes[] = {
	TB_BACKEND_AXIS,
	TB_DEVICE_AXIS,
	{ .name = "direction",
	  .help = "to the GPU, from it, both at once, or to the next GPU",
	  .defaults = "up,down,both,peer",
	  .words = "up,down,both,peer" },
	{ .name = "memory",
	  .help = "the kind of the host's memory",
	  .defaults = "pinned,pageable",
	  .words = "pinned,pageable",
	  .only_when = "direction=up,down,both" },
	{ .name = TB_BYTES_AXIS,
	  .help = "size of each copy",
	  .neutral = "134217728",
	  .min = sizeof(uint32_t),
	  .max = UINT64_C(1) << 44 },
	TB_FIXED_THREADS_AXIS(1),
	{ 0 },
};

const struct tb_bench tb_bench_transfer = {
	.name = "transfer",
	.title = "copies on {backend}",
	.metric = "copy bandwidth",
	.unit = "GB/s",
	.higher_is_better = true,
	.workload_version = 2,
	.axes = axes,
	.only_when = TB_BACKEND "=cuda",
	.traits.has_fixed_threads = true,
	.describe = describe,
	.quick_cases = { "backend=cuda direction=up memory=pinned" },
	.expected_seconds = transfer_seconds,
	.state_size = sizeof(struct transfer),
	.setup = transfer_setup,
	.run = transfer_run,
	.verify = transfer_verify,
	.teardown = transfer_teardown,
};
