#include "bench/support/use_gpu.h"

#include <math.h>

#include "util/number.h"

/* For the libraries' code, and for what the driver rounds up. */
enum { SPARE_BYTES = 256 << 20 };

static struct tb_device *kept;

/* `axis` is the one that a skip is blamed on. */
static struct tb_device *open_gpu(struct tb_trial *trial, double index, const char *axis,
				  struct tb_error *err)
{
	const struct tb_request *request = trial->request;
	enum tb_wait_mode wait =
		tb_traits_of(tb_bench_named(request->benchmark), &request->axes).gpu_wait;
	enum tb_gpu_refusal refusal;
	struct tb_device *device = tb_cuda_device_open((int)index, wait, &refusal, err);
	if (!device && refusal != TB_GPU_BROKEN) {
		trial->absence_may_pass = refusal == TB_GPU_TAKEN;
		tb_trial_skip(trial, axis);
	}
	return device;
}

bool tb_use_gpu(struct tb_used_device *used, struct tb_trial *trial, bool needs_cublas,
		struct tb_error *err)
{
	const char *axis = tb_trial_count(trial, TB_DEVICE) ? TB_DEVICE : TB_BACKEND;
	if (!kept)
		kept = open_gpu(trial, trial->request->gpu.index, axis, err);
	if (!kept)
		return false;
	*used = (struct tb_used_device){ .device = kept, .is_kept = true };
	if (needs_cublas && !tb_cuda_device_load_cublas(kept, err))
		return tb_trial_skip(trial, axis);
	tb_trial_detail(trial, TB_GPU_NAME, kept->name);
	tb_trial_detail(trial, TB_CUDA_VERSION, kept->cuda_version);
	tb_trial_counter(trial, TB_PRIORITY_LEVELS, kept->priority_levels);
	if (needs_cublas)
		tb_trial_detail(trial, TB_CUBLAS_VERSION, kept->cublas_version);
	return kept->ops->attach(kept, err);
}

bool tb_use_peer_gpu(struct tb_used_device *used, struct tb_trial *trial, struct tb_error *err)
{
	if (isnan(trial->request->gpu.peer_index)) {
		tb_error_cause(err, "there is no second GPU to copy to");
		return tb_trial_skip(trial, "direction");
	}
	used->device = open_gpu(trial, trial->request->gpu.peer_index, "direction", err);
	return used->device != NULL;
}

void tb_close_kept_gpu(void)
{
	if (kept)
		kept->ops->close(kept);
	kept = NULL;
}

bool tb_gpu_has_room(struct tb_device *device, struct tb_trial *trial, double bytes,
		     const char *axis, struct tb_error *err)
{
	double room = device->ops->memory_free(device);
	if (!(bytes + SPARE_BYTES > room))
		return true;
	tb_error_cause(err, "the case needs %s of the GPU's memory, and %s is free",
		       tb_show_bytes(bytes + SPARE_BYTES).text, tb_show_bytes(room).text);
	tb_error_fix(err, "free GPU memory, or choose a smaller size, or fewer streams or threads");
	trial->absence_may_pass = true;
	return tb_trial_skip(trial, axis);
}
