#include "backend/stream/gpu_sensors.h"

#include <math.h>

#include "backend/stream/cuda_search.h"
#include "backend/stream/nvml_api.h"
#include "os/library.h"
#include "util/alloc.h"

enum { MILLIWATTS_PER_WATT = 1000, MOST_PROCESSES = 1024 };

static struct tb_nvml nvml;

static bool start_nvml(void)
{
	void *library = tb_cuda_library_open("libnvidia-ml.so.1", NULL, &(struct tb_error){ 0 });
	if (!library)
		return false;
#define BIND(name, parameters) tb_library_symbol(library, #name, (void *)&nvml.name);
	TB_NVML_FUNCTIONS(BIND)
#undef BIND
	return nvml.nvmlInit_v2 && nvml.nvmlInit_v2() == 0;
}

static void *find_handle(int (*find)(const char *, void **), const char *key)
{
	void *handle = NULL;
	return find && key && find(key, &handle) == 0 ? handle : NULL;
}

struct tb_gpu_sensors tb_gpu_sensors_of(const char *pci_address, bool is_under_mps)
{
	static bool is_started;
	if (!is_started)
		is_started = start_nvml();
	if (!is_started)
		return (struct tb_gpu_sensors){ 0 };
	void *card = find_handle(nvml.nvmlDeviceGetHandleByPciBusId_v2, pci_address);
	return (struct tb_gpu_sensors){ card, card, is_under_mps };
}

void tb_gpu_sensors_choose_instance(struct tb_gpu_sensors *sensors, const char *uuid)
{
	if (sensors->card)
		sensors->instance = find_handle(nvml.nvmlDeviceGetHandleByUUID, uuid);
}

static double ask(int (*query)(void *, unsigned *), void *card)
{
	unsigned value = 0;
	return card && query && query(card, &value) == 0 ? (double)value : NAN;
}

static double ask_clock(int (*query)(void *, int, unsigned *), void *card)
{
	unsigned mhz = 0;
	return card && query && query(card, TB_NVML_CLOCK_SM, &mhz) == 0 ? (double)mhz : NAN;
}

static double ask_mig_mode(void *card)
{
	unsigned current = 0, pending = 0;
	bool known = card && nvml.nvmlDeviceGetMigMode &&
		     nvml.nvmlDeviceGetMigMode(card, &current, &pending) == 0;
	return known ? (double)current : NAN;
}

/* NULL for none. */
static const char *fault_among(unsigned long long reasons)
{
	if (reasons & (TB_nvmlClocksEventReasonSwThermalSlowdown |
		       TB_nvmlClocksThrottleReasonHwThermalSlowdown))
		return "heat";
	if (reasons & TB_nvmlClocksThrottleReasonHwPowerBrakeSlowdown)
		return "its power supply";
	if (reasons & TB_nvmlClocksThrottleReasonHwSlowdown)
		return "heat or its power supply";
	return NULL;
}

static void add_reasons(struct tb_gpu_state *state, void *card)
{
	int (*query)(void *, unsigned long long *) = nvml.nvmlDeviceGetCurrentClocksEventReasons;
	unsigned long long reasons = 0;
	/* Its name before CUDA 12.2. */
	if (!query)
		query = nvml.nvmlDeviceGetCurrentClocksThrottleReasons;
	if (!card || !query || query(card, &reasons) != 0)
		return;
	bool is_capped = (reasons & TB_nvmlClocksEventReasonSwPowerCap) != 0;
	state->slowed_by = fault_among(reasons);
	state->is_slowed = state->slowed_by != NULL;
	state->is_capped = is_capped;
	if (is_capped && !state->slowed_by)
		state->slowed_by = "its power limit";
}

struct tb_gpu_state tb_gpu_state_now(const struct tb_gpu_sensors *sensors)
{
	void *card = sensors->card;
	struct tb_gpu_state state = { .is_capped = NAN, .is_slowed = NAN };
	/* These two first, since the work may end at any moment. */
	add_reasons(&state, card);
	state.clock_mhz = ask_clock(nvml.nvmlDeviceGetClockInfo, card);
	state.watts = ask(nvml.nvmlDeviceGetPowerUsage, card) / MILLIWATTS_PER_WATT;
	state.link_width = ask(nvml.nvmlDeviceGetCurrPcieLinkWidth, card);
	state.link_generation = ask(nvml.nvmlDeviceGetCurrPcieLinkGeneration, card);
	return state;
}

static double count_mig_instances(void *card)
{
	double most = ask(nvml.nvmlDeviceGetMaxMigDeviceCount, card), count = 0;
	if (!(most > 0) || !nvml.nvmlDeviceGetMigDeviceHandleByIndex)
		return NAN;
	for (unsigned index = 0; index < most; index++)
		count += nvml.nvmlDeviceGetMigDeviceHandleByIndex(card, index, &(void *){ NULL }) ==
			 0;
	return count;
}

struct tb_gpu_setup tb_gpu_setup_of(const struct tb_gpu_sensors *sensors)
{
	void *card = sensors->card;
	double has_mig = ask_mig_mode(card);
	return (struct tb_gpu_setup){
		.top_clock_mhz = ask_clock(nvml.nvmlDeviceGetMaxClockInfo, card),
		.limit_watts =
			ask(nvml.nvmlDeviceGetEnforcedPowerLimit, card) / MILLIWATTS_PER_WATT,
		.default_limit_watts = ask(nvml.nvmlDeviceGetPowerManagementDefaultLimit, card) /
				       MILLIWATTS_PER_WATT,
		.top_link_width = ask(nvml.nvmlDeviceGetMaxPcieLinkWidth, card),
		.top_link_generation = ask(nvml.nvmlDeviceGetMaxPcieLinkGeneration, card),
		.is_persistent = ask(nvml.nvmlDeviceGetPersistenceMode, card),
		.has_mig = has_mig,
		.mig_instances = has_mig == 1 ? count_mig_instances(card) : NAN,
	};
}

double tb_gpu_processes(const struct tb_gpu_sensors *sensors)
{
	/* The server of MPS stays among the ordinary processes even when it has no client. */
	int (*query)(void *, unsigned *, void *) =
		sensors->is_under_mps ? nvml.nvmlDeviceGetMPSComputeRunningProcesses_v3
				      : nvml.nvmlDeviceGetComputeRunningProcesses_v3;
	if (!sensors->instance || !query)
		return NAN;
	unsigned count = MOST_PROCESSES;
	void *processes = tb_alloc(count, TB_NVML_PROCESS_BYTES);
	bool known = query(sensors->instance, &count, processes) == 0;
	free(processes);
	return known ? (double)count : NAN;
}
