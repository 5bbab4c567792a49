/* Devices, contexts, injected faults and the leak check. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fake.h"
#include "os/clock.h"

enum {
	EXIT_MISUSED = 70 /* EX_SOFTWARE */,
	ERROR_UNKNOWN = 999,
	UUID_BYTES = 16,
	FIRST_UUID_BYTE = 0xA0,
	MOST_GPUS = 16
};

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

bool fake_has_context(void)
{
	return retained > 0;
}

void fake_pause(const char *name)
{
	int64_t end = tb_now_ns() + fake_setting(name, 0);
	for (int64_t left = end - tb_now_ns(); left > 0; left = end - tb_now_ns())
		tb_sleep_ns(left);
}

void fake_note_call(const char *call)
{
	const char *path = getenv("FAKE_CUDA_LOG");
	const char *visible = getenv("CUDA_VISIBLE_DEVICES");
	const char *aborting = getenv("FAKE_CUDA_ABORT");
	FILE *log = path ? fopen(path, "a") : NULL;
	if (log) {
		fprintf(log, "%d %s %s\n", (int)getpid(), visible ? visible : "all", call);
		fclose(log);
	}
	if (aborting && strcmp(aborting, call) == 0)
		abort();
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
	fake_note_call(call);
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

/* The machine's number for an entry of CUDA_VISIBLE_DEVICES, or -1. */
static int gpu_named(const char *entry)
{
	const char *prefix = fake_setting("FAKE_CUDA_MIG", 0) ? "MIG-" : "GPU-";
	if (strncmp(entry, prefix, strlen(prefix)) == 0)
		return (int)(strtoul(entry + strlen(prefix), NULL, 16) % 256) - FIRST_UUID_BYTE;
	return *entry >= '0' && *entry <= '9' ? (int)strtol(entry, NULL, 10) : -1;
}

/* Fills `gpus` with the machine's numbers of the visible ones. A bad entry ends the list. */
static int list_gpus(int gpus[MOST_GPUS])
{
	int all = (int)fake_setting("FAKE_CUDA_GPUS", 1);
	const char *entry = getenv("CUDA_VISIBLE_DEVICES");
	int count = 0;
	for (; !entry && count < all && count < MOST_GPUS; count++)
		gpus[count] = count;
	while (entry && count < MOST_GPUS && gpu_named(entry) >= 0 && gpu_named(entry) < all) {
		gpus[count++] = gpu_named(entry);
		entry = strchr(entry, ',');
		if (entry)
			entry++;
	}
	return count;
}

static int gpu_count(void)
{
	int gpus[MOST_GPUS];
	return list_gpus(gpus);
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

static int number_of(int device)
{
	int gpus[MOST_GPUS] = { 0 };
	list_gpus(gpus);
	return gpus[(unsigned)(device - FIRST_DEVICE) % MOST_GPUS];
}

int cuDeviceGet(int *device, int index)
{
	FAKE_ENTER(false);
	*device = FIRST_DEVICE + index;
	return check_device(*device);
}

int cuDeviceGetName(char *name, int size, int device)
{
	snprintf(name, (size_t)size, "Fake GPU %ld",
		 number_of(device) % fake_setting("FAKE_CUDA_MODELS", MOST_GPUS));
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
		[TB_CU_DEVICE_ATTRIBUTE_INTEGRATED] = (int)fake_setting("FAKE_CUDA_INTEGRATED", 0),
		[TB_CU_DEVICE_ATTRIBUTE_COMPUTE_MODE] = (int)fake_setting("FAKE_CUDA_MODE", 0),
		[TB_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED] = 1,
		[TB_CU_DEVICE_ATTRIBUTE_MPS_ENABLED] = 0,
	};
	if (attribute == TB_CU_DEVICE_ATTRIBUTE_MPS_ENABLED &&
	    fake_setting("FAKE_CUDA_VERSION", 12030) < 12030)
		return TB_CUDA_ERROR_INVALID_VALUE;
	if ((size_t)attribute >= sizeof(values) / sizeof(*values))
		return fake_misuse("no such attribute");
	*value = values[attribute];
	return check_device(device);
}

int cuDeviceGetUuid_v2(void *uuid, int device)
{
	memset(uuid, FIRST_UUID_BYTE + number_of(device), UUID_BYTES);
	return check_device(device);
}

int cuDeviceGetPCIBusId(char *address, int size, int device)
{
	snprintf(address, (size_t)size, "FFFF:%02X:00.0", 0xE0 + number_of(device));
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
	static char contexts[MOST_GPUS];
	*context = &contexts[number_of(device)];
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

int cuDeviceCanAccessPeer(int *can_access, int device, int peer)
{
	*can_access = device != peer && fake_setting("FAKE_CUDA_PEERS", 1);
	return check_device(device) ? TB_CUDA_ERROR_INVALID_DEVICE : check_device(peer);
}

int cuCtxEnablePeerAccess(void *peer, unsigned flags)
{
	FAKE_ENTER(true);
	if (flags || peer == current || !fake_setting("FAKE_CUDA_PEERS", 1))
		return fake_misuse("access to a GPU that is no peer");
	return 0;
}
