/* JavaScript's frames lie on the thread's own stack, among V8's. */
#include "stack/v8.h"
#include "watch/reading.h"

static bool is_library(const struct tb_source_frame *frame)
{
	return tb_after(frame->path, "node:") || strstr(frame->path, "/node_modules/");
}

static void add_frame(struct tb_v8 *v8, struct tb_reading *reading, uint64_t frame_pointer)
{
	struct tb_source_frame frame = tb_v8_frame(v8, frame_pointer);
	if (frame.function && reading->frame_count < TB_COUNT(reading->frames))
		reading->frames[reading->frame_count++] = frame;
}

static void describe(void *v8, struct tb_reading *reading)
{
	struct tb_stack *stack = &reading->native;
	/* A scan shows the innermost function only by the frame that it has made. */
	if (reading->is_scanned && stack->count > 0 && !stack->items[0].is_entry)
		add_frame(v8, reading, stack->last_frame_pointer);
	for (size_t i = 0; i < stack->count; i++)
		add_frame(v8, reading, stack->items[i].frame_pointer);
	/* A scan that has not reached JavaScript has lost its way. */
	if (reading->frame_count > 0 || reading->is_scanned)
		stack->count = 0;
	/* The pools of V8 and libuv run no JavaScript. */
	if (reading->frame_count == 0 && reading->sample.activity == TB_ON_QUEUE &&
	    reading->sample.thread != reading->sample.pid)
		reading->sample.activity = TB_IDLE;
}

static void *find(struct tb_process_reader *process)
{
	return tb_v8_find(&process->space);
}

const struct tb_language tb_language_node = {
	.find = find, .free = free, .describe = describe, .is_library = is_library
};
