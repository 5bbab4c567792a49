/* A JVM's threads, by their names and by its thread dumps, of which it is asked for a few a second.
 */
#include "stack/java.h"

#include <ctype.h>

#include "os/clock.h"
#include "watch/frames.h"

#define COLLECTORS "GC Thread|G1 Conc|G1 Refine|G1 Main|VM Thread|ZWorker|XWorker|Shenandoah|ParGC"
#define EXECUTORS                                                                                  \
	"java.util.concurrent.ThreadPoolExecutor|java.util.concurrent.ForkJoinPool|BlockingQueue|" \
	"java.util.concurrent.FutureTask|java.util.concurrent.locks."

/* A dump stops the program, so the next waits this many times as long as the last one took. */
enum { PAUSE_PER_DUMP = 100, LEAST_PAUSE_NS = 80000000, LONGEST_PAUSE_NS = 2000000000 };
/* A JVM that is still starting must not get the signal. */
enum { LEAST_AGE_NS = 100000000, MOST_QUICK_TRIES = 20 };

struct java {
	struct tb_process_reader *process;
	struct tb_java_attachment attachment;
	int64_t next_dump_ns;
	unsigned quick_tries;
	/* Each thread as the last dump showed it in which it was in that state. */
	struct tb_java_threads seen[TB_JAVA_STATES];
	int64_t asked_at_ns;
	unsigned dumps;
};

static struct tb_java_thread *find_thread(const struct tb_java_threads *threads, long id)
{
	TB_EACH(thread, threads)
		if (thread->id == id)
			return thread;
	return NULL;
}

/* A thread keeps what it last had in the other states. */
static void take_dump(struct java *java, const char *text)
{
	struct tb_java_threads dump = tb_parse_thread_dump(text, &java->process->shared->code);
	java->dumps++;
	for (enum tb_java_state state = 0; state < TB_JAVA_STATES; state++) {
		struct tb_java_threads kept = { 0 };
		TB_EACH(thread, &dump) {
			thread->dump = java->dumps;
			struct tb_java_thread *last =
				thread->state == state
					? thread
					: find_thread(&java->seen[state], thread->id);
			if (!last)
				continue;
			*TB_PUSH(&kept) = *last;
			last->frames.items = NULL;
		}
		tb_java_threads_free(&java->seen[state]);
		java->seen[state] = kept;
	}
	free(dump.items);
	java->process->changed_at_ns = tb_now_ns();
}

static bool handles_signals(const struct tb_live_process *process)
{
	TB_EACH(thread, &process->threads)
		if (tb_has_any(thread->stat.name, "Signal Dispatch|Attach Listener"))
			return true;
	return false;
}

static void end_poll(void *state, const struct tb_live_process *process, struct tb_poll *poll)
{
	struct java *java = state;
	if (!java->next_dump_ns && handles_signals(process))
		java->next_dump_ns = poll->now_ns + LEAST_AGE_NS;
	if (!java->next_dump_ns ||
	    (poll->now_ns < java->next_dump_ns && !java->attachment.is_asking))
		return;
	if (!java->attachment.is_asking)
		java->asked_at_ns = tb_now_ns();
	char *text = tb_java_ask_for_dump(&java->attachment);
	int64_t took_ns = java->dumps ? tb_now_ns() - java->asked_at_ns : 0;
	if (text)
		take_dump(java, text);
	free(text);
	/* A JVM that was just signalled opens its socket at once. */
	if (java->attachment.has_file && java->quick_tries++ < MOST_QUICK_TRIES)
		return;
	java->next_dump_ns = poll->now_ns + TB_MIN(TB_MAX(LEAST_PAUSE_NS, PAUSE_PER_DUMP * took_ns),
						   LONGEST_PAUSE_NS);
}

static bool is_library(const struct tb_source_frame *frame)
{
	static const char *const packages[] = { "java.", "javax.", "jdk.",
						"sun.",	 "scala.", "kotlin." };
	for (size_t i = 0; i < TB_COUNT(packages); i++)
		if (tb_after(frame->function, packages[i]))
			return true;
	return false;
}

static bool has_frame(const struct tb_reading *reading, const char *names)
{
	for (size_t i = 0; i < reading->frame_count && is_library(&reading->frames[i]); i++)
		if (tb_has_any(reading->frames[i].function, names))
			return true;
	return false;
}

/* Returns whether any is the program's own. */
static bool take_frames(struct tb_reading *reading, const struct tb_java_thread *thread)
{
	bool has_own = false;
	reading->frame_count = thread ? TB_MIN(thread->frames.count, TB_COUNT(reading->frames)) : 0;
	for (size_t i = 0; i < reading->frame_count; i++) {
		reading->frames[i] = thread->frames.items[i];
		has_own |= !is_library(&reading->frames[i]);
		if (i > 0 && tb_equal(reading->frames[i].function, "java.lang.Thread.run"))
			reading->thread->start = (uintptr_t)reading->frames[i - 1].function;
	}
	return has_own;
}

