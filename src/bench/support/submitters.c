#include "bench/support/submitters.h"

#include <math.h>

#include "bench/support/device_matrices.h"
#include "bench/support/use_blas.h"
#include "util/number.h"

enum {
	CPU_TIMED_NS = 5000000,
	GPU_TIMED_NS = 15000000,
	GPU_MATRIX_COLUMNS = 257,   /* that differ; a prime, so that no tile size divides it */
	AMPERE_CAPABILITY = 80,	    /* the first with tf32 and bf16 */
	PATTERN_PERIOD = 251,	    /* a prime, so that a copy to the wrong offset shows */
	SCRIPT_BYTES_PER_ID = 1024, /* a generous guess */
	/* CUDA's default for CUDA_DEVICE_MAX_CONNECTIONS, and its limit. */
	DEFAULT_HARDWARE_QUEUES = 8,
	MOST_HARDWARE_QUEUES = 32,
};

/* What outputs start as: NaN in any type, so that a kernel that wrote nothing fails the check. */
static const uint32_t SPOILED = 0xFFFFFFFF;

static unsigned streams_in_use(const struct tb_submitters_options *options)
{
	return TB_MIN(options->pool.size, options->threads * options->logical);
}

static bool open_cpu(struct tb_submitters *self, struct tb_trial *trial, struct tb_error *err)
{
	bool multiplies = self->options.work == TB_WORK_GEMM;
	if (multiplies && !tb_use_blas(&self->blas, trial, err))
		return false;
	if (multiplies && streams_in_use(&self->options) > 1 &&
	    !tb_blas_allows_callers(&self->blas, err))
		return tb_trial_skip(trial, "blas");
	self->used.device =
		tb_cpu_device_open(multiplies ? &self->blas : NULL, self->options.blas_threads,
				   (unsigned)fmax(1, trial->request->max_threads));
	return true;
}

/* Older GPUs would run these as plain f32, under a name that promises tensor cores. */
static bool check_dtype(const struct tb_submitters *self, struct tb_trial *trial,
			struct tb_error *err)
{
	enum tb_dtype dtype = self->options.dtype;
	double capability = self->used.device->capability;
	bool needs_ampere = dtype == TB_TF32 || dtype == TB_BF16;
	if (!needs_ampere || isnan(capability) || capability >= AMPERE_CAPABILITY)
		return true;
	tb_error_cause(err, "%s needs capability 8.0, and this GPU has %.1f", tb_dtype_names[dtype],
		       capability / 10);
	return tb_trial_skip(trial, "dtype");
}

static bool prepare_inputs(struct tb_submitters *self, struct tb_error *err)
{
	const struct tb_submitters_options *options = &self->options;
	struct tb_matrices *matrices = &self->matrices;
	if (options->work == TB_WORK_GEMM)
		return tb_matrices_create_repeating(matrices, options->size,
						    self->on_gpu ? GPU_MATRIX_COLUMNS
								 : options->size,
						    options->dtype, err) &&
		       tb_upload_matrices(&self->used, matrices, &self->a, &self->b, err);
	if (options->work != TB_WORK_COPY)
		return true;
	if (!tb_use_memory(&self->used, TB_PINNED_MEMORY, options->copy_bytes, 0, &self->outgoing,
			   err))
		return false;
	for (size_t i = 0; i < options->copy_bytes; i++)
		((unsigned char *)self->outgoing)[i] = (unsigned char)(i % PATTERN_PERIOD);
	return true;
}

/* One for each thread and each stream that it uses. */
static double handles_needed(const struct tb_submitters_options *options)
{
	return options->threads * TB_MIN(options->logical, options->pool.size);
}

static double outputs_needed(const struct tb_submitters_options *options)
{
	return options->graph ? handles_needed(options) : streams_in_use(options);
}

