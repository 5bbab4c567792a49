/* What a sleeping thread waits for, by its system call and its native stack. */
#include "watch/frames.h"

enum { FUTEX_COMMAND = 0x7F, FUTEX_PRIVATE = 0x80, PLAIN_WAIT = 0, LOCK_PI = 6, LOCK_PI2 = 13 };
/* glibc's and Rust's mutexes hold this while a thread waits. glibc's has its owner after it. */
enum { CONTENDED = 2, MUTEX_OWNER = 8, MUTEX_USERS = 12 };
#define OWNER_BITS UINT32_C(0x3FFFFFFF)
#define CONTENDED_GOMP_LOCK UINT32_MAX
/* musl's locks set the top bit over a small number. */
#define MUSL_WAITERS UINT32_C(0x80000000)
enum { MOST_IDS = 1 << 22, LEAST_CHANGES_OF_SLEEPER = 3 };

struct futex {
	uint64_t address;
	unsigned command;
	uint32_t expected;
	size_t first; /* the innermost frame outside the C library */
	bool is_raw;  /* the program made the call itself, or has the C library linked in */
};

static uint32_t number_at(const struct tb_reading *reading, uint64_t address)
{
	return (uint32_t)tb_read_word(reading->process->space.pid, address);
}

/* 0 unless the futex looks like a mutex of glibc's that one of the process's threads has. */
static long owner_of(const struct tb_reading *reading, const struct futex *futex)
{
	if (futex->command == LOCK_PI || futex->command == LOCK_PI2)
		return (long)(number_at(reading, futex->address) & OWNER_BITS);
	long owner = (long)number_at(reading, futex->address + MUTEX_OWNER);
	bool is_mutex = futex->command == PLAIN_WAIT && futex->expected == CONTENDED &&
			number_at(reading, futex->address + MUTEX_USERS) < MOST_IDS;
	return is_mutex && tb_thread_in(reading->live_process, owner) ? owner : 0;
}

/* A condition's value moves on, and a parked thread has an address of its own. A lock's are fixed.
 */
static bool acts_like_lock(struct tb_reading *reading, const struct futex *futex)
{
	struct tb_suspect_futex *suspect = &reading->process->suspect;
	if (futex->command != PLAIN_WAIT || futex->expected < 1 || futex->expected > CONTENDED)
		return false;
	if (suspect->address != futex->address || suspect->expected != futex->expected) {
		if (suspect->changes < LEAST_CHANGES_OF_SLEEPER)
			*suspect = (struct tb_suspect_futex){ futex->address, futex->expected,
							      reading->sample.thread };
		return false;
	}
	suspect->changes += suspect->last_thread != reading->sample.thread;
	suspect->last_thread = reading->sample.thread;
	return suspect->changes >= LEAST_CHANGES_OF_SLEEPER;
}

static bool is_lock(struct tb_reading *reading, const struct futex *futex)
{
	const struct tb_stack *stack = &reading->native;
	const char *library = stack->count > 0 ? stack->items[0].code->file->name : "";
	bool is_musl = strstr(library, "musl") || tb_equal(library, "libc.so");
	if (futex->command == LOCK_PI || futex->command == LOCK_PI2 ||
	    tb_has_purpose(stack, TB_TELLING_FRAMES, TB_TAKES_LOCK) ||
	    (futex->expected > MUSL_WAITERS && futex->expected < MUSL_WAITERS + MOST_IDS))
		return true;
	/* glibc's own locks, such as malloc's, may have no name. */
	if (!futex->is_raw)
		return !is_musl && futex->command == PLAIN_WAIT && futex->expected == CONTENDED;
	if (tb_has_purpose(stack, TB_TELLING_FRAMES, TB_AWAITS_SIGNAL))
		return false;
	return tb_has_purpose(stack, TB_MAX(futex->first, 1) + 1, TB_SOUNDS_LIKE_LOCK) ||
	       owner_of(reading, futex) || acts_like_lock(reading, futex);
}

