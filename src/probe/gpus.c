#include "probe/gpus.h"

#include <ctype.h>
#include <math.h>

#include "backend/stream/cuda_load.h"
#include "backend/stream/cuda_search.h"
#include "os/file.h"
#include "process/child.h"
#include "util/fields.h"

static struct tb_cuda_facts unavailable(const struct tb_error *why)
{
	return (struct tb_cuda_facts){ .reason = tb_strdup(why->cause),
				       .fix = why->fix[0] ? tb_strdup(why->fix) : NULL };
}

/* Frees `json`. Where it is no answer, the facts say `otherwise`. */
static struct tb_cuda_facts take_answer(cJSON *json, const struct tb_error *otherwise)
{
	struct tb_cuda_facts facts;
	tb_record_read(&tb_cuda_type, json, &facts);
	cJSON_Delete(json);
	return TB_PRESENT(facts) ? facts : unavailable(otherwise);
}

struct tb_cuda_facts tb_gpus_of_this_machine(const struct tb_strings *env, double timeout_seconds)
{
	struct tb_error err = { 0 };
	if (!tb_cuda_library_exists(TB_CUDA_DRIVER)) {
		tb_cuda_fail_no_driver(&err);
		return unavailable(&err);
	}
	cJSON *request = cJSON_CreateObject();
	struct tb_child_call call = { .role = TB_GPUS_ROLE,
				      .request = request,
				      .env = env,
				      .timeout_seconds = timeout_seconds };
	cJSON *answer = tb_child_call(&call, &err);
	cJSON_Delete(request);
	tb_error_context(&err, "the CUDA driver did not answer");
	tb_error_fix(&err, "see whether nvidia-smi answers; if it is just slow, raise --timeout");
	return take_answer(answer, &err);
}

struct tb_cuda_facts tb_gpus_of_saved_machine(const char *root)
{
	char *text = root ? tb_root_read(root, TB_SAVED_GPUS) : NULL;
	cJSON *saved = text ? cJSON_Parse(text) : NULL;
	free(text);
	return take_answer(
		saved, &(struct tb_error){ .cause = "the saved machine has no record of GPUs" });
}

static char *uuid_of(const struct tb_cuda *cuda, int gpu)
{
	unsigned char bytes[16] = { 0 };
	struct tb_text text = { 0 };
	if (cuda->cuDeviceGetUuid_v2(bytes, gpu) != 0)
		return NULL;
	tb_text_add(&text, "GPU-");
	for (int i = 0; i < 16; i++)
		tb_text_add(&text, "%s%02x", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "",
			    bytes[i]);
	return tb_text_take(&text);
}

static void add_locality(struct tb_gpu_facts *facts, const struct tb_cuda *cuda, int gpu)
{
	char address[32] = "";
	bool known = cuda->cuDeviceGetPCIBusId(address, sizeof(address) - 1, gpu) == 0;
	for (char *at = address; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	double node = tb_root_number("", "/sys/bus/pci/devices/%s/numa_node", address);
	facts->pci_address = known ? tb_strdup(address) : NULL;
	facts->numa_node = node >= 0 ? node : NAN;
	facts->nearby_cpus = tb_root_read("", "/sys/bus/pci/devices/%s/local_cpulist", address);
}

/* This takes a context, which a GPU in exclusive use refuses. */
static double priority_levels(const struct tb_cuda *cuda, int gpu)
{
	void *context = NULL;
	int lowest = 0, highest = 0;
	if (cuda->cuDevicePrimaryCtxRetain(&context, gpu) != 0)
		return NAN;
	bool known = cuda->cuCtxSetCurrent(context) == 0 &&
		     cuda->cuCtxGetStreamPriorityRange(&lowest, &highest) == 0;
	cuda->cuCtxSetCurrent(NULL);
	cuda->cuDevicePrimaryCtxRelease_v2(gpu);
	return known ? (double)(lowest - highest + 1) : NAN;
}

static struct tb_gpu_facts describe_gpu(const struct tb_cuda *cuda, int index, int gpu)
{
	double capability = tb_cuda_capability(cuda, gpu);
	struct tb_gpu_facts facts = {
		.index = index,
		.name = tb_cuda_gpu_name(cuda, gpu),
		.uuid = uuid_of(cuda, gpu),
		.memory_bytes = tb_cuda_memory_bytes(cuda, gpu),
		.sms = tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
		.capability = isnan(capability) ? NULL : tb_format("%.1f", capability / 10),
		.copy_engines =
			tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT),
		.priority_levels = priority_levels(cuda, gpu),
	};
	add_locality(&facts, cuda, gpu);
	return facts;
}

static void add_libraries(struct tb_cuda_facts *facts, const struct tb_cuda *cuda, int gpu)
{
	struct tb_cublas cublas;
	struct tb_cudnn cudnn;
	struct tb_error err = { 0 };
	if (tb_cublas_load(&cublas, cuda, gpu, &err))
		facts->cublas_version = tb_cublas_version(&cublas);
	else
		facts->cublas_reason = tb_strdup(err.cause);
	if (tb_cudnn_load(&cudnn, &err))
		facts->cudnn_version = tb_cudnn_version(&cudnn);
}

cJSON *tb_gpus_query(const cJSON *request)
{
	(void)request;
	struct tb_cuda cuda = { 0 };
	struct tb_error err = { 0 };
	struct tb_cuda_facts facts = { .available = true };
	int count = tb_cuda_start(&cuda, &err);
	int gpu = 0;
	if (count == 0)
		facts = unavailable(&err);
	facts.driver_was_asked = true;
	facts.cuda_version = tb_cuda_driver_version(&cuda);
	facts.driver_version = tb_root_read("", "/sys/module/nvidia/version");
	for (int index = 0; index < count; index++)
		if (cuda.cuDeviceGet(&gpu, index) == 0)
			*TB_PUSH(&facts.devices) = describe_gpu(&cuda, index, gpu);
	if (count)
		add_libraries(&facts, &cuda, gpu);
	cJSON *reply = tb_record_write(&tb_cuda_type, &facts);
	tb_record_free(&tb_cuda_type, &facts);
	return reply;
}
