/* The device operations, on the CUDA driver. */
#include <math.h>

#include "backend/stream/cuda_device.h"

#define CALL(...) TB_CUDA_CALL(&tb_as_cuda(device)->cuda, err, __VA_ARGS__)

static tb_cuda_address address(const void *device_memory)
{
	return (uintptr_t)device_memory;
}

static bool cuda_attach(struct tb_device *device, struct tb_error *err)
{
	return CALL(cuCtxSetCurrent, tb_as_cuda(device)->context);
}

static bool cuda_create_stream(struct tb_device *device, enum tb_stream_kind kind, void **stream,
			       struct tb_error *err)
{
	return CALL(cuStreamCreateWithPriority, stream,
		    kind == TB_BLOCKING_STREAM ? TB_CU_STREAM_DEFAULT : TB_CU_STREAM_NON_BLOCKING,
		    kind == TB_HIGH_PRIORITY_STREAM ? tb_as_cuda(device)->highest_priority : 0);
}

static bool cuda_synchronize(struct tb_device *device, void *stream, struct tb_error *err)
{
	return CALL(cuStreamSynchronize, stream);
}

static void cuda_destroy_stream(struct tb_device *device, void *stream)
{
	tb_as_cuda(device)->cuda.cuStreamDestroy_v2(stream);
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
	tb_as_cuda(device)->cuda.cuEventDestroy_v2(event);
}

static bool cuda_create_mark(struct tb_device *device, void **mark, struct tb_error *err)
{
	return CALL(cuEventCreate, mark, TB_CU_EVENT_DEFAULT);
}

static bool cuda_set_mark(struct tb_device *device, void *mark, void *stream, struct tb_error *err)
{
	return CALL(cuEventRecord, mark, stream);
}

static bool cuda_time_between(struct tb_device *device, void *from, void *to, double *ns,
			      struct tb_error *err)
{
	float ms = 0;
	bool known = CALL(cuEventElapsedTime, &ms, from, to);
	*ns = 1e6 * ms;
	return known;
}

static bool cuda_allocate(struct tb_device *device, enum tb_memory kind, size_t bytes,
			  void **memory, struct tb_error *err)
{
	tb_cuda_address allocated = 0;
	if (kind == TB_PINNED_MEMORY)
		return CALL(cuMemHostAlloc, memory, bytes, 0);
	bool made = kind == TB_POOLED_MEMORY
			    ? CALL(cuMemAllocAsync, &allocated, bytes, TB_CU_STREAM_PER_THREAD)
			    : CALL(cuMemAlloc_v2, &allocated, bytes);
	if (!made)
		return false;
	*memory = (void *)(uintptr_t)allocated; /* NOLINT(performance-no-int-to-ptr) */
	return true;
}

static void cuda_release(struct tb_device *device, enum tb_memory kind, void *memory)
{
	if (kind == TB_PINNED_MEMORY)
		tb_as_cuda(device)->cuda.cuMemFreeHost(memory);
	else if (kind == TB_POOLED_MEMORY)
		tb_as_cuda(device)->cuda.cuMemFreeAsync(address(memory), TB_CU_STREAM_PER_THREAD);
	else
		tb_as_cuda(device)->cuda.cuMemFree_v2(address(memory));
}

static bool cuda_finish(struct tb_device *device, struct tb_error *err)
{
	return tb_cuda_check(&tb_as_cuda(device)->cuda, "cuCtxSynchronize",
			     tb_as_cuda(device)->cuda.cuCtxSynchronize(), err);
}

/* Fills and uploads use the legacy stream, which non-blocking streams do not wait for. */
static bool cuda_fill(struct tb_device *device, void *memory, uint32_t word, size_t words,
		      struct tb_error *err)
{
	return CALL(cuMemsetD32_v2, address(memory), word, words) && cuda_finish(device, err);
}

static bool cuda_transfer(struct tb_device *device, enum tb_direction direction, void *to,
			  const void *from, size_t bytes, struct tb_error *err)
{
	if (direction == TB_TO_HOST)
		return CALL(cuMemcpyDtoH_v2, to, address(from), bytes);
	return CALL(cuMemcpyHtoD_v2, address(to), from, bytes) && cuda_finish(device, err);
}

static double cuda_memory_in_use(struct tb_device *device)
{
	size_t available = 0, total = 0;
	if (tb_as_cuda(device)->cuda.cuMemGetInfo_v2(&available, &total) != 0)
		return NAN;
	return (double)(total - available);
}

static double cuda_memory_free(struct tb_device *device)
{
	return tb_cuda_memory_bytes(&tb_as_cuda(device)->cuda, tb_as_cuda(device)->gpu) -
	       cuda_memory_in_use(device);
}

