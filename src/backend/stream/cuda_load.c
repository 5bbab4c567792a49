#include "backend/stream/cuda_load.h"

#include <math.h>

#include "backend/stream/cuda_search.h"
#include "os/library.h"

#define CUDA_SYMBOL(name, parameters) { #name, offsetof(struct tb_cuda, name) },
#define CUBLAS_SYMBOL(name, parameters) { #name, offsetof(struct tb_cublas, name) },
#define CUDNN_SYMBOL(name, parameters) { #name, offsetof(struct tb_cudnn, name) },
#define NAME_CASE(name, value) \
	case (value):          \
		return #name;

/* What cuBLAS 13 needs: a driver for CUDA 13.0, and the compute capability 7.5. */
enum { CUBLAS_13_DRIVER = 13, CUBLAS_13_CAPABILITY = 75 };

static const struct tb_binding cuda_symbols[] = { TB_CUDA_FUNCTIONS(CUDA_SYMBOL){ 0 } };
static const struct tb_binding cublas_symbols[] = { TB_CUBLAS_FUNCTIONS(CUBLAS_SYMBOL){ 0 } };
static const struct tb_binding cudnn_symbols[] = { TB_CUDNN_FUNCTIONS(CUDNN_SYMBOL)
							   CUDNN_SYMBOL(cudnnGetVersion, ()){ 0 } };

static const char *cuda_error_name(const struct tb_cuda *cuda, int status)
{
	/* The stub library cannot even name its own error. */
	switch (status) {
		TB_CUDA_ERRORS(NAME_CASE)
	default:
		break;
	}
	const char *name = NULL;
	if (cuda->cuGetErrorName(status, &name) != 0 || !name)
		return "an unknown error";
	return name;
}

static const char *cublas_error_name(int status)
{
	switch (status) {
		TB_CUBLAS_ERRORS(NAME_CASE)
	default:
		return "an unknown error";
	}
}

static const char OUT_OF_MEMORY_FIX[] =
	"free GPU memory, or choose a smaller size or fewer streams";

bool tb_cuda_check(const struct tb_cuda *cuda, const char *call, int status, struct tb_error *err)
{
	if (status == 0)
		return true;
	tb_error_cause(err, "%s failed with %s (%d)", call, cuda_error_name(cuda, status), status);
	if (status == TB_CUDA_ERROR_OUT_OF_MEMORY)
		return tb_fail_fix(err, "%s", OUT_OF_MEMORY_FIX);
	if (status == TB_CUDA_ERROR_DEVICE_UNAVAILABLE)
		return tb_fail_fix(err, "the GPU is in exclusive use: wait, or choose another with "
					"--axis device=N");
	if (status == TB_CUDA_ERROR_JIT_COMPILER_NOT_FOUND)
		return tb_fail_fix(err, "install the driver's libnvidia-ptxjitcompiler too");
	return tb_fail_fix(err, "look at nvidia-smi, and for Xid lines in dmesg");
}

bool tb_cublas_check(const char *call, int status, struct tb_error *err)
{
	if (status == 0)
		return true;
	tb_error_cause(err, "%s failed with %s (%d)", call, cublas_error_name(status), status);
	if (status == TB_CUBLAS_STATUS_ALLOC_FAILED)
		return tb_fail_fix(err, "%s", OUT_OF_MEMORY_FIX);
	return tb_fail_fix(err, "check that this cuBLAS suits the driver and the GPU");
}

bool tb_cuda_fail_no_driver(struct tb_error *err)
{
	tb_error_cause(err, "no CUDA driver: " TB_CUDA_DRIVER " was not found");
	return tb_fail_fix(
		err, "install NVIDIA's driver, give the container --gpus, or use --cuda-path DIR");
}

static void explain_no_device(struct tb_error *err)
{
	const char *visible = getenv("CUDA_VISIBLE_DEVICES");
	if (visible) {
		tb_error_cause(err,
			       "no GPU is visible: CUDA_VISIBLE_DEVICES=\"%.100s\" hides any that "
			       "there are",
			       visible);
		tb_error_fix(err, "unset CUDA_VISIBLE_DEVICES, or ask the scheduler for a GPU");
	} else {
		tb_error_cause(err, "no CUDA device: the driver is installed but finds no GPU");
		tb_error_fix(err, "check nvidia-smi; a container needs --gpus");
	}
}

static void explain_failed_start(const struct tb_cuda *cuda, int status, struct tb_error *err)
{
	tb_cuda_check(cuda, "cuInit", status, err);
	if (status == 0 || status == TB_CUDA_ERROR_NO_DEVICE) {
		explain_no_device(err);
	} else if (status == TB_CUDA_ERROR_STUB_LIBRARY) {
		char *path = tb_library_path((const void *)cuda->cuInit);
		tb_error_cause(err, "no CUDA driver: %s is the toolkit's stub library",
			       path ? path : TB_CUDA_DRIVER);
		tb_error_fix(err, "take the stubs folder out of LD_LIBRARY_PATH and --cuda-path");
		free(path);
	} else if (status == TB_CUDA_ERROR_SYSTEM_DRIVER_MISMATCH ||
		   status == TB_CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE) {
		tb_error_context(err, "version mismatch between libcuda and the kernel's driver");
		tb_error_fix(err, "reboot after a driver upgrade, or take cuda-compat out of "
				  "LD_LIBRARY_PATH");
	} else if (status == TB_CUDA_ERROR_SYSTEM_NOT_READY) {
		tb_error_fix(err, "start nvidia-fabricmanager");
	} else if (status == TB_CUDA_ERROR_INVALID_DEVICE) {
		tb_error_fix(err, "check CUDA_VISIBLE_DEVICES for a wrong or repeated entry");
	}
}

