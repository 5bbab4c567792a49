#include "watch/sighting.h"

#include <stdio.h>
#include <sys/stat.h>

#include "probe/runtimes/runtimes.h"
#include "stack/x86.h"

/* How far up a stack the function that says why a thread waits can be. */
enum { TELLING_FRAMES = 6 };
enum { FUTEX_COMMAND = 0x7F, PLAIN_WAIT = 0, CONTENDED_MUTEX = 2, MUTEX_OWNER = 8 };
#define CONTENDED_GOMP_LOCK UINT32_MAX

static enum tb_code_role role_at(const struct tb_stack *stack, size_t frame)
{
	return frame < stack->count ? stack->items[frame].code->file->role : TB_PROGRAM_CODE;
}

/* The first frame from `frame` on that has another role. */
static size_t frame_after(const struct tb_stack *stack, size_t frame, enum tb_code_role role)
{
	while (frame < stack->count && role_at(stack, frame) == role)
		frame++;
	return frame;
}

static bool is_in_virtual_machine(const struct tb_stack *stack, size_t frame)
{
	const struct tb_runtime *runtime =
		frame < stack->count ? stack->items[frame].code->file->runtime : NULL;
	return runtime && runtime->takes_programs_locks;
}

/* Where the program's own code starts, above the libraries through which it waits. */
static size_t own_frame(const struct tb_stack *stack, enum tb_doing doing)
{
	size_t frame = frame_after(stack, frame_after(stack, 0, TB_SYSTEM_CODE), TB_OPENMP_CODE);
	while (doing != TB_WORKING && is_in_virtual_machine(stack, frame))
		frame++;
	return frame < stack->count ? frame : 0;
}

static bool has_purpose(const struct tb_stack *stack, size_t frames, enum tb_purpose purpose)
{
	for (size_t i = 0; i < frames && i < stack->count; i++)
		if (role_at(stack, i) != TB_PYTHON_CODE &&
		    tb_code_purpose(stack->items[i].code) == purpose)
			return true;
	return false;
}

/* An entry point may jump on and leave no frame, so only the call says which one it was. */
static bool called_for_lock(struct tb_space *space, uint64_t return_address)
{
	uint8_t call[TB_CALL_BYTES], jump[TB_JUMP_BYTES];
	struct tb_x86_target target;
	if (!TB_RUNS_X86 ||
	    tb_read_memory(space->pid, return_address - sizeof(call), call, sizeof(call)) == 0 ||
	    !tb_x86_read_call(call, &target))
		return false;
	uint64_t address = return_address + (uint64_t)target.distance;
	if (!target.is_pointer && tb_read_memory(space->pid, address, jump, sizeof(jump)) &&
	    tb_x86_read_jump(jump, &target))
		address += (uint64_t)target.distance;
	struct tb_code *called = tb_space_code(
		space, target.is_pointer ? tb_read_word(space->pid, address) : address);
	return called && called->file->role != TB_PROGRAM_CODE &&
	       called->file->role != TB_PYTHON_CODE && tb_code_purpose(called) == TB_TAKES_LOCK;
}

static bool takes_openmp_lock(struct tb_space *space, const struct tb_stack *stack, size_t first)
{
	size_t caller = frame_after(stack, first, TB_OPENMP_CODE);
	return has_purpose(stack, caller, TB_TAKES_LOCK) ||
	       (caller < stack->count && role_at(stack, caller) == TB_PROGRAM_CODE &&
		called_for_lock(space, stack->items[caller].pc));
}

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

static enum tb_doing doing_in_openmp(struct tb_space *space, const struct tb_stack *stack,
				     size_t first, bool at_kernel)
{
	if (takes_openmp_lock(space, stack, first))
		return TB_ON_LOCK;
	if (has_purpose(stack, first, TB_YIELDS))
		return TB_AT_TEAM_BARRIER;
	for (size_t i = first; !at_kernel && role_at(stack, i) == TB_OPENMP_CODE; i++)
		if (is_waiting_function(space->pid, &stack->items[i]))
			return TB_AT_TEAM_BARRIER;
	return TB_FORKING;
}

static void note_who_started_it(const struct tb_stack *stack, struct tb_habits *habits)
{
	size_t outermost = stack->count;
	while (outermost > 0 && role_at(stack, outermost - 1) == TB_SYSTEM_CODE)
		outermost--;
	if (!stack->is_whole || outermost == 0)
		return;
	habits->is_team_worker = role_at(stack, outermost - 1) == TB_OPENMP_CODE;
	habits->is_no_worker = !habits->is_team_worker;
}