static enum tb_activity wait_of(const struct tb_reading *reading,
				const struct tb_java_thread *thread, bool has_own)
{
	if (has_frame(reading, "BlockingQueue.|SynchronousQueue.|ThreadPoolExecutor.getTask"))
		return TB_ON_QUEUE;
	if (!has_own)
		return TB_IDLE;
	if (thread->state == TB_JAVA_AWAITS_LOCK || thread->state == TB_JAVA_AWAITS_MONITOR)
		return TB_ON_LOCK;
	if (thread->state == TB_JAVA_SLEEPS)
		return TB_ON_TIMER;
	if (has_frame(reading, "CyclicBarrier.|Phaser."))
		return TB_AT_BARRIER;
	return has_frame(reading, "Thread.join|awaitTermination|ForkJoinTask.") ? TB_ON_JOIN
										: TB_ON_QUEUE;
}

/* The JVM's own functions say whether it parks a thread for the program, or for itself. */
static bool is_at_safepoint(const struct tb_stack *stack)
{
	for (size_t i = 0; i < stack->count; i++)
		if (tb_is_in_virtual_machine(stack, i) &&
		    tb_has_any(tb_text_or(tb_code_symbol(stack->items[i].code), ""),
			       "Safepoint|VMThread|MemAllocator"))
			return true;
	return false;
}

/* Those of a pool differ in a number at the end. */
static bool is_of_its_pool(const struct tb_reading *reading, long id)
{
	const struct tb_live_thread *other = tb_thread_in(reading->live_process, id);
	size_t length = strlen(reading->thread_name);
	while (length > 0 && isdigit((unsigned char)reading->thread_name[length - 1]))
		length--;
	return other && strncmp(other->stat.name, reading->thread_name, length) == 0;
}

/*
 * Where a dump last showed it waiting; the JVM's own frames say whether that is for a monitor now.
 * A lock lets one thread run for long, so one that no dump has caught waits where its pool does.
 */
static const struct tb_java_thread *last_wait(const struct java *java,
					      const struct tb_reading *reading)
{
	const struct tb_java_thread *own = NULL, *mate = NULL;
	bool is_monitor = reading->sample.activity == TB_ON_LOCK;
	enum tb_java_state first = is_monitor ? TB_JAVA_AWAITS_MONITOR : TB_JAVA_AWAITS_LOCK;
	for (enum tb_java_state state = first; state < (is_monitor ? first + 1 : TB_JAVA_STATES);
	     state++) {
		TB_EACH(thread, &java->seen[state]) {
			if (thread->id == reading->sample.thread)
				own = own && own->dump > thread->dump ? own : thread;
			else if (state == first && is_of_its_pool(reading, thread->id))
				mate = thread;
		}
	}
	if (own || mate)
		return own ? own : mate;
	return find_thread(&java->seen[TB_JAVA_AWAITS_MONITOR], reading->sample.thread);
}

static void describe_sleeper(const struct java *java, struct tb_reading *reading)
{
	struct tb_sample *sample = &reading->sample;
	bool is_futex = reading->call->class == TB_FUTEX_SLEEP;
	const struct tb_java_thread *thread = last_wait(java, reading);
	const struct tb_java_thread *running =
		find_thread(&java->seen[TB_JAVA_RUNS], sample->thread);
	if (!is_futex || is_at_safepoint(&reading->native)) {
		bool has_own = take_frames(reading, running);
		if (is_futex)
			sample->activity = has_own || !running ? TB_ON_SAFEPOINT : TB_IDLE;
	} else if (thread) {
		sample->activity = wait_of(reading, thread, take_frames(reading, thread));
		sample->is_held_back = has_frame(reading, "Queue.put");
		bool is_deadlocked = thread->is_deadlocked && thread->id == sample->thread;
		sample->holder = is_deadlocked ? sample->thread : 0;
		sample->may_end_alone &= !is_deadlocked;
		sample->ticks |= is_deadlocked;
	}
}

static void describe(void *state, struct tb_reading *reading)
{
	const struct java *java = state;
	struct tb_sample *sample = &reading->sample;
	if (tb_has_any(reading->thread_name, COLLECTORS)) {
		sample->activity = sample->is_running ? TB_COLLECTING : TB_IDLE;
	} else if (!sample->is_running) {
		describe_sleeper(java, reading);
	} else if (sample->activity == TB_WORKING) {
		bool has_own = take_frames(reading,
					   find_thread(&java->seen[TB_JAVA_RUNS], sample->thread));
		if (!has_own && reading->frame_count > 0 &&
		    tb_has_any(reading->frames[0].function, EXECUTORS))
			sample->activity = TB_SCHEDULING;
	}
}

/* Only under Java's own launcher is SIGQUIT surely the JVM's. */
static void *find(struct tb_process_reader *process)
{
	TB_EACH(mapping, &process->space.mappings) {
		if (tb_ends_with(mapping->path, "/libjli.so")) {
			struct java *java = tb_alloc(1, sizeof(*java));
			java->process = process;
			java->attachment.pid = process->pid;
			return java;
		}
	}
	return NULL;
}

static void free_state(void *state)
{
	struct java *java = state;
	tb_java_detach(&java->attachment);
	for (size_t i = 0; i < TB_JAVA_STATES; i++)
		tb_java_threads_free(&java->seen[i]);
	free(java);
}

const struct tb_language tb_language_java = { .find = find,
					      .free = free_state,
					      .end_poll = end_poll,
					      .describe = describe,
					      .is_library = is_library,
					      .collector_fix = "raise -Xmx, and perhaps -Xmn",
					      .has_own_stacks = true };
