#include "backend/stream/cuda_identity.h"

#include <ctype.h>
#include <math.h>
#include <unistd.h>

enum { UUID_BYTES = 16 };

static char *name_of(const struct tb_cuda *cuda, int gpu)
{
	char name[256] = "";
	if (cuda->cuDeviceGetName(name, sizeof(name) - 1, gpu) != 0)
		return NULL;
	return tb_strdup(name);
}

static char *pci_address_of(const struct tb_cuda *cuda, int gpu)
{
	char address[32] = "";
	if (cuda->cuDeviceGetPCIBusId(address, sizeof(address) - 1, gpu) != 0)
		return NULL;
	for (char *at = address; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return tb_strdup(address);
}

static char *uuid_of(const struct tb_cuda *cuda, int gpu, const char *prefix)
{
	unsigned char bytes[UUID_BYTES] = { 0 };
	struct tb_text text = { 0 };
	if (cuda->cuDeviceGetUuid_v2(bytes, gpu) != 0)
		return NULL;
	tb_text_add(&text, "%s-", prefix);
	for (int i = 0; i < UUID_BYTES; i++)
		tb_text_add(&text, "%s%02x", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "",
			    bytes[i]);
	return tb_text_take(&text);
}

/* Before CUDA 12.3 the driver does not say. A client connects if it finds the daemon's pipe. */
static bool is_under_mps(const struct tb_cuda *cuda, int gpu)
{
	double is_enabled = tb_cuda_attribute(cuda, gpu, TB_CU_DEVICE_ATTRIBUTE_MPS_ENABLED);
	char *pipe = tb_format("%s/control",
			       tb_text_or(getenv("CUDA_MPS_PIPE_DIRECTORY"), "/tmp/nvidia-mps"));
	bool is_under = isnan(is_enabled) ? access(pipe, F_OK) == 0 : is_enabled == 1;
	free(pipe);
	return is_under;
}

struct tb_gpu_identity tb_gpu_identity_of(const struct tb_cuda *cuda, int gpu)
{
	struct tb_gpu_identity identity = { name_of(cuda, gpu), NULL, pci_address_of(cuda, gpu) };
	identity.sensors = tb_gpu_sensors_of(identity.pci_address, is_under_mps(cuda, gpu));
	/* An instance is called like "NVIDIA A100-SXM4-40GB MIG 1g.5gb". */
	identity.is_mig_instance = tb_has_word(identity.name, " ", "MIG") ||
				   tb_gpu_setup_of(&identity.sensors).has_mig == 1;
	identity.uuid = uuid_of(cuda, gpu, identity.is_mig_instance ? "MIG" : "GPU");
	if (identity.is_mig_instance)
		tb_gpu_sensors_choose_instance(&identity.sensors, identity.uuid);
	return identity;
}

void tb_gpu_identity_free(struct tb_gpu_identity *identity)
{
	free(identity->name);
	free(identity->uuid);
	free(identity->pci_address);
}
