/* Opening and closing a GPU. */
#include "backend/stream/cuda_device.h"
#include "util/number.h"

#include <math.h>

enum { HZ_PER_KHZ = 1000, TRANSFERS_PER_CLOCK = 2, BITS_PER_BYTE = 8 };
/* What cuBLAS's manual gives each handle, before Hopper and from then on. */
enum { SMALL_WORKSPACE_BYTES = 4 << 20, LARGE_WORKSPACE_BYTES = 32 << 20, HOPPER_CAPABILITY = 90 };

static bool retain_context(struct tb_cuda_device *device, enum tb_gpu_refusal *refusal,
			   struct tb_error *err)
{
	const struct tb_cuda *cuda = &device->cuda;
	double before = tb_gpu_processes(&device->identity.sensors);
	int status = cuda->cuDevicePrimaryCtxRetain(&device->context, device->gpu);
	if (status == TB_CUDA_ERROR_DEVICE_UNAVAILABLE || status == TB_CUDA_ERROR_OUT_OF_MEMORY)
		*refusal = TB_GPU_TAKEN;
	/* In a container NVML may give the host's process ids, or leave this process out. */
	device->base.own_processes = tb_gpu_processes(&device->identity.sensors) > before;
	return tb_cuda_check(cuda, "cuDevicePrimaryCtxRetain", status, err);
}

static bool open_context(struct tb_cuda_device *device, enum tb_wait_mode wait,
			 enum tb_gpu_refusal *refusal, struct tb_error *err)
{
	/* Always explicit: left alone, the mode would depend on the number of CPUs. */
	static const unsigned flags[] = { [TB_WAIT_SPIN] = TB_CU_CTX_SCHED_SPIN,
					  [TB_WAIT_YIELD] = TB_CU_CTX_SCHED_YIELD,
					  [TB_WAIT_BLOCK] = TB_CU_CTX_SCHED_BLOCKING_SYNC };
	const struct tb_cuda *cuda = &device->cuda;
	int lowest = 0;
	bool opened =
		TB_CUDA_CALL(cuda, err, cuDevicePrimaryCtxSetFlags_v2, device->gpu, flags[wait]) &&
		retain_context(device, refusal, err) &&
		TB_CUDA_CALL(cuda, err, cuCtxSetCurrent, device->context) &&
		TB_CUDA_CALL(cuda, err, cuCtxGetStreamPriorityRange, &lowest,
			     &device->highest_priority);
	device->base.priority_levels = lowest - device->highest_priority + 1;
	return opened;
}

static bool load_kernels(struct tb_cuda_device *device, struct tb_error *err)
{
	const struct tb_cuda *cuda = &device->cuda;
	char log[256] = "";
	int options[] = { TB_CU_JIT_ERROR_LOG_BUFFER, TB_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes the size as a pointer */
	void *values[] = { log, (void *)(sizeof(log) - 1) };
	if (!TB_CUDA_CALL(cuda, err, cuModuleLoadDataEx, &device->module, tb_cuda_kernels,
			  TB_COUNT(options), options, values))
		return tb_fail_in(err, "the driver cannot compile the kernels (%s)",
				  log[0] ? log : "no log");
	return TB_CUDA_CALL(cuda, err, cuModuleGetFunction, &device->step, device->module,
			    "tb_step") &&
	       TB_CUDA_CALL(cuda, err, cuModuleGetFunction, &device->timer_step, device->module,
			    "tb_timer_step") &&
	       TB_CUDA_CALL(cuda, err, cuModuleGetFunction, &device->hold, device->module,
			    "tb_hold") &&
	       TB_CUDA_CALL(cuda, err, cuModuleGetFunction, &device->triad, device->module,
			    "tb_triad");
}

static bool measure_timer(struct tb_cuda_device *device, struct tb_error *err)
{
	const struct tb_cuda *cuda = &device->cuda;
	tb_cuda_address result = 0;
	uint64_t step = 0;
	void *arguments[] = { &result };
	if (!TB_CUDA_CALL(cuda, err, cuMemAlloc_v2, &result, sizeof(step)))
		return false;
	bool measured = TB_CUDA_CALL(cuda, err, cuLaunchKernel, device->timer_step, 1, 1, 1, 1, 1,
				     1, 0, NULL, arguments, NULL) &&
			TB_CUDA_CALL(cuda, err, cuStreamSynchronize, NULL) &&
			TB_CUDA_CALL(cuda, err, cuMemcpyDtoH_v2, &step, result, sizeof(step));
	cuda->cuMemFree_v2(result);
	device->base.timer_step_ns = step ? (double)step : INFINITY;
	return measured;
}

static unsigned resident_blocks(const struct tb_cuda *cuda, int gpu)
{
	double processors =
		tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
	double threads_each =
		tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
	return (unsigned)fmax(1, processors * floor(threads_each / TB_CUDA_BLOCK_THREADS));
}

static double peak_bytes_per_second(const struct tb_cuda *cuda, int gpu)
{
	double khz = tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
	double bits = tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
	double peak = khz * HZ_PER_KHZ * TRANSFERS_PER_CLOCK * bits / BITS_PER_BYTE;
	/* A Jetson's clock and width are not those of its memory. */
	bool is_integrated = tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_INTEGRATED) == 1;
	return peak > 0 && !is_integrated ? peak : NAN;
}

