/* Writes and plays one thread's batch. */
#include "bench/support/submitters.h"
#include "os/clock.h"

/* Items for one thread. Well under the thousand pending launches at which CUDA blocks. */
static unsigned items_in_batch(const struct tb_submitters_options *options)
{
	static const unsigned in_all[] = { [TB_WORK_EMPTY] = 256,
					   [TB_WORK_SPIN] = 64,
					   [TB_WORK_GEMM] = 16,
					   [TB_WORK_COPY] = 32,
					   [TB_WORK_NESTED] = 64 };
	/* A launch rate needs long batches from every thread; for the others the total counts. */
	bool rate = options->work == TB_WORK_EMPTY || options->work == TB_WORK_NESTED;
	bool large = options->work == TB_WORK_GEMM && options->size > 1024;
	unsigned share = (large ? 4 : in_all[options->work]) / (rate ? 1 : options->threads);
	return TB_MAX(1, (share + options->logical - 1) / options->logical) * options->logical;
}

struct writer {
	struct tb_submitters *submitters;
	struct tb_script *script;
	unsigned *lane_of_stream; /* by pool index, plus one */
	uint32_t spin_result;
};

static struct tb_action *add(struct writer *writer, int kind, unsigned logical)
{
	struct tb_action *action = TB_PUSH(&writer->script->actions);
	action->kind = kind;
	action->logical = logical;
	return action;
}

static struct tb_stamp *next_stamps(struct writer *writer)
{
	return writer->script->stamps +
	       (size_t)writer->script->kernels++ * writer->submitters->options.blocks;
}

/* One lane for each real stream, so that logical streams that collide are seen to run in turn. */
static struct tb_step *add_step(struct writer *writer, unsigned logical, bool counts)
{
	const struct tb_submitters_options *options = &writer->submitters->options;
	struct tb_script *script = writer->script;
	unsigned lane =
		writer->lane_of_stream[tb_stream_select(writer->submitters->pool, logical)->index] -
		1;
	struct tb_step *step = &add(writer, TB_ACT_STEP, logical)->step;
	*step = (struct tb_step){ .lane = script->cells + lane * script->cell_stride,
				  .position = script->steps_per_cell[lane]++,
				  .grain = options->grain,
				  .expected = writer->spin_result,
				  .blocks = options->blocks,
				  .stamps = counts ? next_stamps(writer) : NULL };
	return step;
}

static void add_chain(struct writer *writer, unsigned item)
{
	struct tb_script *script = writer->script;
	size_t cell = script->streams.count + item;
	script->steps_per_cell[cell] = TB_CHAIN_LINKS;
	for (unsigned link = 0; link < TB_CHAIN_LINKS; link++) {
		unsigned logical = (item + link) % TB_MAX(writer->submitters->options.logical, 1);
		if (link > 0)
			add(writer, TB_ACT_FOLLOW, logical);
		struct tb_step *step = add_step(writer, logical, true);
		step->chain = script->cells + cell * script->cell_stride;
		step->link = link;
	}
}

static void add_item(struct writer *writer, unsigned item, bool last_on_stream)
{
	unsigned logical = item % TB_MAX(writer->submitters->options.logical, 1);
	switch (writer->submitters->options.work) {
	case TB_WORK_EMPTY:
	case TB_WORK_SPIN:
		add_step(writer, logical, true);
		break;
	case TB_WORK_GEMM:
		add(writer, TB_ACT_GEMM, logical)->step.stamps = next_stamps(writer);
		if (last_on_stream)
			add_step(writer, logical, false);
		break;
	case TB_WORK_COPY:
		add(writer, TB_ACT_UPLOAD, logical);
		add_step(writer, logical, true);
		add(writer, TB_ACT_DOWNLOAD, logical);
		break;
	case TB_WORK_NESTED:
		add_chain(writer, item);
		break;
	}
}

static bool take_streams(struct writer *writer, struct tb_error *err)
{
	struct tb_submitters *submitters = writer->submitters;
	for (unsigned logical = 0; logical < submitters->options.logical; logical++) {
		const struct tb_stream *stream = tb_stream_select(submitters->pool, logical);
		writer->script->buffers[stream->index].used = true;
		if (!writer->lane_of_stream[stream->index]) {
			*TB_PUSH(&writer->script->streams) = stream->real;
			writer->lane_of_stream[stream->index] =
				(unsigned)writer->script->streams.count;
		}
		if (submitters->options.work == TB_WORK_GEMM &&
		    !tb_stream_handle(submitters->pool, TB_BLAS_HANDLE, err))
			return false;
	}
	return true;
}

static bool allocate_records(struct tb_submitters *submitters, struct tb_script *script,
			     unsigned items, struct tb_error *err)
{
	bool nested = submitters->options.work == TB_WORK_NESTED;
	size_t stamps = (size_t)items * (nested ? TB_CHAIN_LINKS : 1) * submitters->options.blocks;
	script->cell_stride = TB_CACHE_LINE / sizeof(*script->cells);
	script->cell_count = script->streams.count + (nested ? items : 0);
	script->steps_per_cell = tb_alloc(script->cell_count, sizeof(*script->steps_per_cell));
	return tb_lease_memory(&submitters->lease, TB_DEVICE_MEMORY,
			       script->cell_count * TB_CACHE_LINE, 0, &script->cells, err) &&
	       tb_lease_memory(&submitters->lease, TB_DEVICE_MEMORY,
			       stamps * sizeof(*script->stamps), 0, &script->stamps, err);
}