static enum tb_activity activity_on_futex(struct tb_reading *reading, const struct futex *futex)
{
	const struct tb_stack *stack = &reading->native;
	if (tb_role_at(stack, futex->first) == TB_OPENMP_CODE)
		return futex->expected == CONTENDED_GOMP_LOCK ||
				       tb_takes_openmp_lock(&reading->process->space, stack,
							    futex->first)
			       ? TB_ON_LOCK
			       : TB_AT_TEAM_BARRIER;
	if (tb_has_purpose(stack, TB_TELLING_FRAMES, TB_JOINS_BARRIER))
		return TB_AT_BARRIER;
	if (is_lock(reading, futex))
		return TB_ON_LOCK;
	if (!reading->sample.is_private &&
	    tb_thread_in(reading->live_process, (long)futex->expected))
		return TB_ON_JOIN;
	if (tb_runtime_at(stack, futex->first) ||
	    tb_has_purpose(stack, TB_TELLING_FRAMES, TB_POOL_IDLES))
		return reading->sample.thread == reading->sample.pid ? TB_ON_JOIN : TB_IDLE;
	return TB_ON_QUEUE;
}

static void read_futex(struct tb_reading *reading)
{
	const uint64_t *arguments = reading->call->arguments;
	struct tb_sample *sample = &reading->sample;
	struct futex futex = { arguments[0], arguments[1] & FUTEX_COMMAND, (uint32_t)arguments[2],
			       tb_frame_after(&reading->native, 0, TB_SYSTEM_CODE) };
	futex.is_raw = futex.first == 0 || tb_has_purpose(&reading->native, 1, TB_RAW_CALL);
	sample->may_end_alone = arguments[3] != 0;
	sample->is_private = arguments[1] & FUTEX_PRIVATE;
	sample->activity = activity_on_futex(reading, &futex);
	sample->is_held_back = tb_has_purpose(&reading->native, TB_TELLING_FRAMES, TB_SENDS);
	if (sample->activity == TB_ON_LOCK) {
		sample->holder = owner_of(reading, &futex);
	} else if (sample->activity == TB_ON_JOIN && !sample->is_private) {
		sample->holder = (long)futex.expected;
		sample->is_private = true;
	}
}

/* The child that it names, or else its only one. */
static long awaited_child(const struct tb_reading *reading)
{
	const uint64_t *arguments = reading->call->arguments;
	long child = 0, children = 0;
	TB_EACH(process, &reading->process->shared->tree->processes) {
		if (process->stat.parent != reading->sample.pid)
			continue;
		if (process->pid == (long)arguments[0] || process->pid == (long)arguments[1])
			return process->pid;
		child = process->pid;
		children++;
	}
	return children == 1 ? child : 0;
}

static void read_call(struct tb_reading *reading)
{
	struct tb_sample *sample = &reading->sample;
	switch (reading->call->class) {
	case TB_FUTEX_SLEEP:
		read_futex(reading);
		break;
	case TB_DESCRIPTOR_SLEEP:
	case TB_POLL_SLEEP:
	case TB_SELECT_SLEEP:
	case TB_EPOLL_SLEEP:
		tb_read_streams(reading);
		break;
	case TB_CHILD_SLEEP:
		sample->activity = TB_ON_JOIN;
		sample->holder = awaited_child(reading);
		sample->holder_is_process = true;
		sample->may_end_alone = false;
		break;
	case TB_FILE_SLEEP:
		sample->activity = TB_ON_DISK;
		break;
	case TB_FILE_LOCK_SLEEP:
		sample->activity = TB_ON_LOCK;
		break;
	case TB_FAULT_SLEEP:
		sample->activity =
			tb_was_lately(reading->process->read_pages_at_ns, reading->now_ns)
				? TB_ON_DISK
				: TB_ON_MEMORY_MAP;
		break;
	case TB_MEMORY_SLEEP:
		sample->activity = TB_ON_MEMORY_MAP;
		break;
	case TB_TIMER_SLEEP:
		sample->activity = TB_ON_TIMER;
		break;
	default:
		sample->activity = TB_IDLE;
	}
}

void tb_read_sleeper(struct tb_reading *reading)
{
	struct tb_space *space = &reading->process->space;
	struct tb_snapshot snapshot;
	snapshot.pc = reading->call->pc;
	snapshot.stack_pointer = reading->call->stack_pointer;
	snapshot.frame_pointer = snapshot.link = 0;
	snapshot.length = tb_read_memory(space->pid, snapshot.stack_pointer, snapshot.stack,
					 sizeof(snapshot.stack));
	tb_unwind(space, &snapshot, &reading->native);
	if (reading->native.count == 0)
		return;
	if (reading->native.is_whole)
		reading->thread->root = reading->native.root;
	read_call(reading);
	tb_learn_from_stack(reading);
}
