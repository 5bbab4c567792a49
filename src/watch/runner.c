/* What a running thread does: by a profiler's snapshot, or else by what is left on its stack. */
#include "stack/scan.h"
#include "stack/x86.h"
#include "watch/frames.h"

/* The runtimes' waiting functions have no names, but only they hold a pause. */
static bool is_waiting_function(long pid, const struct tb_frame *frame)
{
	enum { SEARCHED_BYTES = 2048 };
	struct tb_code *code = frame->code;
	if (!code->is_searched) {
		uint8_t bytes[SEARCHED_BYTES];
		uint64_t from =
			code->address - TB_MIN(code->address - code->rule.start, sizeof(bytes) / 2);
		size_t length = tb_read_memory(pid, frame->bias + from, bytes,
					       TB_MIN(code->rule.end - from, sizeof(bytes)));
		code->has_pause = !TB_RUNS_X86 || tb_x86_has_pause(bytes, length);
		code->is_searched = true;
	}
	return code->has_pause;
}

static enum tb_activity activity_in_openmp(struct tb_space *space, const struct tb_stack *stack,
					   size_t first, bool at_kernel)
{
	if (tb_takes_openmp_lock(space, stack, first))
		return TB_ON_LOCK;
	if (tb_has_purpose(stack, first, TB_YIELDS))
		return TB_AT_TEAM_BARRIER;
	for (size_t i = first; !at_kernel && tb_role_at(stack, i) == TB_OPENMP_CODE; i++)
		if (is_waiting_function(space->pid, &stack->items[i]))
			return TB_AT_TEAM_BARRIER;
	return TB_FORKING;
}

static bool takes_lock(struct tb_space *space, const struct tb_stack *stack, size_t first)
{
	return tb_has_purpose(stack,
			      tb_is_in_virtual_machine(stack, first) ? TB_TELLING_FRAMES
								     : first + 1,
			      TB_TAKES_LOCK) ||
	       (first > 0 && first < stack->count &&
		tb_called_for_lock(space, stack->items[first].pc));
}

static bool is_spinning(const struct tb_reading *reading, const uint8_t *code, size_t length)
{
	enum { YIELD_LOOP_BYTES = 64 };
	const struct tb_stack *stack = &reading->native;
	struct tb_thread_reader *thread = reading->thread;
	size_t first = tb_frame_after(stack, 0, TB_SYSTEM_CODE);
	if (tb_has_purpose(stack, first, TB_YIELDS)) {
		thread->yields_from = first < stack->count ? stack->items[first].pc : 0;
		return true;
	}
	if (stack->items[0].pc - thread->yields_from + YIELD_LOOP_BYTES <=
	    2 * (uint64_t)YIELD_LOOP_BYTES)
		return true;
	return TB_RUNS_X86 && tb_x86_is_spin_loop(code, length, TB_LOOP_REACH);
}

void tb_read_snapshot(struct tb_reading *reading, const struct tb_snapshot *snapshot)
{
	struct tb_space *space = &reading->process->space;
	struct tb_stack *stack = &reading->native;
	struct tb_sample *sample = &reading->sample;
	sample->is_running = sample->is_profiled = true;
	sample->activity = TB_WORKING;
	tb_unwind(space, snapshot, stack);
	if (stack->count == 0)
		return;
	uint8_t code[3 * TB_LOOP_REACH] = { 0 };
	size_t length =
		tb_read_memory(space->pid, snapshot->pc - TB_LOOP_REACH, code, sizeof(code));
	size_t first = tb_frame_after(stack, 0, TB_SYSTEM_CODE);
	sample->at_kernel = TB_RUNS_X86 && tb_x86_follows_system_call(code + TB_LOOP_REACH);
	if (tb_role_at(stack, first) == TB_OPENMP_CODE)
		sample->activity = activity_in_openmp(space, stack, first, sample->at_kernel);
	else if (takes_lock(space, stack, first))
		sample->activity = TB_ON_LOCK;
	else if (is_spinning(reading, code, length))
		sample->activity = TB_SPINNING;
	reading->process->was_seen_running = true;
	tb_learn_from_stack(reading);
}

/*
 * A pool's loop does nothing but wait and call work, which it does through a pointer. So its own
 * frames are sure, and the worker waits unless one of them has made such a call.
 */
static bool worker_waits(struct tb_space *space, const struct tb_stack *stack)
{
	size_t outer = stack->count;
	while (outer > 0 && tb_role_at(stack, outer - 1) == TB_SYSTEM_CODE)
		outer--;
	const struct tb_runtime *pool = outer ? tb_runtime_at(stack, outer - 1) : NULL;
	for (; outer > 0 && tb_runtime_at(stack, outer - 1) == pool; outer--) {
		const struct tb_frame *frame = &stack->items[outer - 1];
		if (!frame->is_entry && !tb_call_target(space, frame->pc))
			return false;
	}
	return pool && tb_frame_after(stack, 0, TB_SYSTEM_CODE) >= outer;
}

