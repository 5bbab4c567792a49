#include "watch/frames.h"

#include "probe/runtimes/runtimes.h"
#include "stack/scan.h"

enum tb_code_role tb_role_at(const struct tb_stack *stack, size_t frame)
{
	return frame < stack->count ? stack->items[frame].code->file->role : TB_PROGRAM_CODE;
}

size_t tb_frame_after(const struct tb_stack *stack, size_t frame, enum tb_code_role role)
{
	while (frame < stack->count && tb_role_at(stack, frame) == role)
		frame++;
	return frame;
}

const struct tb_runtime *tb_runtime_at(const struct tb_stack *stack, size_t frame)
{
	return frame < stack->count ? stack->items[frame].code->file->runtime : NULL;
}

bool tb_is_in_virtual_machine(const struct tb_stack *stack, size_t frame)
{
	const struct tb_runtime *runtime = tb_runtime_at(stack, frame);
	return runtime && runtime->takes_programs_locks;
}

bool tb_has_purpose(const struct tb_stack *stack, size_t frames, enum tb_purpose purpose)
{
	for (size_t i = 0; i < frames && i < stack->count && tb_role_at(stack, i) != TB_PYTHON_CODE;
	     i++)
		if (tb_code_purpose(stack->items[i].code) == purpose)
			return true;
	return false;
}

bool tb_called_for_lock(struct tb_space *space, uint64_t return_address)
{
	struct tb_code *called = tb_space_code(space, tb_call_target(space, return_address));
	return called &&
	       (called->file->role == TB_SYSTEM_CODE || called->file->role == TB_OPENMP_CODE) &&
	       tb_code_purpose(called) == TB_TAKES_LOCK;
}

bool tb_takes_openmp_lock(struct tb_space *space, const struct tb_stack *stack, size_t first)
{
	size_t caller = tb_frame_after(stack, first, TB_OPENMP_CODE);
	return tb_has_purpose(stack, caller, TB_TAKES_LOCK) ||
	       (caller < stack->count && tb_role_at(stack, caller) == TB_PROGRAM_CODE &&
		tb_called_for_lock(space, stack->items[caller].pc));
}

/* Rust starts every thread in the same few functions of its own. */
static bool only_starts_threads(const struct tb_frame *frame)
{
	const struct tb_code_file *file = frame->code->file;
	if (file->role == TB_SYSTEM_CODE || frame->code->rule.base == TB_LAST_FRAME)
		return true;
	return file->role == TB_PROGRAM_CODE && tb_code_purpose(frame->code) == TB_STARTS_THREADS;
}

static void note_start(struct tb_reading *reading)
{
	const struct tb_stack *stack = &reading->native;
	struct tb_thread_reader *thread = reading->thread;
	size_t outer = stack->count;
	while (outer > 0 && only_starts_threads(&stack->items[outer - 1]))
		outer--;
	if (!stack->is_whole || outer == 0)
		return;
	const struct tb_code *code = stack->items[outer - 1].code;
	const struct tb_runtime *runtime = code->file->runtime;
	thread->is_worker = runtime && (runtime->is_openmp || runtime->yields_when_idle);
	thread->is_team_worker = runtime && runtime->is_openmp;
	thread->is_no_worker = !thread->is_worker;
	if (!thread->start)
		thread->start = tb_elf_extent_at(code->file->elf, code->address).start;
}

void tb_learn_from_stack(struct tb_reading *reading)
{
	const struct tb_stack *stack = &reading->native;
	if (!reading->thread->start)
		note_start(reading);
	reading->sample.in_region = reading->thread->is_team_worker;
	for (size_t i = 0; i < stack->count; i++) {
		const struct tb_code_file *file = stack->items[i].code->file;
		reading->sample.in_region |= file->role == TB_OPENMP_CODE;
		if (reading->sample.activity != TB_WORKING)
			continue;
		if (file->runtime)
			tb_strings_add_once(&reading->process->at_work, file->name);
		if (file->role == TB_SLOW_BLAS_CODE)
			reading->sample.activity = TB_IN_SLOW_BLAS;
	}
}