static double gpu_bytes_needed(const struct tb_submitters *self)
{
	const struct tb_submitters_options *options = &self->options;
	if (options->work != TB_WORK_GEMM)
		return (double)options->copy_bytes * outputs_needed(options);
	double workspaces =
		fmax(handles_needed(options) * (options->graph ? 2 : 1), TB_MEASURED_HANDLES);
	/* An output is at most half of the three matrices. */
	return workspaces * (double)self->used.device->blas_workspace_bytes +
	       tb_matrices_bytes(options->size, options->dtype) * (1 + outputs_needed(options)) / 2;
}

static double host_bytes_needed(const struct tb_submitters_options *options, bool on_gpu)
{
	double streams = outputs_needed(options);
	if (options->work != TB_WORK_GEMM)
		return (double)options->copy_bytes * (1 + 2 * streams) +
		       (double)options->threads * options->logical * SCRIPT_BYTES_PER_ID;
	double three_matrices = tb_matrices_bytes(options->size, options->dtype);
	if (on_gpu)
		return three_matrices * fmin(1, (double)GPU_MATRIX_COLUMNS / options->size);
	/* The CPU's device memory is the host's: it holds copies, and an output for each stream. */
	return three_matrices * (2 + streams / 3);
}

static bool open_gpu(struct tb_submitters *self, struct tb_trial *trial, struct tb_error *err)
{
	return tb_use_gpu(&self->used, trial, self->options.work == TB_WORK_GEMM, err) &&
	       check_dtype(self, trial, err) &&
	       tb_gpu_has_room(self->used.device, trial, gpu_bytes_needed(self),
			       self->options.gpu_timed_ns ? "size" : TB_STREAMS, err);
}

/* On a GPU, a later case of this process may want the figures. */
static bool measures_handles(const struct tb_submitters *self, const struct tb_trial *trial)
{
	return self->options.work == TB_WORK_GEMM && tb_trial_is_first_round(trial) &&
	       (self->options.counts_handle_memory || self->on_gpu);
}

bool tb_submitters_open(struct tb_submitters *self, const struct tb_submitters_options *options,
			struct tb_trial *trial, struct tb_error *err)
{
	self->on_gpu = tb_trial_is_on_gpu(trial);
	self->options = *options;
	if (!(self->on_gpu ? open_gpu(self, trial, err) : open_cpu(self, trial, err)))
		return false;
	if (options->blocks == 0)
		self->options.blocks = self->used.device->full_blocks;
	if (!tb_trial_fits_memory(trial, host_bytes_needed(options, self->on_gpu), err) ||
	    !prepare_inputs(self, err))
		return false;
	return !measures_handles(self, trial) ||
	       tb_submitters_count_handle_memory(self, trial, err);
}

static void assign_buffers(struct tb_submitters *self)
{
	size_t sets = self->options.graph ? self->options.threads : 1;
	size_t size = self->options.pool.size;
	self->buffer_count = sets * size;
	self->buffers = tb_alloc(self->buffer_count, sizeof(*self->buffers));
	for (size_t i = 0; i < self->options.threads; i++)
		self->scripts[i].buffers = self->buffers + (self->options.graph ? i * size : 0);
}

static bool prepare_outputs(struct tb_submitters *self, struct tb_stream_buffers *buffers,
			    struct tb_error *err)
{
	size_t bytes = self->options.copy_bytes;
	if (self->options.work == TB_WORK_GEMM)
		return tb_use_memory(
			&self->used, TB_DEVICE_MEMORY,
			tb_whole_matrix_bytes(&self->matrices, self->matrices.output_bytes),
			SPOILED, &buffers->product, err);
	if (self->options.work != TB_WORK_COPY)
		return true;
	return tb_use_memory(&self->used, TB_DEVICE_MEMORY, bytes, SPOILED, &buffers->staged,
			     err) &&
	       tb_use_memory(&self->used, TB_PINNED_MEMORY, bytes, SPOILED, &buffers->returned,
			     err);
}

