/* The CPU as a device, as inference servers use it: each stream is a thread with a queue. */
#include <math.h>
#include <stdatomic.h>

#include "backend/stream/cpu_queue.h"
#include "os/thread.h"
#include "process/usage.h"
#include "util/number.h"

/* The operations have a GPU's parameters, of which the CPU needs few. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

struct cpu_device {
	struct tb_device base;
	const struct tb_blas *blas;
	unsigned blas_threads;
	atomic_uint streams_started;
};

static bool cpu_attach(struct tb_device *device, struct tb_error *err)
{
	return true;
}

static void cpu_close(struct tb_device *device)
{
	free(device);
}

static bool cpu_create_stream(struct tb_device *device, enum tb_stream_kind kind, void **stream,
			      struct tb_error *err)
{
	struct cpu_device *cpu = (struct cpu_device *)device;
	unsigned number = atomic_fetch_add_explicit(&cpu->streams_started, 1, memory_order_relaxed);
	*stream = tb_cpu_queue_start(number, err);
	return *stream != NULL;
}

static bool cpu_synchronize(struct tb_device *device, void *stream, struct tb_error *err)
{
	tb_cpu_queue_await(tb_cpu_queue_mark(stream));
	return true;
}

static void cpu_destroy_stream(struct tb_device *device, void *stream)
{
	tb_cpu_queue_end(stream);
}

/* A mark travels by value in the waiting job, so an event needs no storage. */
static bool cpu_create_event(struct tb_device *device, void **event, struct tb_error *err)
{
	*event = NULL;
	return true;
}

static void cpu_destroy_event(struct tb_device *device, void *event)
{
}

static void run_wait(const struct tb_cpu_job *job)
{
	tb_cpu_queue_await(job->mark);
}

static bool cpu_depend(struct tb_device *device, void *waiter, void *source, void *event,
		       struct tb_error *err)
{
	tb_cpu_queue_push(
		waiter, &(struct tb_cpu_job){ .run = run_wait, .mark = tb_cpu_queue_mark(source) });
	return true;
}

struct cpu_handle {
	struct tb_cpu_queue *stream;
};

static bool cpu_create_handle(struct tb_device *device, enum tb_handle_kind kind, void *stream,
			      void **handle, struct tb_error *err)
{
	if (kind != TB_BLAS_HANDLE || !((struct cpu_device *)device)->blas)
		return tb_fail(err, "the CPU back end has no such library loaded");
	struct cpu_handle *made = tb_alloc(1, sizeof(*made));
	made->stream = stream;
	*handle = made;
	return true;
}

static void cpu_destroy_handle(struct tb_device *device, enum tb_handle_kind kind, void *handle)
{
	free(handle);
}

static bool cpu_allocate(struct tb_device *device, enum tb_memory kind, size_t bytes, void **memory,
			 struct tb_error *err)
{
	if (posix_memalign(memory, TB_CACHE_LINE, bytes) == 0)
		return true;
	tb_error_cause(err, "cannot allocate %s", tb_show_bytes((double)bytes).text);
	return tb_fail_fix(err, "choose a smaller size, or fewer streams");
}

static void cpu_release(struct tb_device *device, enum tb_memory kind, void *memory)
{
	free(memory);
}

static bool cpu_fill(struct tb_device *device, void *memory, uint32_t word, size_t words,
		     struct tb_error *err)
{
	for (size_t i = 0; i < words; i++)
		((uint32_t *)memory)[i] = word;
	return true;
}

static bool cpu_transfer(struct tb_device *device, enum tb_direction direction, void *to,
			 const void *from, size_t bytes, struct tb_error *err)
{
	memcpy(to, from, bytes);
	return true;
}

static double cpu_memory_in_use(struct tb_device *device)
{
	struct tb_usage usage = tb_usage_now();
	double bytes = usage.rss_bytes;
	tb_usage_free(&usage);
	return bytes;
}

static void run_step(const struct tb_cpu_job *job)
{
	const struct tb_step *step = &job->step;
	if (step->lane->finished % step->period != step->position)
		step->lane->faults++;
	if (step->chain && step->chain->finished % TB_CHAIN_LINKS != step->link)
		step->lane->faults++;
	if (tb_spin(step->grain) != step->expected)
		step->lane->faults++;
	step->lane->finished++;
	if (step->chain)
		step->chain->finished++;
}

