#include "bench/support/submitters.h"

#include <math.h>

#include "bench/support/use_blas.h"
#include "util/number.h"

enum { CPU_TIMED_NS = 10000000, GPU_TIMED_NS = 100000000 };

static const uint32_t SPOILED = 0xFFFFFFFF;

static unsigned streams_in_use(const struct tb_submitters_options *options)
{
	return TB_MIN(options->pool.size, options->threads * options->logical);
}

static bool open_cpu(struct tb_submitters *submitters, struct tb_trial *trial, struct tb_error *err)
{
	bool multiplies = submitters->options.work == TB_WORK_GEMM;
	if (multiplies && !tb_use_blas(&submitters->blas, trial, err))
		return false;
	if (multiplies && streams_in_use(&submitters->options) > 1 &&
	    !tb_blas_allows_callers(&submitters->blas, err))
		return tb_trial_skip(trial, "blas");
	submitters->lease.device = tb_cpu_device_open(
		multiplies ? &submitters->blas : NULL, submitters->options.blas_threads,
		(unsigned)fmax(1, trial->request->max_threads));
	return true;
}

/* Older GPUs would run these as plain f32, under a name that promises tensor cores. */
static bool check_dtype(const struct tb_submitters *submitters, struct tb_trial *trial,
			struct tb_error *err)
{
	enum tb_dtype dtype = submitters->options.dtype;
	double capability = submitters->lease.device->capability;
	if ((dtype != TB_TF32 && dtype != TB_BF16) || !(capability < 80))
		return true;
	tb_error_cause(err, "%s needs capability 8.0, and this GPU has %.1f", tb_dtype_names[dtype],
		       capability / 10);
	return tb_trial_skip(trial, "dtype");
}

static bool upload(struct tb_submitters *submitters, const void *from, size_t bytes, void **to,
		   struct tb_error *err)
{
	struct tb_device *device = submitters->lease.device;
	return tb_lease_memory(&submitters->lease, TB_DEVICE_MEMORY, bytes, 0, to, err) &&
	       device->ops->transfer(device, TB_TO_DEVICE, *to, from, bytes, err);
}

static bool prepare_inputs(struct tb_submitters *submitters, struct tb_error *err)
{
	const struct tb_submitters_options *options = &submitters->options;
	struct tb_matrices *matrices = &submitters->matrices;
	if (options->work == TB_WORK_GEMM)
		return tb_matrices_create(matrices, options->size, options->dtype, err) &&
		       upload(submitters, matrices->a, matrices->input_bytes, &submitters->a,
			      err) &&
		       upload(submitters, matrices->b, matrices->input_bytes, &submitters->b, err);
	if (options->work != TB_WORK_COPY)
		return true;
	if (!tb_lease_memory(&submitters->lease, TB_PINNED_MEMORY, options->copy_bytes, 0,
			     &submitters->outgoing, err))
		return false;
	for (size_t i = 0; i < options->copy_bytes; i++)
		((unsigned char *)submitters->outgoing)[i] = (unsigned char)(i % 251);
	return true;
}

static double host_bytes_needed(const struct tb_submitters_options *options, bool on_gpu)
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

bool tb_submitters_open(struct tb_submitters *submitters,
			const struct tb_submitters_options *options, struct tb_trial *trial,
			struct tb_error *err)
{
	bool on_gpu = tb_trial_is(trial, "backend", "cuda");
	submitters->options = *options;
	if (!(on_gpu ? tb_use_gpu(&submitters->lease, trial, options->work == TB_WORK_GEMM, err)
		     : open_cpu(submitters, trial, err)))
		return false;
	if (options->blocks == 0)
		submitters->options.blocks = submitters->lease.device->full_blocks;
	return check_dtype(submitters, trial, err) &&
	       tb_trial_fits_memory(trial, host_bytes_needed(options, on_gpu), err) &&
	       prepare_inputs(submitters, err);
}

static void assign_buffers(struct tb_submitters *submitters)
{
	size_t sets = submitters->options.graph ? submitters->options.threads : 1,
	       size = submitters->options.pool.size;
	submitters->buffer_count = sets * size;
	submitters->buffers = tb_alloc(submitters->buffer_count, sizeof(*submitters->buffers));
	for (size_t i = 0; i < submitters->options.threads; i++)
		submitters->scripts[i].buffers =
			submitters->buffers + (submitters->options.graph ? i * size : 0);
}

static bool prepare_outputs(struct tb_submitters *submitters, struct tb_stream_buffers *buffers,
			    struct tb_error *err)
{
	size_t bytes = submitters->options.copy_bytes;
	if (submitters->options.work == TB_WORK_GEMM)
		return tb_lease_memory(&submitters->lease, TB_DEVICE_MEMORY,
				       submitters->matrices.output_bytes, SPOILED,
				       &buffers->product, err);
	return submitters->options.work != TB_WORK_COPY ||
	       (tb_lease_memory(&submitters->lease, TB_DEVICE_MEMORY, bytes, SPOILED,
				&buffers->staged, err) &&
		tb_lease_memory(&submitters->lease, TB_PINNED_MEMORY, bytes, SPOILED,
				&buffers->returned, err));
}

