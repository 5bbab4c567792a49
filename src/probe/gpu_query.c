#include "probe/gpu_query.h"

#include <math.h>

#include "backend/stream/cuda_identity.h"
#include "os/file.h"
#include "util/fields.h"
#include "util/number.h"

struct tb_cuda_facts tb_no_gpus(const struct tb_error *why)
{
	return (struct tb_cuda_facts){ .reason = tb_strdup(why->cause),
				       .fix = why->fix[0] ? tb_strdup(why->fix) : NULL };
}

static void add_locality(struct tb_gpu_facts *facts)
{
	const char *address = tb_text_or(facts->pci_address, "");
	double node = tb_root_number("", "/sys/bus/pci/devices/%s/numa_node", address);
	facts->numa_node = node >= 0 ? node : NAN;
	facts->nearby_cpus = tb_root_read("", "/sys/bus/pci/devices/%s/local_cpulist", address);
}

/* A new string, or NULL for NAN. */
static char *on_or_off(double setting)
{
	return isnan(setting) ? NULL : tb_strdup(setting != 0 ? "on" : "off");
}

static char *compute_mode_of(const struct tb_cuda *cuda, int gpu)
{
	double mode = tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
	if (mode == TB_CU_COMPUTEMODE_PROHIBITED)
		return tb_strdup("prohibited");
	if (mode == TB_CU_COMPUTEMODE_EXCLUSIVE_PROCESS)
		return tb_strdup("exclusive");
	return isnan(mode) ? NULL : tb_strdup("default");
}

static void add_identity(struct tb_gpu_facts *facts, const struct tb_gpu_identity *identity)
{
	struct tb_gpu_setup setup = tb_gpu_setup_of(&identity->sensors);
	facts->name = tb_strdup(identity->name);
	facts->uuid = tb_strdup(identity->uuid);
	facts->pci_address = tb_strdup(identity->pci_address);
	facts->mig = on_or_off(identity->is_mig_instance ? 1 : setup.has_mig);
	facts->mig_instances = setup.mig_instances;
	facts->persistence = on_or_off(setup.is_persistent);
	facts->top_clock_mhz = setup.top_clock_mhz;
	facts->power_limit_watts = setup.limit_watts;
	facts->default_power_limit_watts = setup.default_limit_watts;
	facts->link_width = tb_gpu_state_now(&identity->sensors).link_width;
	facts->top_link_width = setup.top_link_width;
	facts->link_generation = NAN;
	facts->top_link_generation = setup.top_link_generation;
	facts->other_processes = tb_gpu_processes(&identity->sensors);
}

static struct tb_gpu_facts describe_gpu(const struct tb_cuda *cuda, int index, int gpu)
{
	double capability = tb_cuda_capability(cuda, gpu);
	struct tb_gpu_facts facts = {
		.index = index,
		.memory_bytes = tb_cuda_memory_bytes(cuda, gpu),
		.sms = tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
		.capability = isnan(capability) ? NULL : tb_format("%.1f", capability / 10),
		.copy_engines =
			tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT),
		.compute_mode = compute_mode_of(cuda, gpu),
		.mps = on_or_off(tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_MPS_ENABLED)),
	};
	struct tb_gpu_identity identity = tb_gpu_identity_of(cuda, gpu);
	add_identity(&facts, &identity);
	tb_gpu_identity_free(&identity);
	add_locality(&facts);
	return facts;
}

static cJSON *describe_devices(void)
{
	struct tb_cuda cuda = { 0 };
	struct tb_error err = { 0 };
	int count = tb_cuda_start(&cuda, &err);
	struct tb_cuda_facts facts = { .available = true };
	if (count == 0)
		facts = tb_no_gpus(&err);
	facts.driver_was_asked = true;
	facts.cuda_version = tb_cuda_driver_version(&cuda);
	facts.driver_version = tb_root_read("", "/sys/module/nvidia/version");
	for (int index = 0, gpu = 0; index < count; index++)
		if (cuda.cuDeviceGet(&gpu, index) == 0)
			*TB_PUSH(&facts.devices) = describe_gpu(&cuda, index, gpu);
	cJSON *reply = tb_record_write(&tb_cuda_type, &facts);
	tb_record_free(&tb_cuda_type, &facts);
	return reply;
}

/* For the first GPU. A new string, or NULL. */
static char *cublas_version(const cJSON *known, struct tb_error *err)
{
	struct tb_cublas cublas;
	const cJSON *gpu = tb_json_first(tb_json_member(known, "devices"));
	double cuda_version = tb_leading_number(tb_json_text(known, "cuda_version"));
	double capability = 10 * tb_leading_number(tb_json_text(gpu, "capability"));
	if (!tb_cublas_load(&cublas, cuda_version, capability, err))
		return NULL;
	return tb_cublas_version(&cublas);
}

static char *cudnn_version(struct tb_error *err)
{
	struct tb_cudnn cudnn;
	return tb_cudnn_load(&cudnn, err) ? tb_cudnn_version(&cudnn) : NULL;
}

cJSON *tb_gpus_query(const cJSON *request)
{
	const char *topic = tb_json_text(request, "topic");
	if (tb_equal(topic, TB_ABOUT_DEVICES))
		return describe_devices();
	struct tb_error err = { 0 };
	char *version = tb_equal(topic, TB_ABOUT_CUBLAS)
				? cublas_version(tb_json_member(request, "known"), &err)
				: cudnn_version(&err);
	cJSON *reply = cJSON_CreateObject();
	tb_json_set_text(reply, "reason", version || !err.cause[0] ? NULL : err.cause);
	tb_json_take_text(reply, "version", version);
	return reply;
}
