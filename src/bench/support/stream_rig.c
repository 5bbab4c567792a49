#include "bench/support/stream_rig.h"

#include <math.h>

#include "bench/support/use_blas.h"
#include "util/number.h"

enum { CPU_TIMED_NS = 10000000, GPU_TIMED_NS = 100000000 };

static const uint32_t SPOILED = 0xFFFFFFFF;

static unsigned streams_in_use(const struct tb_rig_options *options)
{
	return TB_MIN(options->pool.size, options->threads * options->logical);
}

static bool open_cpu(struct tb_rig *rig, struct tb_trial *trial, struct tb_error *err)
{
	bool multiplies = rig->options.work == TB_WORK_GEMM;
	if (multiplies && !tb_use_blas(&rig->blas, trial, err))
		return false;
	if (multiplies && streams_in_use(&rig->options) > 1 &&
	    !tb_blas_allows_callers(&rig->blas, err))
		return tb_trial_skip(trial, "blas");
	rig->lease.device =
		tb_cpu_device_open(multiplies ? &rig->blas : NULL, rig->options.blas_threads,
				   (unsigned)fmax(1, tb_json_number(trial->context, "cpus")));
	return true;
}

/* Older GPUs would run these as plain f32, under a name that promises tensor cores. */
static bool check_dtype(const struct tb_rig *rig, struct tb_trial *trial, struct tb_error *err)
{
	enum tb_dtype dtype = rig->options.dtype;
	double capability = rig->lease.device->capability;
	if ((dtype != TB_TF32 && dtype != TB_BF16) || !(capability < 80))
		return true;
	tb_error_cause(err, "%s needs capability 8.0, and this GPU has %.1f", tb_dtype_names[dtype],
		       capability / 10);
	return tb_trial_skip(trial, "dtype");
}

static bool upload(struct tb_rig *rig, const void *from, size_t bytes, void **to,
		   struct tb_error *err)
{
	struct tb_device *device = rig->lease.device;
	return tb_lease_memory(&rig->lease, TB_DEVICE_MEMORY, bytes, 0, to, err) &&
	       device->ops->transfer(device, TB_TO_DEVICE, *to, from, bytes, err);
}

static bool prepare_inputs(struct tb_rig *rig, struct tb_error *err)
{
	const struct tb_rig_options *options = &rig->options;
	struct tb_matrices *matrices = &rig->matrices;
	if (options->work == TB_WORK_GEMM)
		return tb_matrices_create(matrices, options->size, options->dtype, err) &&
		       upload(rig, matrices->a, matrices->input_bytes, &rig->a, err) &&
		       upload(rig, matrices->b, matrices->input_bytes, &rig->b, err);
	if (options->work != TB_WORK_COPY)
		return true;
	if (!tb_lease_memory(&rig->lease, TB_PINNED_MEMORY, options->copy_bytes, 0, &rig->outgoing,
			     err))
		return false;
	for (size_t i = 0; i < options->copy_bytes; i++)
		((unsigned char *)rig->outgoing)[i] = (unsigned char)(i % 251);
	return true;
}

static double host_bytes_needed(const struct tb_rig_options *options, bool on_gpu)
{
	double streams = options->graph
				 ? options->threads * TB_MIN(options->logical, options->pool.size)
				 : streams_in_use(options);
	if (options->work == TB_WORK_GEMM)
		return tb_matrices_bytes(options->size, options->dtype) *
		       (on_gpu ? 1 : 2 + streams / 3);
	return (double)options->copy_bytes * (1 + 2 * streams) +
	       (double)options->threads * options->logical * 1024;
}

bool tb_rig_open(struct tb_rig *rig, const struct tb_rig_options *options, struct tb_trial *trial,
		 struct tb_error *err)
{
	bool on_gpu = tb_trial_is(trial, "backend", "cuda");
	rig->options = *options;
	if (!(on_gpu ? tb_use_gpu(&rig->lease, trial, options->work == TB_WORK_GEMM, err)
		     : open_cpu(rig, trial, err)))
		return false;
	if (options->blocks == 0)
		rig->options.blocks = rig->lease.device->full_blocks;
	return check_dtype(rig, trial, err) &&
	       tb_trial_fits_memory(trial, host_bytes_needed(options, on_gpu), err) &&
	       prepare_inputs(rig, err);
}

static void assign_buffers(struct tb_rig *rig)
{
	size_t sets = rig->options.graph ? rig->options.threads : 1, size = rig->options.pool.size;
	rig->buffer_count = sets * size;
	rig->buffers = tb_alloc(rig->buffer_count, sizeof(*rig->buffers));
	for (size_t i = 0; i < rig->options.threads; i++)
		rig->scripts[i].buffers = rig->buffers + (rig->options.graph ? i * size : 0);
}

static bool prepare_outputs(struct tb_rig *rig, struct tb_stream_buffers *buffers,
			    struct tb_error *err)
{
	size_t bytes = rig->options.copy_bytes;
	if (rig->options.work == TB_WORK_GEMM)
		return tb_lease_memory(&rig->lease, TB_DEVICE_MEMORY, rig->matrices.output_bytes,
				       SPOILED, &buffers->product, err);
	return rig->options.work != TB_WORK_COPY ||
	       (tb_lease_memory(&rig->lease, TB_DEVICE_MEMORY, bytes, SPOILED, &buffers->staged,
				err) &&
		tb_lease_memory(&rig->lease, TB_PINNED_MEMORY, bytes, SPOILED, &buffers->returned,
				err));
}

