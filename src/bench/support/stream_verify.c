/* What the kernels left behind: their order, their results and their times. */
#include <inttypes.h>
#include <math.h>

#include "bench/support/submitters.h"
#include "stats/overlap.h"

struct spans {
	struct tb_span *items;
	size_t count;
	uint64_t origin; /* a double cannot hold the GPU's clock to the nanosecond */
};

static void *download(struct tb_submitters *submitters, const void *from, size_t bytes,
		      struct tb_error *err)
{
	struct tb_device *device = submitters->lease.device;
	void *copy = tb_alloc(1, bytes);
	if (device->ops->transfer(device, TB_TO_HOST, copy, from, bytes, err))
		return copy;
	free(copy);
	return NULL;
}

/* A kernel lasts from its first block's start to its last block's end. */
static void add_span(struct spans *spans, const struct tb_stamp *stamps, unsigned blocks)
{
	struct tb_span span = { INFINITY, -INFINITY, 0 };
	if (!stamps->end)
		return;
	spans->origin = spans->origin ? spans->origin : stamps->start;
	for (unsigned block = 0; block < blocks; block++) {
		span.start =
			fmin(span.start, (double)(int64_t)(stamps[block].start - spans->origin));
		span.end = fmax(span.end, (double)(int64_t)(stamps[block].end - spans->origin));
	}
	span.busy = stamps->cpu ? (double)stamps->cpu : span.end - span.start;
	*TB_PUSH(spans) = span;
}

static bool gather_spans(struct tb_submitters *submitters, struct spans *spans,
			 struct tb_error *err)
{
	unsigned blocks = submitters->options.blocks;
	for (unsigned i = 0; i < submitters->options.threads; i++) {
		const struct tb_script *script = &submitters->scripts[i];
		struct tb_stamp *stamps =
			download(submitters, script->stamps,
				 (size_t)script->kernels * blocks * sizeof(*stamps), err);
		if (!stamps)
			return false;
		for (size_t kernel = 0; kernel < script->kernels; kernel++)
			add_span(spans, stamps + kernel * blocks, blocks);
		free(stamps);
	}
	return true;
}

/* Apart from the timed batches, since reading clocks costs as much as an empty kernel. */
static bool count_overlap(struct tb_submitters *submitters, struct tb_trial *trial,
			  struct tb_error *err)
{
	struct spans spans = { 0 };
	double busy = 0;
	for (unsigned i = 0; i < submitters->options.threads; i++)
		submitters->scripts[i].stamped = true;
	submitters->batches = 1;
	bool played = (!submitters->options.graph ||
		       tb_thread_set_run_in_turn(submitters->thread_set, tb_script_capture,
						 submitters, err)) &&
		      tb_thread_set_run(submitters->thread_set, tb_script_play, submitters, err) &&
		      gather_spans(submitters, &spans, err);
	TB_EACH(span, &spans)
		busy += span->busy;
	double kernel_ns = spans.count ? busy / (double)spans.count : NAN;
	bool resolved = kernel_ns >= 4 * submitters->lease.device->timer_step_ns;
	tb_trial_counter(trial, TB_KERNEL_NS, resolved ? kernel_ns : NAN);
	tb_trial_counter(trial, TB_OVERLAP, resolved ? tb_overlap(spans.items, spans.count) : NAN);
	free(spans.items);
	return played;
}

static bool check_cells(struct tb_submitters *submitters, const struct tb_script *script,
			struct tb_error *err)
{
	struct tb_cell *cells =
		download(submitters, script->cells,
			 script->cell_count * script->cell_stride * sizeof(*cells), err);
	bool right = cells != NULL;
	for (size_t i = 0; right && i < script->cell_count; i++) {
		const struct tb_cell *cell = &cells[i * script->cell_stride];
		uint32_t wanted = (uint32_t)(script->steps_per_cell[i] * script->batches_played);
		if (cell->finished != wanted)
			right = tb_fail(err,
					"wrong count: %" PRIu32 " of %" PRIu32 " kernels finished",
					cell->finished, wanted);
		else if (cell->faults)
			right = tb_fail(
				err,
				"wrong order or result: the kernels of one stream saw %" PRIu32
				" faults",
				cell->faults);
	}
	free(cells);
	return right;
}

static bool check_buffers(struct tb_submitters *submitters, const struct tb_stream_buffers *buffers,
			  struct tb_error *err)
{
	struct tb_device *device = submitters->lease.device;
	if (buffers->product)
		return device->ops->transfer(device, TB_TO_HOST, submitters->matrices.c,
					     buffers->product, submitters->matrices.output_bytes,
					     err) &&
		       tb_matrices_check(&submitters->matrices, err);
	return !buffers->returned ||
	       memcmp(buffers->returned, submitters->outgoing, submitters->options.copy_bytes) ==
		       0 ||
	       tb_fail(err, "wrong copy: the bytes came back changed");
}

bool tb_submitters_verify(struct tb_submitters *submitters, struct tb_trial *trial,
			  struct tb_error *err)
{
	bool right = count_overlap(submitters, trial, err);
	for (unsigned i = 0; right && i < submitters->options.threads; i++)
		right = check_cells(submitters, &submitters->scripts[i], err);
	for (size_t index = 0; right && index < submitters->buffer_count; index++)
		right = check_buffers(submitters, &submitters->buffers[index], err);
	return right;
}
