#include "bench/support/use_device.h"

void tb_describe_backend(const struct tb_axis *axis, const struct tb_entry *value,
			 struct tb_traits *traits)
{
	(void)axis;
	traits->on_gpu = tb_equal(value->text, "cuda");
}

void tb_describe_streams(const struct tb_axis *axis, const struct tb_entry *value,
			 struct tb_traits *traits)
{
	(void)axis;
	traits->streams = value->number;
}

bool tb_trial_is_on_gpu(const struct tb_trial *trial)
{
	return tb_trial_is(trial, TB_BACKEND, "cuda");
}

static enum tb_wait_mode wait_mode_of(const struct tb_trial *trial)
{
	if (tb_trial_is(trial, "wait", "block"))
		return TB_WAIT_BLOCK;
	return tb_trial_is(trial, "wait", "yield") ? TB_WAIT_YIELD : TB_WAIT_SPIN;
}

bool tb_use_gpu(struct tb_used_device *used, struct tb_trial *trial, bool needs_cublas,
		struct tb_error *err)
{
	struct tb_cuda_options options = {
		.index = (int)tb_trial_count(trial, TB_DEVICE),
		.wait = wait_mode_of(trial),
		.needs_cublas = needs_cublas,
	};
	bool absent;
	used->device = tb_cuda_device_open(&options, &absent, err);
	if (!used->device && absent)
		return tb_trial_skip(trial, options.index ? TB_DEVICE : TB_BACKEND);
	if (!used->device)
		return false;
	tb_trial_detail(trial, TB_GPU_NAME, used->device->name);
	tb_trial_detail(trial, TB_CUDA_VERSION, used->device->cuda_version);
	if (needs_cublas)
		tb_trial_detail(trial, TB_CUBLAS_VERSION, used->device->cublas_version);
	return true;
}

bool tb_use_memory(struct tb_used_device *used, enum tb_memory kind, size_t bytes, uint32_t word,
		   void *slot, struct tb_error *err)
{
	struct tb_device *device = used->device;
	size_t words = (bytes + sizeof(word) - 1) / sizeof(word);
	void *memory = NULL;
	if (!device->ops->allocate(device, kind, words * sizeof(word), &memory, err))
		return false;
	*TB_PUSH(&used->buffers) = (struct tb_device_buffer){ kind, memory };
	memcpy(slot, &memory, sizeof(memory));
	if (kind == TB_DEVICE_MEMORY)
		return device->ops->fill(device, memory, word, words, err);
	for (size_t i = 0; i < words; i++)
		((uint32_t *)memory)[i] = word;
	return true;
}

void tb_end_device(struct tb_used_device *used)
{
	TB_EACH(buffer, &used->buffers)
		used->device->ops->release(used->device, buffer->kind, buffer->memory);
	free(used->buffers.items);
	if (used->device)
		used->device->ops->close(used->device);
}