/*
 * The Python function is read now, and an old stack may be from another. It surely belongs to the
 * stack only if it was also there at the glance before; else the last sure one stands in.
 */
static uint32_t sure_python_site(const struct tb_subject *subject, uint32_t site, bool in_region)
{
	struct tb_habits *habits = subject->habits;
	habits->python_read_at_ns = subject->now_ns;
	if (site == habits->python_site || !habits->sure_sites[in_region])
		habits->sure_sites[in_region] = site;
	habits->python_site = site;
	return habits->sure_sites[in_region];
}

static uint32_t find_site(const struct tb_subject *subject, const struct tb_stack *stack,
			  const struct tb_sighting *sighting, bool is_old)
{
	struct tb_insides *insides = subject->insides;
	struct tb_habits *habits = subject->habits;
	const char *thread = subject->thread->stat.name;
	size_t first = own_frame(stack, sighting->doing);
	if (is_old && sighting->doing == TB_WORKING && habits->python_read_at_ns == subject->now_ns)
		return habits->sure_sites[sighting->in_region];
	struct tb_python_function function;
	if (habits->is_team_worker ||
	    !tb_python_function_of(&insides->python, insides->space.pid, subject->thread->id,
				   &habits->python_state, &function))
		return tb_site_of(insides->sites, stack, first, NULL, thread);
	if (sighting->doing != TB_WORKING)
		return tb_site_of(insides->sites, stack, first, is_old ? NULL : &function, thread);
	/* Its work is spread over hundreds of native functions, none of which the user wrote. */
	uint32_t site = tb_site_of(insides->sites, stack, stack->count, &function, thread);
	return is_old ? sure_python_site(subject, site, sighting->in_region) : site;
}

static struct tb_sighting sighting_of(const struct tb_subject *subject,
				      const struct tb_stack *stack, enum tb_doing doing,
				      bool is_old)
{
	struct tb_sighting sighting = { .doing = doing };
	note_who_started_it(stack, subject->habits);
	sighting.in_region = subject->habits->is_team_worker;
	for (size_t i = 0; i < stack->count; i++) {
		const struct tb_code_file *file = stack->items[i].code->file;
		sighting.in_region |= file->role == TB_OPENMP_CODE;
		if (doing == TB_WORKING && file->runtime)
			tb_strings_add_once(&subject->insides->at_work, file->name);
	}
	if (doing != TB_RESTING && doing != TB_AT_TEAM_BARRIER)
		sighting.site = find_site(subject, stack, &sighting, is_old);
	return sighting;
}

static enum tb_doing doing_on_futex(struct tb_insides *insides, const struct tb_stack *stack,
				    const struct tb_system_call *call)
{
	size_t first = frame_after(stack, 0, TB_SYSTEM_CODE);
	uint32_t expected = (uint32_t)call->arguments[2];
	if (tb_python_holds_gil_at(&insides->python, call->arguments[0]))
		return TB_ON_GIL;
	if (role_at(stack, first) == TB_OPENMP_CODE)
		return expected == CONTENDED_GOMP_LOCK ||
				       takes_openmp_lock(&insides->space, stack, first)
			       ? TB_ON_LOCK
			       : TB_AT_TEAM_BARRIER;
	if (has_purpose(stack, first, TB_JOINS_BARRIER))
		return TB_AT_BARRIER;
	/* The C library's own locks, such as malloc's, may have no name. */
	bool is_libc_lock = first > 0 && !has_purpose(stack, 1, TB_RAW_CALL) &&
			    (call->arguments[1] & FUTEX_COMMAND) == PLAIN_WAIT &&
			    expected == CONTENDED_MUTEX;
	return is_libc_lock || has_purpose(stack, TELLING_FRAMES, TB_TAKES_LOCK) ? TB_ON_LOCK
										 : TB_RESTING;
}

/* A terminal, a timer or an event is nothing that the program could have faster. */
static enum tb_doing doing_on_descriptor(long pid, uint64_t descriptor)
{
	char path[64];
	struct stat status;
	snprintf(path, sizeof(path), "/proc/%ld/fd/%d", pid, (int)descriptor);
	if (stat(path, &status) != 0)
		return TB_RESTING;
	if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode))
		return TB_ON_DISK;
	return S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) ? TB_ON_STREAM : TB_RESTING;
}