bool tb_script_write(void *context, unsigned member, struct tb_error *err)
{
	struct tb_submitters *submitters = context;
	struct tb_device *device = submitters->lease.device;
	struct tb_script *script = &submitters->scripts[member];
	struct writer writer = { submitters, script,
				 tb_alloc(submitters->options.pool.size, sizeof(unsigned)),
				 tb_spin(submitters->options.grain) };
	unsigned items = items_in_batch(&submitters->options);
	bool ready = device->ops->attach(device, err) && take_streams(&writer, err) &&
		     allocate_records(submitters, script, items, err) &&
		     device->ops->create_event(device, &script->event, err);
	for (unsigned item = 0; ready && item < items; item++)
		add_item(&writer, item, item + submitters->options.logical >= items);
	TB_EACH(action, &script->actions)
		if (action->kind == TB_ACT_STEP)
			action->step.period =
				script->steps_per_cell[(size_t)(action->step.lane - script->cells) /
						       script->cell_stride];
	free(writer.lane_of_stream);
	return ready;
}

static bool act(struct tb_submitters *submitters, const struct tb_script *script,
		const struct tb_action *action, struct tb_error *err)
{
	struct tb_device *device = submitters->lease.device;
	const struct tb_stream *previous =
		action->kind == TB_ACT_FOLLOW ? tb_stream_current(submitters->pool) : NULL;
	const struct tb_stream *stream = tb_stream_select(submitters->pool, action->logical);
	const struct tb_stream_buffers *buffers = &script->buffers[stream->index];
	struct tb_step step = action->step;
	step.stamps = script->stamped ? step.stamps : NULL;
	if (previous)
		return device->ops->depend(device, stream->real, previous->real, script->event,
					   err);
	if (action->kind == TB_ACT_STEP)
		return device->ops->step(device, stream->real, &step, err);
	if (action->kind == TB_ACT_UPLOAD)
		return device->ops->copy(device, stream->real, TB_TO_DEVICE, buffers->staged,
					 submitters->outgoing, submitters->options.copy_bytes, err);
	if (action->kind == TB_ACT_DOWNLOAD)
		return device->ops->copy(device, stream->real, TB_TO_HOST, buffers->returned,
					 buffers->staged, submitters->options.copy_bytes, err);
	struct tb_product product = { submitters->options.size,
				      submitters->options.dtype,
				      submitters->a,
				      submitters->b,
				      buffers->product,
				      step.stamps };
	void *handle = tb_stream_handle(submitters->pool, TB_BLAS_HANDLE, err);
	return handle && device->ops->gemm(device, handle, &product, err);
}

static bool submit_actions(struct tb_submitters *submitters, const struct tb_script *script,
			   struct tb_error *err)
{
	TB_EACH(action, &script->actions)
		if (!act(submitters, script, action, err))
			return false;
	return true;
}

/* A capture spans several streams by forking from the first and joining it again. */
static bool link_streams(struct tb_device *device, const struct tb_script *script, bool fork,
			 struct tb_error *err)
{
	void *first = script->streams.items[0];
	for (size_t i = 1; i < script->streams.count; i++) {
		void *other = script->streams.items[i];
		if (!device->ops->depend(device, fork ? other : first, fork ? first : other,
					 script->event, err))
			return false;
	}
	return true;
}

bool tb_script_capture(void *context, unsigned member, struct tb_error *err)
{
	struct tb_submitters *submitters = context;
	struct tb_device *device = submitters->lease.device;
	struct tb_script *script = &submitters->scripts[member];
	struct tb_error later;
	if (script->graph)
		device->ops->destroy_graph(device, script->graph);
	script->graph = NULL;
	if (!device->ops->begin_capture(device, script->streams.items[0], err))
		return false;
	bool captured = link_streams(device, script, true, err) &&
			submit_actions(submitters, script, err) &&
			link_streams(device, script, false, err);
	return device->ops->end_capture(device, script->streams.items[0], &script->graph,
					captured ? err : &later) &&
	       captured;
}

bool tb_script_play(void *context, unsigned member, struct tb_error *err)
{
	struct tb_submitters *submitters = context;
	struct tb_device *device = submitters->lease.device;
	struct tb_script *script = &submitters->scripts[member];
	script->submit_cpu_ns = 0;
	for (uint64_t batch = 0; batch < submitters->batches; batch++, script->batches_played++) {
		int64_t start = tb_thread_cpu_ns();
		if (!(script->graph ? device->ops->launch_graph(device, script->streams.items[0],
								script->graph, err)
				    : submit_actions(submitters, script, err)))
			return false;
		script->submit_cpu_ns += tb_thread_cpu_ns() - start;
		for (size_t i = 0; i < (script->graph ? 1 : script->streams.count); i++)
			if (!device->ops->synchronize(device, script->streams.items[i], err))
				return false;
	}
	return true;
}
