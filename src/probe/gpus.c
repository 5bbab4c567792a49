#include "probe/gpus.h"

#include <ctype.h>
#include <math.h>

#include "backend/stream/cuda_load.h"
#include "backend/stream/cuda_search.h"
#include "os/file.h"
#include "process/child.h"

/* `why_not` is NULL when CUDA is available. */
static cJSON *new_answer(const struct tb_error *why_not)
{
	cJSON *json = cJSON_CreateObject();
	tb_json_set_bool(json, "available", !why_not);
	tb_json_set_text(json, "reason", why_not ? why_not->cause : NULL);
	tb_json_set_text(json, "fix", why_not && why_not->fix[0] ? why_not->fix : NULL);
	tb_json_set(json, "devices", cJSON_CreateArray());
	return json;
}

cJSON *tb_gpus_of_this_machine(const struct tb_strings *env, double timeout_seconds)
{
	struct tb_error err = { 0 };
	if (!tb_cuda_library_exists(TB_CUDA_DRIVER)) {
		tb_cuda_fail_no_driver(&err);
		return new_answer(&err);
	}
	cJSON *request = cJSON_CreateObject();
	cJSON *answer = tb_child_call(&(struct tb_child_call){ .role = TB_GPUS_ROLE,
							       .request = request,
							       .env = env,
							       .timeout_seconds = timeout_seconds },
				      &err);
	cJSON_Delete(request);
	if (answer)
		return answer;
	tb_error_context(&err, "the CUDA driver did not answer");
	tb_error_fix(&err, "see whether nvidia-smi answers; if it is just slow, raise --timeout");
	return new_answer(&err);
}

cJSON *tb_gpus_of_saved_machine(const char *root)
{
	char *text = root ? tb_root_read(root, TB_SAVED_GPUS) : NULL;
	cJSON *saved = text ? cJSON_Parse(text) : NULL;
	free(text);
	if (cJSON_IsObject(saved))
		return saved;
	cJSON_Delete(saved);
	return new_answer(&(struct tb_error){ .cause = "the saved machine has no record of GPUs" });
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

static void add_locality(cJSON *json, const struct tb_cuda *cuda, int gpu)
{
	char address[32] = "";
	bool known = cuda->cuDeviceGetPCIBusId(address, sizeof(address) - 1, gpu) == 0;
	for (char *at = address; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	double node = tb_root_number("", "/sys/bus/pci/devices/%s/numa_node", address);
	tb_json_set_text(json, "pci_address", known ? address : NULL);
	tb_json_set_number(json, "numa_node", node >= 0 ? node : NAN);
	tb_json_take_text(json, "nearby_cpus",
			  tb_root_read("", "/sys/bus/pci/devices/%s/local_cpulist", address));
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

static void add_device(cJSON *list, const struct tb_cuda *cuda, int index, int gpu)
{
	cJSON *json = tb_json_push_object(list);
	double capability = tb_cuda_capability(cuda, gpu);
	tb_json_set_number(json, "index", index);
	tb_json_take_text(json, "name", tb_cuda_gpu_name(cuda, gpu));
	tb_json_take_text(json, "uuid", uuid_of(cuda, gpu));
	tb_json_set_number(json, "memory_bytes", tb_cuda_memory_bytes(cuda, gpu));
	tb_json_set_number(
		json, "sms",
		tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
	tb_json_take_text(json, "capability",
			  isnan(capability) ? NULL : tb_format("%.1f", capability / 10));
	tb_json_set_number(json, "copy_engines",
			   tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT));
	tb_json_set_number(json, "priority_levels", priority_levels(cuda, gpu));
	add_locality(json, cuda, gpu);
}

static void add_libraries(cJSON *json, const struct tb_cuda *cuda, int gpu)
{
	struct tb_cublas cublas;
	struct tb_cudnn cudnn;
	struct tb_error err = { 0 };
	bool has_cublas = tb_cublas_load(&cublas, cuda, gpu, &err);
	tb_json_take_text(json, "cublas_version", has_cublas ? tb_cublas_version(&cublas) : NULL);
	tb_json_set_text(json, "cublas_reason", has_cublas ? NULL : err.cause);
	tb_json_take_text(json, "cudnn_version",
			  tb_cudnn_load(&cudnn, &err) ? tb_cudnn_version(&cudnn) : NULL);
}

cJSON *tb_gpus_query(const cJSON *request)
{
	(void)request;
	struct tb_cuda cuda = { 0 };
	struct tb_error err = { 0 };
	int count = tb_cuda_start(&cuda, &err), gpu = 0;
	cJSON *json = new_answer(count ? NULL : &err);
	tb_json_take_text(json, "cuda_version", tb_cuda_driver_version(&cuda));
	tb_json_take_text(json, "driver_version", tb_root_read("", "/sys/module/nvidia/version"));
	for (int index = 0; index < count; index++)
		if (cuda.cuDeviceGet(&gpu, index) == 0)
			add_device(tb_json_at(json, "devices"), &cuda, index, gpu);
	if (count)
		add_libraries(json, &cuda, gpu);
	return json;
}
