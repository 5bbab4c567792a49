#include "watch/reading.h"

#include <ctype.h>

#include "os/clock.h"
#include "watch/frames.h"
#include "watch/sources.h"

static const struct tb_language *const languages[] = {
#define LANGUAGE(name) &tb_language_##name,
#include "watch/languages.def"
#undef LANGUAGE
};

void tb_find_language(struct tb_process_reader *process)
{
	for (size_t i = 0; !process->language && i < TB_COUNT(languages); i++) {
		process->language_state = languages[i]->find(process);
		process->language = process->language_state ? languages[i] : NULL;
	}
}

void tb_forget_language(struct tb_process_reader *process)
{
	if (process->language)
		process->language->free(process->language_state);
	process->language = NULL;
}

void tb_readers_free(struct tb_readers *readers)
{
	tb_sources_free(readers->sources);
	tb_streams_free(readers->streams);
	tb_stacks_free(&readers->stacks);
	tb_code_store_free(&readers->code);
}

const char *tb_wait_name(enum tb_activity activity)
{
	static const char *const names[TB_ACTIVITIES] = {
		[TB_AT_TEAM_BARRIER] = "barrier",
		[TB_ON_LOCK] = "lock",
		[TB_ON_GIL] = "gil",
		[TB_AT_BARRIER] = "barrier",
		[TB_ON_QUEUE] = "queue",
		[TB_ON_JOIN] = "join",
		[TB_ON_DISK] = "disk",
		[TB_ON_PIPE] = "pipe",
		[TB_ON_SOCKET] = "socket",
		[TB_ON_MEMORY_MAP] = "memory",
		[TB_ON_TIMER] = "sleep",
		[TB_ON_SAFEPOINT] = "safepoint",
	};
	return names[activity];
}

static int by_id(const void *id, const void *thread)
{
	return TB_ORDER(*(const long *)id, ((const struct tb_live_thread *)thread)->id);
}

const struct tb_live_thread *tb_thread_in(const struct tb_live_process *process, long id)
{
	return bsearch(&id, process->threads.items, process->threads.count,
		       sizeof(struct tb_live_thread), by_id);
}

void tb_start_reading(struct tb_reading *reading, struct tb_process_reader *process,
		      const struct tb_live_process *live_process, struct tb_thread_reader *thread,
		      const struct tb_live_thread *live_thread)
{
	reading->process = process;
	reading->live_process = live_process;
	reading->thread = thread;
	reading->thread_name = live_thread ? live_thread->stat.name : live_process->stat.name;
	reading->now_ns = tb_now_ns();
	reading->call = NULL;
	reading->native.count = reading->frame_count = 0;
	reading->native.is_whole = reading->is_scanned = false;
	reading->sample = (struct tb_sample){ .pid = process->pid,
					      .thread = live_thread ? live_thread->id : 0,
					      .may_end_alone = true,
					      .is_forked = live_process->stat.is_forked,
					      .uses_gpu = process->uses_gpu };
}

/* Threads of a pool differ in a number at the end. */
static struct tb_stack_frame name_frame(struct tb_code_store *store, const char *name,
					bool is_thread)
{
	char plain[sizeof(((struct tb_proc_stat *)NULL)->name)];
	size_t length = strnlen(name, sizeof(plain) - 1);
	while (is_thread && length > 1 && strchr("0123456789-_# ", name[length - 1]))
		length--;
	memcpy(plain, name, length);
	plain[length] = '\0';
	return (struct tb_stack_frame){ TB_NAME_FRAME,
					{ tb_text_or(tb_intern(store, plain), "?") } };
}

/* Under a language's frames, only the native code that the innermost of them has called. */
static size_t native_frames_shown(const struct tb_reading *reading)
{
	const struct tb_stack *stack = &reading->native;
	size_t count = 0;
	if (reading->frame_count == 0)
		return stack->count;
	while (count < stack->count && tb_role_at(stack, count) != TB_PYTHON_CODE &&
	       stack->items[count].code->file->elf && !tb_is_in_virtual_machine(stack, count))
		count++;
	return count < stack->count ? count : 0;
}

static uint32_t add_native_frames(const struct tb_reading *reading, uint32_t stack)
{
	for (size_t i = native_frames_shown(reading); i-- > 0;) {
		const struct tb_frame *frame = &reading->native.items[i];
		/* A profiler stops at any instruction, which would make each a frame of its own. */
		uint64_t address =
			i > 0 || reading->call ? frame->pc - 1 - frame->bias : frame->code->address;
		if (frame->code->file->role != TB_PYTHON_CODE)
			stack = tb_stack_push(
				&reading->process->shared->stacks, stack,
				(struct tb_stack_frame){ TB_NATIVE_FRAME, .code = frame->code,
							 .address = address,
							 .is_scanned = reading->is_scanned });
	}
	return stack;
}

static uint32_t stack_of(const struct tb_reading *reading)
{
	struct tb_readers *shared = reading->process->shared;
	const char *process_name = reading->live_process->stat.name;
	const char *wait =
		reading->sample.is_running ? NULL : tb_wait_name(reading->sample.activity);
	if (!reading->sample.is_running && !wait)
		return 0;
	uint32_t stack =
		tb_stack_push(&shared->stacks, 0, name_frame(&shared->code, process_name, false));
	if (!tb_equal(reading->thread_name, process_name))
		stack = tb_stack_push(&shared->stacks, stack,
				      name_frame(&shared->code, reading->thread_name, true));
	for (size_t i = reading->frame_count; i-- > 0;) {
		bool is_library = reading->process->language->is_library(&reading->frames[i]);
		stack = tb_stack_push(
			&shared->stacks, stack,
			(struct tb_stack_frame){ is_library ? TB_LIBRARY_FRAME : TB_OWN_FRAME,
						 reading->frames[i] });
	}
	stack = add_native_frames(reading, stack);
	return wait ? tb_stack_push(&shared->stacks, stack,
				    (struct tb_stack_frame){ TB_WAIT_FRAME, { wait } })
		    : stack;
}

static unsigned family_of(long parent, const char *name, bool is_process)
{
	enum { MULTIPLIER = 31 };
	unsigned hash = (unsigned)parent * 2 + is_process;
	for (; *name; name++)
		if (!isdigit((unsigned char)*name))
			hash = hash * MULTIPLIER + (unsigned char)*name;
	return hash;
}

void tb_finish_reading(struct tb_reading *reading)
{
	struct tb_sample *sample = &reading->sample;
	bool is_main = sample->thread == sample->pid;
	if (sample->activity == TB_COLLECTING)
		reading->process->shared->collector_fix = reading->process->language->collector_fix;
	sample->is_worker = reading->thread->is_worker;
	/* A team's worker that waits for its next region has nothing to say. */
	sample->stack =
		sample->is_worker && sample->activity == TB_AT_TEAM_BARRIER && !sample->is_running
			? 0
			: stack_of(reading);
	sample->led_family = family_of(sample->pid, reading->thread_name, false);
	/* Where tasks move among the threads, the main one is like any other. */
	is_main &= !(reading->process->language && reading->process->language->has_own_stacks);
	sample->family =
		is_main ? family_of(reading->live_process->stat.parent, reading->thread_name, true)
			: sample->led_family;
	sample->pool =
		sample->family + (unsigned)(reading->thread->start ^ reading->thread->start >> 32);
}
