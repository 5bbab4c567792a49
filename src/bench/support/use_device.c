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
	struct tb_device *device = used->device;
	struct tb_error ignored;
	if (!device)
		return;
	device->ops->attach(device, &ignored);
	TB_EACH(buffer, &used->buffers)
		device->ops->release(device, buffer->kind, buffer->memory);
	free(used->buffers.items);
	/* Finishing also makes CUDA's pool give its memory back. */
	if (used->is_kept)
		device->ops->finish(device, &ignored);
	else
		device->ops->close(device);
}

bool tb_link_streams(struct tb_device *device, void *const *streams, size_t count, bool fork,
		     void *event, struct tb_error *err)
{
	for (size_t i = 1; i < count; i++)
		if (!device->ops->depend(device, streams[fork ? i : 0], streams[fork ? 0 : i],
					 event, err))
			return false;
	return true;
}
