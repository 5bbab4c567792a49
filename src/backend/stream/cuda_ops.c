/* The device operations, on the CUDA driver, cuBLAS and cuDNN. */
#include <math.h>

#include "backend/stream/cuda_device.h"

static struct tb_cuda_device *self(struct tb_device *device)
{
	return (struct tb_cuda_device *)device;
}

#define CALL(...) TB_CUDA_CALL(&self(device)->cuda, err, __VA_ARGS__)

static tb_cuda_address address(const void *device_memory)
{
	return (uintptr_t)device_memory;
}

static bool cuda_attach(struct tb_device *device, struct tb_error *err)
{
	return CALL(cuCtxSetCurrent, self(device)->context);
}

static bool cuda_create_stream(struct tb_device *device, bool high_priority, void **stream,
			       struct tb_error *err)
{
	return CALL(cuStreamCreateWithPriority, stream, TB_CU_STREAM_NON_BLOCKING,
		    high_priority ? self(device)->highest_priority : 0);
}

static bool cuda_synchronize(struct tb_device *device, void *stream, struct tb_error *err)
{
	return CALL(cuStreamSynchronize, stream);
}

static void cuda_destroy_stream(struct tb_device *device, void *stream)
{
	self(device)->cuda.cuStreamDestroy_v2(stream);
}

static bool cuda_create_event(struct tb_device *device, void **event, struct tb_error *err)
{
	return CALL(cuEventCreate, event, TB_CU_EVENT_DISABLE_TIMING);
}

/* A wait refers to the event's latest record so far, so the event can be reused at once. */
static bool cuda_depend(struct tb_device *device, void *waiter, void *source, void *event,
			struct tb_error *err)
{
	return CALL(cuEventRecord, event, source) && CALL(cuStreamWaitEvent, waiter, event, 0);
}

static void cuda_destroy_event(struct tb_device *device, void *event)
{
	self(device)->cuda.cuEventDestroy_v2(event);
}

static void cuda_destroy_handle(struct tb_device *device, enum tb_handle_kind kind, void *handle)
{
	if (kind == TB_BLAS_HANDLE)
		self(device)->cublas.cublasDestroy_v2(handle);
	else
		self(device)->cudnn.cudnnDestroy(handle);
}

static bool cudnn_check(const char *call, int status, struct tb_error *err)
{
	if (status != 0)
		return tb_fail(err, "%s failed with status %d", call, status);
	return true;
}

static bool create_blas_handle(const struct tb_cublas *cublas, void *stream, void **handle,
			       struct tb_error *err)
{
	if (!tb_cublas_check("cublasCreate", cublas->cublasCreate_v2(handle), err))
		return false;
	if (tb_cublas_check("cublasSetStream", cublas->cublasSetStream_v2(*handle, stream), err))
		return true;
	cublas->cublasDestroy_v2(*handle);
	return false;
}

static bool create_dnn_handle(struct tb_cudnn *cudnn, void *stream, void **handle,
			      struct tb_error *err)
{
	bool is_loaded = cudnn->cudnnGetVersion != NULL;
	if (!is_loaded && !tb_cudnn_load(cudnn, err))
		return false;
	if (!cudnn_check("cudnnCreate", cudnn->cudnnCreate(handle), err))
		return false;
	if (cudnn_check("cudnnSetStream", cudnn->cudnnSetStream(*handle, stream), err))
		return true;
	cudnn->cudnnDestroy(*handle);
	return false;
}

static bool cuda_create_handle(struct tb_device *device, enum tb_handle_kind kind, void *stream,
			       void **handle, struct tb_error *err)
{
	if (kind == TB_BLAS_HANDLE)
		return create_blas_handle(&self(device)->cublas, stream, handle, err);
	return create_dnn_handle(&self(device)->cudnn, stream, handle, err);
}

static bool cuda_allocate(struct tb_device *device, enum tb_memory kind, size_t bytes,
			  void **memory, struct tb_error *err)
{
	tb_cuda_address allocated = 0;
	if (kind == TB_PINNED_MEMORY)
		return CALL(cuMemHostAlloc, memory, bytes, 0);
	if (!CALL(cuMemAlloc_v2, &allocated, bytes))
		return false;
	*memory = (void *)(uintptr_t)allocated; /* NOLINT(performance-no-int-to-ptr) */
	return true;
}

static void cuda_release(struct tb_device *device, enum tb_memory kind, void *memory)
{
	if (kind == TB_PINNED_MEMORY)
		self(device)->cuda.cuMemFreeHost(memory);
	else
		self(device)->cuda.cuMemFree_v2(address(memory));
}

/* Non-blocking streams do not wait for the default stream, which fills and uploads use. */
static bool finish_default_stream(struct tb_device *device, struct tb_error *err)
{
	return tb_cuda_check(&self(device)->cuda, "cuCtxSynchronize",
			     self(device)->cuda.cuCtxSynchronize(), err);
}

static bool cuda_fill(struct tb_device *device, void *memory, uint32_t word, size_t words,
		      struct tb_error *err)
{
	return CALL(cuMemsetD32_v2, address(memory), word, words) &&
	       finish_default_stream(device, err);
}

static bool cuda_transfer(struct tb_device *device, enum tb_direction direction, void *to,
			  const void *from, size_t bytes, struct tb_error *err)
{
	if (direction == TB_TO_HOST)
		return CALL(cuMemcpyDtoH_v2, to, address(from), bytes);
	return CALL(cuMemcpyHtoD_v2, address(to), from, bytes) &&
	       finish_default_stream(device, err);
}