static void count_mapping(struct tb_submitters *submitters, struct tb_trial *trial)
{
	const struct tb_submitters_options *options = &submitters->options;
	unsigned real = tb_stream_pool_used(submitters->pool);
	tb_trial_counter(trial, TB_LOGICAL_STREAMS, options->threads * options->logical);
	tb_trial_counter(trial, TB_REAL_STREAMS, real);
	tb_trial_counter(trial, TB_COLLISIONS, options->threads * options->logical - real);
	tb_trial_counter(trial, TB_HANDLES_MADE, tb_stream_pool_handles_made(submitters->pool));
	if (!tb_trial_is(trial, "backend", "cuda"))
		return;
	double queues = tb_leading_number(getenv("CUDA_DEVICE_MAX_CONNECTIONS"));
	tb_trial_counter(trial, TB_HARDWARE_QUEUES, queues >= 1 ? fmin(queues, 32) : 8);
	if (options->grain)
		tb_trial_counter(trial, TB_DEVICE_FILL,
				 (double)options->blocks / submitters->lease.device->full_blocks);
}

static bool play(struct tb_submitters *submitters, uint64_t batches, struct tb_error *err)
{
	submitters->batches = batches;
	return tb_thread_set_run(submitters->thread_set, tb_script_play, submitters, err);
}

/* The first batch loads kernels and touches memory; the second tells how many fill the time. */
static bool warm_up(struct tb_submitters *submitters, int64_t timed_ns, struct tb_error *err)
{
	if (!play(submitters, 1, err) ||
	    (submitters->options.graph &&
	     !(tb_thread_set_run_in_turn(submitters->thread_set, tb_script_capture, submitters,
					 err) &&
	       play(submitters, 1, err))) ||
	    !play(submitters, 1, err))
		return false;
	submitters->batches =
		(uint64_t)(1 + timed_ns / (tb_thread_set_elapsed_ns(submitters->thread_set) + 1));
	return true;
}

bool tb_submitters_start(struct tb_submitters *submitters, struct tb_trial *trial,
			 struct tb_error *err)
{
	submitters->scripts = tb_alloc(submitters->options.threads, sizeof(*submitters->scripts));
	assign_buffers(submitters);
	submitters->pool =
		tb_stream_pool_create(submitters->lease.device, &submitters->options.pool, err);
	submitters->thread_set = submitters->pool ? tb_thread_set_start(submitters->options.threads,
									"tb-submit", err)
						  : NULL;
	/* In turn, so that who gets which stream is the same in every round. */
	if (!submitters->thread_set ||
	    !tb_thread_set_run_in_turn(submitters->thread_set, tb_script_write, submitters, err))
		return false;
	for (size_t index = 0; index < submitters->buffer_count; index++)
		if (submitters->buffers[index].used &&
		    !prepare_outputs(submitters, &submitters->buffers[index], err))
			return false;
	count_mapping(submitters, trial);
	/* The BLAS shares its buffers among callers, so one for each CPU needs warming. */
	for (unsigned index = 0;
	     submitters->blas.library && index < TB_MIN(tb_stream_pool_used(submitters->pool),
							submitters->lease.device->full_blocks);
	     index++)
		tb_cpu_device_warm_up(submitters->lease.device,
				      tb_stream_pool_at(submitters->pool, index)->real,
				      submitters->options.dtype);
	return warm_up(submitters,
		       tb_trial_is(trial, "backend", "cuda") ? GPU_TIMED_NS : CPU_TIMED_NS, err);
}

bool tb_submitters_run(struct tb_submitters *submitters, struct tb_trial *trial,
		       struct tb_error *err)
{
	if (!play(submitters, submitters->batches, err))
		return false;
	double kernels = 0, submitting_ns = 0,
	       elapsed_ns = (double)tb_thread_set_elapsed_ns(submitters->thread_set);
	for (unsigned i = 0; i < submitters->options.threads; i++) {
		kernels += (double)submitters->scripts[i].kernels * (double)submitters->batches;
		submitting_ns += (double)submitters->scripts[i].submit_cpu_ns;
	}
	trial->value = 1e9 * kernels / elapsed_ns;
	tb_trial_counter(trial, TB_SUBMIT_SHARE,
			 submitting_ns / submitters->options.threads / elapsed_ns);
	if (submitters->options.work == TB_WORK_COPY)
		tb_trial_counter(trial, TB_COPIED_BYTES_PER_SECOND,
				 2 * trial->value * (double)submitters->options.copy_bytes);
	return true;
}

static bool leave_pool(void *pool, unsigned member, struct tb_error *err)
{
	(void)member, (void)err;
	tb_stream_pool_leave(pool);
	return true;
}

void tb_submitters_close(struct tb_submitters *submitters)
{
	struct tb_device *device = submitters->lease.device;
	if (submitters->thread_set)
		tb_thread_set_run_in_turn(submitters->thread_set, leave_pool, submitters->pool,
					  &(struct tb_error){ 0 });
	tb_thread_set_end(submitters->thread_set);
	tb_stream_pool_destroy(submitters->pool);
	for (unsigned i = 0; submitters->scripts && i < submitters->options.threads; i++) {
		struct tb_script *script = &submitters->scripts[i];
		if (script->graph)
			device->ops->destroy_graph(device, script->graph);
		if (script->event)
			device->ops->destroy_event(device, script->event);
		free(script->actions.items);
		free(script->streams.items);
		free(script->steps_per_cell);
	}
	free(submitters->scripts);
	free(submitters->buffers);
	tb_lease_end(&submitters->lease);
	tb_matrices_free(&submitters->matrices);
	tb_blas_close(&submitters->blas);
}