static void describe(struct tb_cuda_device *device)
{
	const struct tb_cuda *cuda = &device->cuda;
	int gpu = device->gpu;
	device->base.full_blocks = resident_blocks(cuda, gpu);
	device->base.peak_bytes_per_second = peak_bytes_per_second(cuda, gpu);
	device->base.last_cache_bytes =
		tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
	device->base.capability = tb_cuda_capability(cuda, gpu);
	device->base.has_memory_pools =
		tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) == 1;
	device->base.blas_workspace_bytes = device->base.capability >= HOPPER_CAPABILITY
						    ? LARGE_WORKSPACE_BYTES
						    : SMALL_WORKSPACE_BYTES;
	device->base.sensors = device->identity.sensors;
	device->base.name = tb_strdup(device->identity.name);
	device->base.cuda_version = tb_cuda_driver_version(cuda);
}

static bool find_gpu(struct tb_cuda_device *device, int index, struct tb_error *err)
{
	const struct tb_cuda *cuda = &device->cuda;
	int count = tb_cuda_start(&device->cuda, err);
	if (count == 0)
		return false;
	if (index >= count) {
		tb_error_cause(err, "there is no GPU %d: %d can be seen", index, count);
		return tb_fail_fix(err, "choose a device from 0 to %d", count - 1);
	}
	if (!TB_CUDA_CALL(cuda, err, cuDeviceGet, &device->gpu, index))
		return false;
	device->identity = tb_gpu_identity_of(cuda, device->gpu);
	if (tb_cuda_attribute(cuda, device->gpu, TB_CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) !=
	    TB_CU_COMPUTEMODE_PROHIBITED)
		return true;
	tb_error_cause(err, "the GPU's compute mode prohibits all work");
	return tb_fail_fix(err, "ask an administrator for nvidia-smi -c DEFAULT");
}

struct tb_device *tb_cuda_device_open(int index, enum tb_wait_mode wait,
				      enum tb_gpu_refusal *refusal, struct tb_error *err)
{
	struct tb_cuda_device *device = tb_alloc(1, sizeof(*device));
	device->base.ops = &tb_cuda_ops;
	bool found = find_gpu(device, index, err);
	*refusal = found ? TB_GPU_BROKEN : TB_GPU_ABSENT;
	if (!found || !open_context(device, wait, refusal, err) || !load_kernels(device, err) ||
	    !measure_timer(device, err)) {
		tb_cuda_device_close(&device->base);
		return NULL;
	}
	describe(device);
	return &device->base;
}

bool tb_cuda_device_load_cublas(struct tb_device *device, struct tb_error *err)
{
	struct tb_cublas cublas;
	if (tb_as_cuda(device)->cublas.cublasGemmEx)
		return true;
	if (!tb_cublas_load(&cublas, tb_leading_number(device->cuda_version), device->capability,
			    err))
		return false;
	tb_as_cuda(device)->cublas = cublas;
	device->cublas_version = tb_cublas_version(&cublas);
	return true;
}

void tb_cuda_device_close(struct tb_device *base)
{
	struct tb_cuda_device *device = tb_as_cuda(base);
	if (device->module && device->cuda.cuCtxSetCurrent(device->context) == 0)
		device->cuda.cuModuleUnload(device->module);
	if (device->context)
		device->cuda.cuDevicePrimaryCtxRelease_v2(device->gpu);
	tb_gpu_identity_free(&device->identity);
	free(base->name);
	free(base->cuda_version);
	free(base->cublas_version);
	free(device);
}