/* Whether it may be in such a call of OpenMP's still, or have returned from it long ago. */
static bool last_called_to_wait(const struct tb_stack *stack, bool is_worker)
{
	size_t first = tb_frame_after(stack, 0, TB_SYSTEM_CODE);
	size_t caller = tb_frame_after(stack, first, TB_OPENMP_CODE);
	if (caller == first || tb_role_at(stack, caller) == TB_SYSTEM_CODE)
		return false;
	const char *entry = tb_code_symbol(stack->items[caller - 1].code);
	if (entry && tb_has_any(entry, "critical|_lock"))
		return true;
	return is_worker && (!entry || strstr(entry, "barrier") || tb_ends_with(entry, "_end"));
}

/* Whether its last call was to a short function of the program's that waits in a loop. */
static bool last_called_spin_loop(struct tb_space *space, const struct tb_stack *stack)
{
	enum { SHORT_BYTES = 128 };
	const struct tb_frame *frame = &stack->items[0];
	if (stack->count == 0 || !frame->is_entry || frame->code->file->role != TB_PROGRAM_CODE)
		return false;
	if (!frame->code->is_searched) {
		uint8_t code[SHORT_BYTES + TB_LOOP_REACH] = { 0 };
		size_t size = tb_space_extent(space, frame->pc).size;
		size_t length = tb_read_memory(space->pid, frame->pc, code, sizeof(code));
		for (size_t at = 0; size <= SHORT_BYTES && at < size; at++)
			frame->code->has_pause |= tb_x86_is_spin_loop(code, length, at);
		frame->code->is_searched = true;
	}
	return frame->code->has_pause;
}

static void note_lock_calls(struct tb_reading *reading)
{
	enum { NEAREST = 3 };
	const struct tb_stack *stack = &reading->native;
	struct tb_sample *sample = &reading->sample;
	bool takes = tb_has_purpose(stack, NEAREST, TB_TAKES_LOCK);
	sample->last_called_lock = takes || tb_has_purpose(stack, NEAREST, TB_RELEASES_LOCK) ||
				   (tb_has_purpose(stack, 1, TB_RAW_CALL) &&
				    tb_has_purpose(stack, 2, TB_SOUNDS_LIKE_LOCK));
	for (size_t i = 0; takes && i < TB_MIN(stack->count, NEAREST); i++)
		sample->may_spin_for_lock |=
			tb_has_any(tb_text_or(tb_code_symbol(stack->items[i].code), ""),
				   "_contended|lock_slow");
}

void tb_read_runner(struct tb_reading *reading, uint64_t stack_top)
{
	enum { MOST_SEARCHES = 4 };
	struct tb_process_reader *process = reading->process;
	struct tb_thread_reader *thread = reading->thread;
	struct tb_stack *stack = &reading->native;
	struct tb_sample *sample = &reading->sample;
	sample->is_running = reading->is_scanned = true;
	sample->activity = TB_WORKING;
	if (process->language && process->language->has_own_stacks)
		return;
	if (!thread->root && process->space.mappings.count && thread->searches++ < MOST_SEARCHES)
		thread->root = tb_find_root(
			&process->space, stack_top ? stack_top : tb_thread_record(sample->thread));
	tb_scan_stack(&process->space, thread->root, stack);
	thread->root = stack->is_whole ? thread->root : 0;
	process->was_seen_running |= stack->is_whole;
	tb_learn_from_stack(reading);
	note_lock_calls(reading);
	thread->calls_yield =
		tb_has_purpose(stack, tb_frame_after(stack, 0, TB_SYSTEM_CODE), TB_YIELDS);
	bool may_spin = process->has_openmp && !process->waits_passively;
	if (!stack->is_whole) {
		sample->in_region = process->has_openmp;
		if (may_spin && sample->thread != sample->pid && !thread->is_no_worker)
			sample->activity = TB_WORKING_OR_SPINNING;
	} else if (thread->is_worker && worker_waits(&process->space, stack)) {
		sample->activity = sample->in_region ? TB_AT_TEAM_BARRIER : TB_SPINNING;
	} else if ((may_spin && last_called_to_wait(stack, thread->is_worker)) ||
		   (!process->language && last_called_spin_loop(&process->space, stack))) {
		sample->activity = TB_WORKING_OR_SPINNING;
	}
}