static bool load_driver(struct tb_cuda *cuda, struct tb_error *err)
{
	void *library = tb_cuda_library_open(TB_CUDA_DRIVER, NULL, err);
	if (!library && !tb_cuda_library_exists(TB_CUDA_DRIVER))
		return tb_cuda_fail_no_driver(err);
	if (!library)
		return tb_fail_in(err, "cannot load the CUDA driver");
	if (!tb_library_bind(library, cuda_symbols, cuda, err)) {
		tb_error_context(err, "version mismatch: the CUDA driver is too old");
		return tb_fail_fix(err, "upgrade to a driver for CUDA 12 or later");
	}
	return true;
}

int tb_cuda_start(struct tb_cuda *cuda, struct tb_error *err)
{
	if (!load_driver(cuda, err))
		return 0;
	int count = 0;
	int status = cuda->cuInit(0);
	if (status == 0)
		status = cuda->cuDeviceGetCount(&count);
	if (status == 0 && count > 0)
		return count;
	explain_failed_start(cuda, status, err);
	return 0;
}

static bool load_cublas_release(struct tb_cublas *cublas, const char *name, const char *companion,
				struct tb_error *err)
{
	void *library = tb_cuda_library_open(name, companion, err);
	if (!library || !tb_library_bind(library, cublas_symbols, cublas, err))
		return tb_fail_in(err, "cannot load cuBLAS");
	return true;
}

bool tb_cublas_load(struct tb_cublas *cublas, double cuda_version, double capability,
		    struct tb_error *err)
{
	size_t rank_13 = tb_cuda_library_rank("libcublas.so.13");
	size_t rank_12 = tb_cuda_library_rank("libcublas.so.12");
	bool has_13 = rank_13 != TB_NO_PLACE;
	bool has_12 = rank_12 != TB_NO_PLACE;
	bool suits_13 = cuda_version >= CUBLAS_13_DRIVER && capability >= CUBLAS_13_CAPABILITY;
	if (has_13 && suits_13 && rank_13 <= rank_12 &&
	    load_cublas_release(cublas, "libcublas.so.13", "libcublasLt.so.13", err))
		return true;
	if (has_12 && load_cublas_release(cublas, "libcublas.so.12", "libcublasLt.so.12", err))
		return true;
	if (!has_12 && !has_13)
		tb_error_cause(err,
			       "no cuBLAS: neither libcublas.so.13 nor libcublas.so.12 was found");
	else if (!has_12 && !suits_13)
		tb_error_cause(err, "version mismatch: only cuBLAS 13 was found, which needs a "
				    "13.x driver and capability 7.5");
	return tb_fail_fix(err, "name a toolkit, or a Python environment with nvidia-cublas-cu12, "
				"with --cuda-path DIR");
}

bool tb_cudnn_load(struct tb_cudnn *cudnn, struct tb_error *err)
{
	void *library = tb_cuda_library_open("libcudnn.so.9", "libcudnn_graph.so.9", err);
	/* Without that part, cuDNN 8 tells its version but aborts when it is used. */
	if (!library && tb_cuda_library_exists("libcudnn_ops_infer.so.8"))
		library = tb_cuda_library_open("libcudnn.so.8", "libcudnn_ops_infer.so.8", err);
	if (!library || !tb_library_bind(library, cudnn_symbols, cudnn, err))
		return tb_fail_in(err, "cannot load cuDNN");
	return true;
}

double tb_cuda_attribute(const struct tb_cuda *cuda, int gpu, int attribute)
{
	int value = 0;
	if (cuda->cuDeviceGetAttribute(&value, attribute, gpu) != 0)
		return NAN;
	return (double)value;
}

double tb_cuda_capability(const struct tb_cuda *cuda, int gpu)
{
	return 10 * tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
	       tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

double tb_cuda_memory_bytes(const struct tb_cuda *cuda, int gpu)
{
	size_t bytes = 0;
	if (cuda->cuDeviceTotalMem_v2(&bytes, gpu) != 0)
		return NAN;
	return (double)bytes;
}

char *tb_cuda_driver_version(const struct tb_cuda *cuda)
{
	int version = 0; /* CUDA 12.4 is 12040 */
	if (!cuda->cuDriverGetVersion || cuda->cuDriverGetVersion(&version) != 0 || version == 0)
		return NULL;
	return tb_format("%d.%d", version / 1000, version % 1000 / 10);
}

char *tb_cublas_version(const struct tb_cublas *cublas)
{
	int major = 0, minor = 0, patch = 0;
	if (cublas->cublasGetProperty(TB_MAJOR_VERSION, &major) ||
	    cublas->cublasGetProperty(TB_MINOR_VERSION, &minor) ||
	    cublas->cublasGetProperty(TB_PATCH_LEVEL, &patch))
		return NULL;
	return tb_format("%d.%d.%d", major, minor, patch);
}

char *tb_cudnn_version(const struct tb_cudnn *cudnn)
{
	/* 8.9.7 is 8907, and 9.19.0 is 91900. */
	size_t version = cudnn->cudnnGetVersion();
	size_t major_unit = version < 10000 ? 1000 : 10000;
	return tb_format("%zu.%zu.%zu", version / major_unit, version % major_unit / 100,
			 version % 100);
}