static enum tb_doing doing_asleep(const struct tb_subject *subject, const struct tb_stack *stack,
				  const struct tb_system_call *call)
{
	switch (call->class) {
	case TB_FUTEX_SLEEP:
		return doing_on_futex(subject->insides, stack, call);
	case TB_DESCRIPTOR_SLEEP:
		return doing_on_descriptor(subject->insides->space.pid, call->arguments[0]);
	case TB_FILE_SLEEP:
		return TB_ON_DISK;
	case TB_FILE_LOCK_SLEEP:
		return TB_ON_LOCK;
	case TB_FAULT_SLEEP:
		return subject->reads_pages ? TB_ON_DISK : TB_ON_MEMORY_MAP;
	case TB_MEMORY_SLEEP:
		return TB_ON_MEMORY_MAP;
	default:
		return TB_RESTING;
	}
}

struct tb_sighting tb_sight_sleeper(const struct tb_subject *subject,
				    const struct tb_system_call *call)
{
	struct tb_space *space = &subject->insides->space;
	struct tb_snapshot snapshot;
	struct tb_stack stack;
	snapshot.pc = call->pc;
	snapshot.stack_pointer = call->stack_pointer;
	snapshot.frame_pointer = snapshot.link = 0;
	snapshot.length = tb_read_memory(space->pid, call->stack_pointer, snapshot.stack,
					 sizeof(snapshot.stack));
	tb_unwind(space, &snapshot, &stack);
	enum tb_doing doing = stack.count ? doing_asleep(subject, &stack, call) : TB_UNSEEN;
	struct tb_sighting sighting = sighting_of(subject, &stack, doing, false);
	/* In any other lock this is no thread's id, and so is not found. */
	if (doing == TB_ON_LOCK && call->class == TB_FUTEX_SLEEP)
		sighting.holder =
			(int32_t)tb_read_word(space->pid, call->arguments[0] + MUTEX_OWNER);
	return sighting;
}

static bool takes_lock(struct tb_space *space, const struct tb_stack *stack, size_t first)
{
	return has_purpose(stack, is_in_virtual_machine(stack, first) ? TELLING_FRAMES : first,
			   TB_TAKES_LOCK) ||
	       (first > 0 && first < stack->count &&
		called_for_lock(space, stack->items[first].pc));
}

static bool is_spinning(const struct tb_subject *subject, const struct tb_stack *stack,
			const uint8_t *code, size_t length)
{
	enum { YIELD_LOOP_BYTES = 64 };
	struct tb_habits *habits = subject->habits;
	size_t first = frame_after(stack, 0, TB_SYSTEM_CODE);
	if (has_purpose(stack, first, TB_YIELDS)) {
		habits->yields_from = first < stack->count ? stack->items[first].pc : 0;
		return true;
	}
	if (stack->items[0].pc - habits->yields_from + YIELD_LOOP_BYTES <=
	    2 * (uint64_t)YIELD_LOOP_BYTES)
		return true;
	return TB_RUNS_X86 && tb_x86_is_spin_loop(code, length, TB_LOOP_REACH);
}

struct tb_sighting tb_sight_runner(const struct tb_subject *subject,
				   const struct tb_snapshot *snapshot)
{
	struct tb_space *space = &subject->insides->space;
	struct tb_stack stack;
	tb_unwind(space, snapshot, &stack);
	if (stack.count == 0)
		return tb_sight_blindly(subject);
	uint8_t code[3 * TB_LOOP_REACH] = { 0 };
	size_t length =
		tb_read_memory(space->pid, snapshot->pc - TB_LOOP_REACH, code, sizeof(code));
	bool at_kernel = TB_RUNS_X86 && tb_x86_follows_system_call(code + TB_LOOP_REACH);
	size_t first = frame_after(&stack, 0, TB_SYSTEM_CODE);
	enum tb_doing doing = TB_WORKING;
	if (role_at(&stack, first) == TB_OPENMP_CODE)
		doing = doing_in_openmp(space, &stack, first, at_kernel);
	else if (takes_lock(space, &stack, first))
		doing = TB_ON_LOCK;
	else if (is_spinning(subject, &stack, code, length))
		doing = TB_SPINNING;
	struct tb_sighting sighting = sighting_of(subject, &stack, doing, true);
	sighting.at_kernel = at_kernel;
	return sighting;
}

struct tb_sighting tb_sight_blindly(const struct tb_subject *subject)
{
	return sighting_of(subject, &(struct tb_stack){ .count = 0 }, TB_RUNNING, false);
}
