/*
 * What tbench uses of NVML, the library behind nvidia-smi, declared here so that it builds without
 * the toolkit. A driver may lack any of these functions.
 */
#pragma once

#include "backend/stream/cuda_api.h"

/* clang-format off */
#define TB_NVML_FUNCTIONS(F) \
	F(nvmlInit_v2, (void)) \
	F(nvmlDeviceGetHandleByPciBusId_v2, (const char *, void **)) \
	F(nvmlDeviceGetHandleByUUID, (const char *, void **)) \
	F(nvmlDeviceGetClockInfo, (void *, int, unsigned *)) \
	F(nvmlDeviceGetMaxClockInfo, (void *, int, unsigned *)) \
	F(nvmlDeviceGetCurrentClocksEventReasons, (void *, unsigned long long *)) \
	F(nvmlDeviceGetCurrentClocksThrottleReasons, (void *, unsigned long long *)) \
	F(nvmlDeviceGetPowerUsage, (void *, unsigned *)) \
	F(nvmlDeviceGetEnforcedPowerLimit, (void *, unsigned *)) \
	F(nvmlDeviceGetPowerManagementDefaultLimit, (void *, unsigned *)) \
	F(nvmlDeviceGetComputeRunningProcesses_v3, (void *, unsigned *, void *)) \
	F(nvmlDeviceGetMPSComputeRunningProcesses_v3, (void *, unsigned *, void *)) \
	F(nvmlDeviceGetMigMode, (void *, unsigned *, unsigned *)) \
	F(nvmlDeviceGetMaxMigDeviceCount, (void *, unsigned *)) \
	F(nvmlDeviceGetMigDeviceHandleByIndex, (void *, unsigned, void **)) \
	F(nvmlDeviceGetPersistenceMode, (void *, unsigned *)) \
	F(nvmlDeviceGetCurrPcieLinkWidth, (void *, unsigned *)) \
	F(nvmlDeviceGetMaxPcieLinkWidth, (void *, unsigned *)) \
	F(nvmlDeviceGetMaxPcieLinkGeneration, (void *, unsigned *)) \
	F(nvmlDeviceGetCurrPcieLinkGeneration, (void *, unsigned *))

#define TB_NVML_CONSTANTS(C) \
	C(NVML_CLOCK_SM, 1) \
	C(nvmlClocksEventReasonSwPowerCap, 0x4) \
	C(nvmlClocksThrottleReasonHwSlowdown, 0x8) \
	C(nvmlClocksEventReasonSwThermalSlowdown, 0x20) \
	C(nvmlClocksThrottleReasonHwThermalSlowdown, 0x40) \
	C(nvmlClocksThrottleReasonHwPowerBrakeSlowdown, 0x80)

enum { TB_NVML_CONSTANTS(TB_DEFINE_CONSTANT) };
/* At least the size of nvmlProcessInfo_t. */
enum { TB_NVML_PROCESS_BYTES = 32 };

struct tb_nvml { TB_NVML_FUNCTIONS(TB_DECLARE_FUNCTION) };
/* clang-format on */