static void count_mapping(struct tb_rig *rig, struct tb_trial *trial)
{
	const struct tb_rig_options *options = &rig->options;
	unsigned real = tb_stream_pool_used(rig->pool);
	tb_trial_counter(trial, "logical_streams", options->threads * options->logical);
	tb_trial_counter(trial, "real_streams", real);
	tb_trial_counter(trial, "collisions", options->threads * options->logical - real);
	tb_trial_counter(trial, "handles_made", tb_stream_pool_handles_made(rig->pool));
	if (!tb_trial_is(trial, "backend", "cuda"))
		return;
	double queues = tb_leading_number(getenv("CUDA_DEVICE_MAX_CONNECTIONS"));
	tb_trial_counter(trial, "hardware_queues", queues >= 1 ? fmin(queues, 32) : 8);
	if (options->grain)
		tb_trial_counter(trial, "device_fill",
				 (double)options->blocks / rig->lease.device->full_blocks);
}

static bool play(struct tb_rig *rig, uint64_t batches, struct tb_error *err)
{
	rig->batches = batches;
	return tb_crew_run(rig->crew, tb_script_play, rig, err);
}

/* The first batch loads kernels and touches memory; the second tells how many fill the time. */
static bool warm_up(struct tb_rig *rig, int64_t timed_ns, struct tb_error *err)
{
	if (!play(rig, 1, err) ||
	    (rig->options.graph &&
	     !(tb_crew_run_in_turn(rig->crew, tb_script_capture, rig, err) && play(rig, 1, err))) ||
	    !play(rig, 1, err))
		return false;
	rig->batches = (uint64_t)(1 + timed_ns / (tb_crew_elapsed_ns(rig->crew) + 1));
	return true;
}

bool tb_rig_start(struct tb_rig *rig, struct tb_trial *trial, struct tb_error *err)
{
	rig->scripts = tb_alloc(rig->options.threads, sizeof(*rig->scripts));
	assign_buffers(rig);
	rig->pool = tb_stream_pool_create(rig->lease.device, &rig->options.pool, err);
	rig->crew = rig->pool ? tb_crew_start(rig->options.threads, "tb-submit", err) : NULL;
	/* In turn, so that who gets which stream is the same in every round. */
	if (!rig->crew || !tb_crew_run_in_turn(rig->crew, tb_script_write, rig, err))
		return false;
	for (size_t index = 0; index < rig->buffer_count; index++)
		if (rig->buffers[index].used && !prepare_outputs(rig, &rig->buffers[index], err))
			return false;
	count_mapping(rig, trial);
	/* The BLAS shares its buffers among callers, so one for each CPU needs warming. */
	for (unsigned index = 0;
	     rig->blas.library &&
	     index < TB_MIN(tb_stream_pool_used(rig->pool), rig->lease.device->full_blocks);
	     index++)
		tb_cpu_device_warm_up(rig->lease.device, tb_stream_pool_at(rig->pool, index)->real,
				      rig->options.dtype);
	return warm_up(rig, tb_trial_is(trial, "backend", "cuda") ? GPU_TIMED_NS : CPU_TIMED_NS,
		       err);
}

bool tb_rig_run(struct tb_rig *rig, struct tb_trial *trial, struct tb_error *err)
{
	if (!play(rig, rig->batches, err))
		return false;
	double kernels = 0, submitting_ns = 0, elapsed_ns = (double)tb_crew_elapsed_ns(rig->crew);
	for (unsigned i = 0; i < rig->options.threads; i++) {
		kernels += (double)rig->scripts[i].kernels * (double)rig->batches;
		submitting_ns += (double)rig->scripts[i].submit_cpu_ns;
	}
	trial->value = 1e9 * kernels / elapsed_ns;
	tb_trial_counter(trial, "submit_share", submitting_ns / rig->options.threads / elapsed_ns);
	if (rig->options.work == TB_WORK_COPY)
		tb_trial_counter(trial, "copied_bytes_per_second",
				 2 * trial->value * (double)rig->options.copy_bytes);
	return true;
}

static bool leave_pool(void *pool, unsigned member, struct tb_error *err)
{
	(void)member, (void)err;
	tb_stream_pool_leave(pool);
	return true;
}

void tb_rig_close(struct tb_rig *rig)
{
	struct tb_device *device = rig->lease.device;
	if (rig->crew)
		tb_crew_run_in_turn(rig->crew, leave_pool, rig->pool, &(struct tb_error){ 0 });
	tb_crew_end(rig->crew);
	tb_stream_pool_destroy(rig->pool);
	for (unsigned i = 0; rig->scripts && i < rig->options.threads; i++) {
		struct tb_script *script = &rig->scripts[i];
		if (script->graph)
			device->ops->destroy_graph(device, script->graph);
		if (script->event)
			device->ops->destroy_event(device, script->event);
		free(script->actions.items);
		free(script->streams.items);
		free(script->steps_per_cell);
	}
	free(rig->scripts);
	free(rig->buffers);
	tb_lease_end(&rig->lease);
	tb_matrices_free(&rig->matrices);
	tb_blas_close(&rig->blas);
}
