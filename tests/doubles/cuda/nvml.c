/* NVML, as a driver from before CUDA 12.2 has it. All its GPUs are in the same state. */
#include <string.h>

#include "fake.h"

enum { NOT_SUPPORTED = 3, NO_PERMISSION = 4, NOT_FOUND = 6, TOP_MHZ = 2000, LANES = 16 };
enum { DEFAULT_MILLIWATTS = 300000, GENERATION = 4, MOST_INSTANCES = 7 };

static char card, instance;

/* A MIG instance answers nothing but who uses it. */
static int answer(void *handle, unsigned *into, long value)
{
	if (handle != &card)
		return NOT_SUPPORTED;
	*into = (unsigned)value;
	return 0;
}

int nvmlInit_v2(void)
{
	return (int)fake_setting("FAKE_NVML_STATUS", 0);
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **handle)
{
	*handle = &card;
	return strncmp(address, "ffff:", strlen("ffff:")) == 0 ? 0 : NOT_FOUND;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **handle)
{
	*handle = &instance;
	return strncmp(uuid, "MIG-", strlen("MIG-")) == 0 ? 0 : NOT_FOUND;
}

int nvmlDeviceGetClockInfo(void *handle, int clock, unsigned *mhz)
{
	fake_note_call(__func__);
	return answer(clock == TB_NVML_CLOCK_SM ? handle : NULL, mhz,
		      fake_setting("FAKE_NVML_CLOCK", TOP_MHZ));
}

int nvmlDeviceGetMaxClockInfo(void *handle, int clock, unsigned *mhz)
{
	return answer(clock == TB_NVML_CLOCK_SM ? handle : NULL, mhz, TOP_MHZ);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *handle, unsigned long long *reasons)
{
	*reasons = (unsigned long long)fake_setting("FAKE_NVML_REASONS", 0);
	return handle == &card ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetPowerUsage(void *handle, unsigned *milliwatts)
{
	return answer(handle, milliwatts, 250000);
}

int nvmlDeviceGetEnforcedPowerLimit(void *handle, unsigned *milliwatts)
{
	return answer(handle, milliwatts, fake_setting("FAKE_NVML_LIMIT", DEFAULT_MILLIWATTS));
}

int nvmlDeviceGetPowerManagementDefaultLimit(void *handle, unsigned *milliwatts)
{
	return answer(handle, milliwatts, DEFAULT_MILLIWATTS);
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *handle, unsigned *count, void *processes)
{
	if (handle != (fake_setting("FAKE_CUDA_MIG", 0) ? &instance : &card))
		return NO_PERMISSION;
	memset(processes, 0, (size_t)*count * TB_NVML_PROCESS_BYTES);
	*count = (unsigned)fake_setting("FAKE_NVML_OTHERS", 0) + fake_has_context();
	return 0;
}

int nvmlDeviceGetMigMode(void *handle, unsigned *current, unsigned *pending)
{
	*pending = 0;
	return answer(handle, current, fake_setting("FAKE_CUDA_MIG", 0) > 0);
}

int nvmlDeviceGetPersistenceMode(void *handle, unsigned *mode)
{
	return answer(handle, mode, 1);
}

/* FAKE_NVML_IDLE_WIDTH holds until there is a context. */
int nvmlDeviceGetCurrPcieLinkWidth(void *handle, unsigned *lanes)
{
	long loaded = fake_setting("FAKE_NVML_WIDTH", LANES);
	return answer(handle, lanes,
		      fake_has_context() ? loaded : fake_setting("FAKE_NVML_IDLE_WIDTH", loaded));
}

int nvmlDeviceGetMaxPcieLinkWidth(void *handle, unsigned *lanes)
{
	return answer(handle, lanes, LANES);
}

int nvmlDeviceGetCurrPcieLinkGeneration(void *handle, unsigned *generation)
{
	return answer(handle, generation, fake_setting("FAKE_NVML_GENERATION", GENERATION));
}

int nvmlDeviceGetMaxPcieLinkGeneration(void *handle, unsigned *generation)
{
	return answer(handle, generation, GENERATION);
}

int nvmlDeviceGetMaxMigDeviceCount(void *handle, unsigned *count)
{
	return answer(handle, count, MOST_INSTANCES);
}

int nvmlDeviceGetMigDeviceHandleByIndex(void *handle, unsigned index, void **found)
{
	*found = &instance;
	return handle == &card && (long)index < fake_setting("FAKE_CUDA_MIG", 0) ? 0 : NOT_FOUND;
}

/* The server of MPS is among the ordinary processes, and its clients are not. */
int nvmlDeviceGetMPSComputeRunningProcesses_v3(void *handle, unsigned *count, void *processes)
{
	memset(processes, 0, (size_t)*count * TB_NVML_PROCESS_BYTES);
	return answer(handle, count, fake_has_context());
}