static double hardware_queues(void)
{
	double asked = tb_leading_number(getenv("CUDA_DEVICE_MAX_CONNECTIONS"));
	if (asked >= 1)
		return fmin(asked, MOST_HARDWARE_QUEUES);
	return DEFAULT_HARDWARE_QUEUES;
}

static void count_mapping(struct tb_submitters *self, struct tb_trial *trial)
{
	const struct tb_submitters_options *options = &self->options;
	unsigned real = tb_stream_pool_used(self->pool);
	tb_trial_counter(trial, TB_LOGICAL_STREAMS, options->threads * options->logical);
	tb_trial_counter(trial, TB_REAL_STREAMS, real);
	tb_trial_counter(trial, TB_COLLISIONS, options->threads * options->logical - real);
	tb_trial_counter(trial, TB_HANDLES_MADE, tb_stream_pool_handles_made(self->pool));
	if (!self->on_gpu)
		return;
	tb_trial_counter(trial, TB_HARDWARE_QUEUES, hardware_queues());
	if (options->grain)
		tb_trial_counter(trial, TB_DEVICE_FILL,
				 (double)options->blocks / self->used.device->full_blocks);
}

static bool play(struct tb_submitters *self, uint64_t batches, struct tb_error *err)
{
	self->batches = batches;
	return tb_thread_set_run(self->thread_set, tb_script_play, self, err);
}

/* The first batch loads kernels and touches memory; the last tells how many fill the time. */
static bool warm_up(struct tb_submitters *self, int64_t timed_ns, struct tb_error *err)
{
	if (!play(self, 1, err))
		return false;
	if (self->options.graph) {
		if (!tb_thread_set_run_in_turn(self->thread_set, tb_script_capture, self, err) ||
		    !play(self, 1, err))
			return false;
	}
	if (!play(self, 1, err))
		return false;
	self->batches = (uint64_t)(1 + timed_ns / (tb_thread_set_elapsed_ns(self->thread_set) + 1));
	return true;
}

static bool submit_batches(void *context, uint64_t batches, struct tb_error *err)
{
	struct tb_submitters *self = context;
	self->batches = batches;
	return tb_thread_set_run(self->thread_set, tb_script_submit, self, err);
}

static bool start_timer(struct tb_submitters *self, struct tb_error *err)
{
	self->timer = (struct tb_gpu_timer){ self->used.device, .submit = submit_batches, self };
	for (unsigned index = 0; index < tb_stream_pool_used(self->pool); index++)
		*TB_PUSH(&self->timer.streams) = tb_stream_pool_at(self->pool, index)->real;
	return tb_gpu_timer_warm_up(&self->timer, self->options.gpu_timed_ns, err);
}

/* The BLAS shares its buffers among callers, so warming up one stream for each CPU is enough. */
static void warm_up_blas(struct tb_submitters *self)
{
	struct tb_device *device = self->used.device;
	unsigned streams = tb_stream_pool_used(self->pool);
	for (unsigned index = 0; index < TB_MIN(streams, device->full_blocks); index++)
		tb_cpu_device_warm_up(device, tb_stream_pool_at(self->pool, index)->real,
				      self->options.dtype);
}

/*
 * The scheduler can leave two streams on one CPU for longer than a run. With more streams than CPUs
 * it must be free to share them out, and a team of BLAS threads would inherit its stream's CPU.
 */
static void bind_streams(const struct tb_submitters *self, const struct tb_numbers *cpus)
{
	unsigned streams = tb_stream_pool_used(self->pool);
	if (self->on_gpu || self->options.blas_threads > 1 || streams < 2 || streams > cpus->count)
		return;
	for (unsigned index = 0; index < streams; index++)
		tb_cpu_stream_bind(tb_stream_pool_at(self->pool, index)->real,
				   (unsigned)cpus->items[index]);
}