static bool cpu_step(struct tb_device *device, void *stream, const struct tb_step *step,
		     struct tb_error *err)
{
	tb_cpu_queue_push(stream, &(struct tb_cpu_job){
					  .run = run_step, .stamp = step->stamps, .step = *step });
	return true;
}

static void run_copy(const struct tb_cpu_job *job)
{
	memcpy(job->copy.to, job->copy.from, job->copy.bytes);
}

static bool cpu_copy(struct tb_device *device, void *stream, enum tb_direction direction, void *to,
		     const void *from, size_t bytes, struct tb_error *err)
{
	tb_cpu_queue_push(stream,
			  &(struct tb_cpu_job){ .run = run_copy, .copy = { to, from, bytes } });
	return true;
}

/* An OpenMP build keeps a thread count for each caller, so each stream sets its own. */
static const struct tb_blas *blas_for(const struct tb_cpu_job *job)
{
	static _Thread_local bool count_is_set;
	const struct cpu_device *device = (const struct cpu_device *)job->device;
	if (!count_is_set && tb_equal(device->blas->threading, "openmp"))
		tb_blas_set_threads(device->blas, device->blas_threads);
	count_is_set = true;
	return device->blas;
}

static void run_warm_up(const struct tb_cpu_job *job)
{
	tb_blas_warm_up(blas_for(job), job->product.dtype == TB_F64);
}

void tb_cpu_device_warm_up(struct tb_device *device, void *stream, enum tb_dtype dtype)
{
	tb_cpu_queue_push(stream, &(struct tb_cpu_job){ .run = run_warm_up,
							.device = device,
							.product.dtype = dtype });
}

static void run_bind(const struct tb_cpu_job *job)
{
	tb_bind_to(job->cpu);
}

void tb_cpu_stream_bind(void *stream, unsigned cpu)
{
	tb_cpu_queue_push(stream, &(struct tb_cpu_job){ .run = run_bind, .cpu = cpu });
}

static void run_gemm(const struct tb_cpu_job *job)
{
	const struct tb_product *product = &job->product;
	tb_blas_gemm(blas_for(job), product->dtype == TB_F64, product->size, product->size,
		     product->size, product->a, product->b, product->c);
}

static bool cpu_gemm(struct tb_device *device, void *handle, const struct tb_product *product,
		     struct tb_error *err)
{
	tb_cpu_queue_push(((struct cpu_handle *)handle)->stream,
			  &(struct tb_cpu_job){ .run = run_gemm,
						.device = device,
						.stamp = product->stamp,
						.product = *product });
	return true;
}

static const struct tb_device_ops cpu_ops = {
	.attach = cpu_attach,
	.close = cpu_close,
	.create_stream = cpu_create_stream,
	.synchronize = cpu_synchronize,
	.destroy_stream = cpu_destroy_stream,
	.create_event = cpu_create_event,
	.depend = cpu_depend,
	.destroy_event = cpu_destroy_event,
	.create_handle = cpu_create_handle,
	.destroy_handle = cpu_destroy_handle,
	.allocate = cpu_allocate,
	.release = cpu_release,
	.fill = cpu_fill,
	.transfer = cpu_transfer,
	.memory_in_use = cpu_memory_in_use,
	.step = cpu_step,
	.copy = cpu_copy,
	.gemm = cpu_gemm,
};

struct tb_device *tb_cpu_device_open(const struct tb_blas *blas, unsigned blas_threads,
				     unsigned cpus)
{
	struct cpu_device *device = tb_alloc(1, sizeof(*device));
	device->base = (struct tb_device){ .ops = &cpu_ops,
					   .full_blocks = cpus,
					   .peak_bytes_per_second = NAN,
					   .last_cache_bytes = NAN,
					   .capability = NAN,
					   .priority_levels = NAN };
	device->blas = blas;
	device->blas_threads = blas_threads;
	if (blas)
		tb_blas_set_threads(blas, blas_threads);
	return &device->base;
}
/* NOLINTEND(misc-unused-parameters) */