static bool cuda_step(struct tb_device *device, void *stream, const struct tb_step *step,
		      struct tb_error *err)
{
	struct tb_step s = *step;
	void *arguments[] = { &s.lane, &s.position, &s.period,	 &s.chain,
			      &s.link, &s.grain,    &s.expected, &s.stamps };
	return CALL(cuLaunchKernel, tb_as_cuda(device)->step, s.blocks, 1, 1,
		    s.grain ? TB_CUDA_BLOCK_THREADS : 1, 1, 1, 0, stream, arguments, NULL);
}

static bool cuda_copy(struct tb_device *device, void *stream, enum tb_direction direction, void *to,
		      const void *from, size_t bytes, struct tb_error *err)
{
	if (direction == TB_TO_HOST)
		return CALL(cuMemcpyDtoHAsync_v2, to, address(from), bytes, stream);
	return CALL(cuMemcpyHtoDAsync_v2, address(to), from, bytes, stream);
}

static bool cuda_connect(struct tb_device *device, struct tb_device *peer, bool *is_direct,
			 struct tb_error *err)
{
	int can_access = 0;
	if (!CALL(cuDeviceCanAccessPeer, &can_access, tb_as_cuda(device)->gpu,
		  tb_as_cuda(peer)->gpu))
		return false;
	*is_direct = can_access != 0;
	int status = can_access ? tb_as_cuda(device)->cuda.cuCtxEnablePeerAccess(
					  tb_as_cuda(peer)->context, 0)
				: 0;
	return status == TB_CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED ||
	       tb_cuda_check(&tb_as_cuda(device)->cuda, "cuCtxEnablePeerAccess", status, err);
}

static bool cuda_copy_to_peer(struct tb_device *device, void *stream, struct tb_device *peer,
			      void *to, const void *from, size_t bytes, struct tb_error *err)
{
	return CALL(cuMemcpyPeerAsync, address(to), tb_as_cuda(peer)->context, address(from),
		    tb_as_cuda(device)->context, bytes, stream);
}

static bool cuda_hold(struct tb_device *device, void *stream, uint64_t ns, struct tb_error *err)
{
	void *arguments[] = { &ns };
	return CALL(cuLaunchKernel, tb_as_cuda(device)->hold, 1, 1, 1, 1, 1, 1, 0, stream,
		    arguments, NULL);
}

static bool cuda_triad(struct tb_device *device, void *stream, double *a, const double *b,
		       const double *c, uint64_t count, struct tb_error *err)
{
	enum { THREADS = 256, PER_BLOCK = 4 * THREADS }; /* tb_triad takes four for each thread */
	void *arguments[] = { &a, &b, &c, &count };
	return CALL(cuLaunchKernel, tb_as_cuda(device)->triad,
		    (unsigned)((count + PER_BLOCK - 1) / PER_BLOCK), 1, 1, THREADS, 1, 1, 0, stream,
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
	/* Without this flag, all nodes would get the priority of the stream that launches them. */
	bool made = CALL(cuGraphInstantiateWithFlags, graph, captured,
			 TB_CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
	tb_as_cuda(device)->cuda.cuGraphDestroy(captured);
	return made;
}

static bool cuda_launch_graph(struct tb_device *device, void *stream, void *graph,
			      struct tb_error *err)
{
	return CALL(cuGraphLaunch, graph, stream);
}

static void cuda_destroy_graph(struct tb_device *device, void *graph)
{
	tb_as_cuda(device)->cuda.cuGraphExecDestroy(graph);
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
	.create_handle = tb_cuda_create_handle,
	.destroy_handle = tb_cuda_destroy_handle,
	.allocate = cuda_allocate,
	.release = cuda_release,
	.fill = cuda_fill,
	.transfer = cuda_transfer,
	.memory_in_use = cuda_memory_in_use,
	.step = cuda_step,
	.copy = cuda_copy,
	.gemm = tb_cuda_gemm,
	.finish = cuda_finish,
	.memory_free = cuda_memory_free,
	.create_mark = cuda_create_mark,
	.set_mark = cuda_set_mark,
	.time_between = cuda_time_between,
	.set_workspace = tb_cuda_set_workspace,
	.connect = cuda_connect,
	.copy_to_peer = cuda_copy_to_peer,
	.hold = cuda_hold,
	.triad = cuda_triad,
	.begin_capture = cuda_begin_capture,
	.end_capture = cuda_end_capture,
	.launch_graph = cuda_launch_graph,
	.destroy_graph = cuda_destroy_graph,
};