bool tb_submitters_start(struct tb_submitters *self, struct tb_trial *trial, struct tb_error *err)
{
	self->scripts = tb_alloc(self->options.threads, sizeof(*self->scripts));
	assign_buffers(self);
	self->pool = tb_stream_pool_create(self->used.device, &self->options.pool, err);
	if (!self->pool)
		return false;
	self->thread_set = tb_thread_set_start(self->options.threads, "tb-submit", err);
	/* In turn, so that who gets which stream is the same in every round. */
	if (!self->thread_set ||
	    !tb_thread_set_run_in_turn(self->thread_set, tb_script_write, self, err))
		return false;
	for (size_t index = 0; index < self->buffer_count; index++)
		if (self->buffers[index].used && !prepare_outputs(self, &self->buffers[index], err))
			return false;
	count_mapping(self, trial);
	bind_streams(self, &trial->request->cpu_order);
	if (self->blas.library)
		warm_up_blas(self);
	if (self->options.gpu_timed_ns)
		return start_timer(self, err);
	return warm_up(self, self->on_gpu ? GPU_TIMED_NS : CPU_TIMED_NS, err);
}

static bool time_batch(struct tb_submitters *self, double *ns, struct tb_trial *trial,
		       struct tb_error *err)
{
	if (self->options.gpu_timed_ns) {
		bool timed =
			tb_gpu_timer_measure(&self->timer, self->options.gpu_timed_ns, trial, err);
		*ns = self->timer.ns_each;
		return timed;
	}
	struct tb_gpu_monitor *monitor = tb_start_gpu_monitor(self->used.device);
	bool played = play(self, self->batches, err);
	tb_end_gpu_monitor(monitor, trial);
	*ns = (double)tb_thread_set_elapsed_ns(self->thread_set) / (double)self->batches;
	return played;
}

bool tb_submitters_run(struct tb_submitters *self, struct tb_trial *trial, struct tb_error *err)
{
	double batch_ns;
	if (!time_batch(self, &batch_ns, trial, err))
		return false;
	double kernels = 0;
	double submitting_ns = 0;
	for (unsigned i = 0; i < self->options.threads; i++) {
		kernels += self->scripts[i].kernels;
		submitting_ns += self->scripts[i].submit_ns;
	}
	trial->value = 1e9 * kernels / batch_ns;
	/* The GPU's timer leaves the launches out. */
	if (!self->options.gpu_timed_ns)
		tb_trial_counter(trial, TB_SUBMIT_SHARE,
				 fmin(1, submitting_ns / self->options.threads / batch_ns));
	if (self->options.work == TB_WORK_COPY)
		tb_trial_counter(trial, TB_COPIED_BYTES_PER_SECOND,
				 2 * trial->value * (double)self->options.copy_bytes);
	return true;
}

static bool leave_pool(void *pool, unsigned member, struct tb_error *err)
{
	(void)member;
	(void)err;
	tb_stream_pool_leave(pool);
	return true;
}

void tb_submitters_close(struct tb_submitters *self)
{
	struct tb_device *device = self->used.device;
	if (self->thread_set)
		tb_thread_set_run_in_turn(self->thread_set, leave_pool, self->pool,
					  &(struct tb_error){ 0 });
	tb_thread_set_end(self->thread_set);
	tb_stream_pool_destroy(self->pool);
	for (unsigned i = 0; self->scripts && i < self->options.threads; i++) {
		struct tb_script *script = &self->scripts[i];
		if (script->graph)
			device->ops->destroy_graph(device, script->graph);
		if (script->event)
			device->ops->destroy_event(device, script->event);
		TB_EACH(mark, &script->marks)
			device->ops->destroy_event(device, *mark);
		free(script->marks.items);
		free(script->actions.items);
		free(script->streams.items);
		free(script->steps_per_cell);
	}
	if (self->first_mark)
		device->ops->destroy_event(device, self->first_mark);
	tb_gpu_timer_free(&self->timer);
	free(self->scripts);
	free(self->buffers);
	tb_end_device(&self->used);
	tb_matrices_free(&self->matrices);
	tb_blas_close(&self->blas);
}