static double cuda_memory_in_use(struct tb_device *device)
{
	size_t available = 0, total = 0;
	if (self(device)->cuda.cuMemGetInfo_v2(&available, &total) != 0)
		return NAN;
	return (double)(total - available);
}

static bool cuda_step(struct tb_device *device, void *stream, const struct tb_step *step,
		      struct tb_error *err)
{
	struct tb_step s = *step;
	void *arguments[] = { &s.lane, &s.position, &s.period,	 &s.chain,
			      &s.link, &s.grain,    &s.expected, &s.stamps };
	return CALL(cuLaunchKernel, self(device)->step, s.blocks, 1, 1,
		    s.grain ? TB_CUDA_BLOCK_THREADS : 1, 1, 1, 0, stream, arguments, NULL);
}

static bool cuda_copy(struct tb_device *device, void *stream, enum tb_direction direction, void *to,
		      const void *from, size_t bytes, struct tb_error *err)
{
	if (direction == TB_TO_HOST)
		return CALL(cuMemcpyDtoHAsync_v2, to, address(from), bytes, stream);
	return CALL(cuMemcpyHtoDAsync_v2, address(to), from, bytes, stream);
}

static bool cuda_gemm(struct tb_device *device, void *handle, const struct tb_product *product,
		      struct tb_error *err)
{
	static const struct {
		int input, output, compute;
	} types[] = {
		[TB_F32] = { TB_CUDA_R_32F, TB_CUDA_R_32F, TB_CUBLAS_COMPUTE_32F },
		[TB_F64] = { TB_CUDA_R_64F, TB_CUDA_R_64F, TB_CUBLAS_COMPUTE_64F },
		[TB_TF32] = { TB_CUDA_R_32F, TB_CUDA_R_32F, TB_CUBLAS_COMPUTE_32F_FAST_TF32 },
		[TB_F16] = { TB_CUDA_R_16F, TB_CUDA_R_32F, TB_CUBLAS_COMPUTE_32F },
		[TB_BF16] = { TB_CUDA_R_16BF, TB_CUDA_R_32F, TB_CUBLAS_COMPUTE_32F },
	};
	/* Alpha and beta have the type of the computation, not of the data. */
	static const float floats[] = { 1, 0 };
	static const double doubles[] = { 1, 0 };
	enum tb_dtype dtype = product->dtype;
	const void *one = dtype == TB_F64 ? (const void *)&doubles[0] : &floats[0];
	const void *zero = dtype == TB_F64 ? (const void *)&doubles[1] : &floats[1];
	int n = product->size;
	return tb_cublas_check("cublasGemmEx",
			       self(device)->cublas.cublasGemmEx(
				       handle, TB_CUBLAS_OP_N, TB_CUBLAS_OP_N, n, n, n, one,
				       product->a, types[dtype].input, n, product->b,
				       types[dtype].input, n, zero, product->c, types[dtype].output,
				       n, types[dtype].compute, TB_CUBLAS_GEMM_DEFAULT),
			       err);
}

static bool cuda_triad(struct tb_device *device, void *stream, double *a, const double *b,
		       const double *c, uint64_t count, struct tb_error *err)
{
	enum { THREADS = 512 };
	void *arguments[] = { &a, &b, &c, &count };
	return CALL(cuLaunchKernel, self(device)->triad,
		    (unsigned)((count + THREADS - 1) / THREADS), 1, 1, THREADS, 1, 1, 0, stream,
		    arguments, NULL);
}

static bool cuda_begin_capture(struct tb_device *device, void *stream, struct tb_error *err)
{
	return CALL(cuStreamBeginCapture_v2, stream, TB_CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
}

static bool cuda_end_capture(struct tb_device *device, void *stream, void **graph,
			     struct tb_error *err)
{
	void *captured = NULL;
	if (!CALL(cuStreamEndCapture, stream, &captured))
		return false;
	bool made = CALL(cuGraphInstantiateWithFlags, graph, captured, 0);
	self(device)->cuda.cuGraphDestroy(captured);
	return made;
}

static bool cuda_launch_graph(struct tb_device *device, void *stream, void *graph,
			      struct tb_error *err)
{
	return CALL(cuGraphLaunch, graph, stream);
}

static void cuda_destroy_graph(struct tb_device *device, void *graph)
{
	self(device)->cuda.cuGraphExecDestroy(graph);
}

const struct tb_device_ops tb_cuda_ops = {
	.attach = cuda_attach,
	.close = tb_cuda_device_close,
	.create_stream = cuda_create_stream,
	.synchronize = cuda_synchronize,
	.destroy_stream = cuda_destroy_stream,
	.create_event = cuda_create_event,
	.depend = cuda_depend,
	.destroy_event = cuda_destroy_event,
	.create_handle = cuda_create_handle,
	.destroy_handle = cuda_destroy_handle,
	.allocate = cuda_allocate,
	.release = cuda_release,
	.fill = cuda_fill,
	.transfer = cuda_transfer,
	.memory_in_use = cuda_memory_in_use,
	.step = cuda_step,
	.copy = cuda_copy,
	.gemm = cuda_gemm,
	.triad = cuda_triad,
	.begin_capture = cuda_begin_capture,
	.end_capture = cuda_end_capture,
	.launch_graph = cuda_launch_graph,
	.destroy_graph = cuda_destroy_graph,
};
