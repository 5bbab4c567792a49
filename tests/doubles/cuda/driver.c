/* Devices, contexts, injected faults and the leak check. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fake.h"

enum { EXIT_MISUSED = 70 /* EX_SOFTWARE */, ERROR_UNKNOWN = 999, UUID_BYTES = 16 };

static atomic_int objects, retained, misuses;
static bool initialised;
static unsigned context_flags;
static _Thread_local void *current;

long fake_setting(const char *name, long fallback)
{
	const char *value = getenv(name);
	return value ? strtol(value, NULL, 10) : fallback;
}

bool fake_breaks(const char *what)
{
	const char *broken = getenv("FAKE_CUDA_BREAK");
	return broken && strcmp(broken, what) == 0;
}

int fake_misuse(const char *what)
{
	fprintf(stderr, "fake CUDA: %s\n", what);
	misuses++;
	return TB_CUDA_ERROR_INVALID_VALUE;
}

void fake_count_objects(int change)
{
	objects += change;
}

unsigned fake_context_flags(void)
{
	return context_flags;
}

static int injected(const char *call)
{
	static atomic_long calls;
	const char *hang = getenv("FAKE_CUDA_HANG");
	const char *fail = getenv("FAKE_CUDA_FAIL");
	size_t length = strlen(call);
	char *status;
	while (hang && strcmp(hang, call) == 0)
		pause();
	if (!fail || strncmp(fail, call, length) != 0 || fail[length] != ':')
		return 0;
	long first_to_fail = strtol(fail + length + 1, &status, 10);
	if (atomic_fetch_add(&calls, 1) + 1 < first_to_fail)
		return 0;
	return (int)strtol(status + 1, NULL, 10);
}

int fake_enter(const char *call, bool needs_context)
{
	if (!initialised && strcmp(call, "cuInit") != 0) {
		fake_misuse("a call before cuInit");
		return TB_CUDA_ERROR_NOT_INITIALIZED;
	}
	if (needs_context && (!current || !retained)) {
		fake_misuse("a call with no current context");
		return TB_CUDA_ERROR_INVALID_CONTEXT;
	}
	return injected(call);
}

__attribute__((destructor)) static void check_at_exit(void)
{
	if (objects || retained)
		fprintf(stderr, "fake CUDA: leaked %d objects and %d contexts\n", objects,
			retained);
	if (objects || retained || misuses)
		_exit(EXIT_MISUSED);
}

static int gpu_count(void)
{
	const char *visible = getenv("CUDA_VISIBLE_DEVICES");
	return visible && !*visible ? 0 : (int)fake_setting("FAKE_CUDA_GPUS", 1);
}

int cuInit(unsigned flags)
{
	FAKE_ENTER(false);
	initialised = flags == 0 && gpu_count() > 0;
	return initialised ? 0 : TB_CUDA_ERROR_NO_DEVICE;
}

int cuDriverGetVersion(int *version)
{
	*version = (int)fake_setting("FAKE_CUDA_VERSION", 13000);
	return 0;
}

int cuGetErrorName(int status, const char **name)
{
	*name = status == ERROR_UNKNOWN ? "CUDA_ERROR_UNKNOWN" : NULL;
	return *name ? 0 : TB_CUDA_ERROR_INVALID_VALUE;
}

int cuDeviceGetCount(int *count)
{
	FAKE_ENTER(false);
	*count = gpu_count();
	return 0;
}

/* A device is not its index, so that mixing them up shows. */
enum { FIRST_DEVICE = 100 };

static int check_device(int device)
{
	if (device < FIRST_DEVICE || device >= FIRST_DEVICE + gpu_count())
		return fake_misuse("no such device");
	return 0;
}

int cuDeviceGet(int *device, int index)
{
	FAKE_ENTER(false);
	*device = FIRST_DEVICE + index;
	return check_device(*device);
}

int cuDeviceGetName(char *name, int size, int device)
{
	snprintf(name, (size_t)size, "Fake GPU %d", device - FIRST_DEVICE);
	return check_device(device);
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
	FAKE_ENTER(false);
	const int values[] = {
		[TB_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = FAKE_SMS,
		[TB_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 1000000,
		[TB_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = 256,
		[TB_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 65536,
		[TB_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = FAKE_THREADS_PER_SM,
		[TB_CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT] = 3,
		[TB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] =
			(int)fake_setting("FAKE_CUDA_MAJOR", 9),
		[TB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = 0,
	};
	if ((size_t)attribute >= sizeof(values) / sizeof(*values))
		return fake_misuse("no such attribute");
	*value = values[attribute];
	return check_device(device);
}

int cuDeviceGetUuid_v2(void *uuid, int device)
{
	memset(uuid, 0xA0 + device - FIRST_DEVICE, UUID_BYTES);
	return check_device(device);
}

int cuDeviceGetPCIBusId(char *address, int size, int device)
{
	snprintf(address, (size_t)size, "FFFF:%02X:00.0", 0xE0 + device - FIRST_DEVICE);
	return check_device(device);
}

int cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags)
{
	FAKE_ENTER(false);
	context_flags = flags;
	return check_device(device);
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
	FAKE_ENTER(false);
	retained++;
	*context = &retained;
	return check_device(device);
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
	if (--retained == 0)
		fake_end_streams();
	return check_device(device);
}

int cuCtxSetCurrent(void *context)
{
	FAKE_ENTER(false);
	current = context;
	return 0;
}

int cuCtxGetStreamPriorityRange(int *lowest, int *highest)
{
	FAKE_ENTER(true);
	*lowest = 0;
	*highest = FAKE_HIGHEST_PRIORITY;
	return 0;
}
