/* In Go it is goroutines that wait, while the threads are only idle. Each is a task of the poll. */
#include "stack/goroutines.h"
#include "watch/frames.h"

/* A poll reads this many, and the next goes on from there. */
enum { READ_AT_ONCE = 48, KEPT_GOROUTINES = 1021, MOST_MACHINES = 1024, MACHINE_WORDS = 40 };

struct kept {
	uint64_t address, mark;
	int64_t moved_at_ns;
	struct tb_sample sample;
};

/* Go's name for its record of a thread. */
struct machine {
	long thread;
	uint64_t address, goroutine_at; /* the second is where it has the goroutine that it runs */
};

struct go {
	struct tb_process_reader *process;
	uint64_t list, next;
	double switching; /* the share of recent scans during which the goroutine stopped */
	TB_VECTOR(struct machine) machines;
	struct kept kept[KEPT_GOROUTINES];
};

/* The first row that any of the innermost frames has counts. */
static const struct {
	const char *functions;
	enum tb_activity activity;
	bool is_held_back;
} waits[] = {
	{ "sync.(*Cond).Wait", TB_ON_QUEUE },
	{ "sync.(*WaitGroup).Wait", TB_ON_JOIN },
	{ "runtime_SemacquireMutex|runtime_SemacquireRWMutex|(*Mutex).lockSlow", TB_ON_LOCK },
	{ "runtime.chansend", TB_ON_QUEUE, true },
	{ "runtime.chanrecv|runtime.selectgo", TB_ON_QUEUE },
	{ "time.Sleep", TB_ON_TIMER },
	{ "(*FD).Accept|net/http.(*conn).readRequest|backgroundRead", TB_IDLE },
	{ "runtime.netpollblock", TB_ON_SOCKET },
	{ "runtime.gcAssistAlloc|runtime.gcParkAssist", TB_ON_SAFEPOINT },
};

#define COLLECTOR "runtime.gcBgMarkWorker|runtime.gcAssistAlloc|runtime.bgsweep|runtime.gcStart"

#define HAND_OVERS \
	"runtime.chansend|runtime.chanrecv|runtime.selectgo|runtime.newproc|runtime.Gosched"

static bool has_function(const struct tb_stack *stack, size_t frames, const char *names)
{
	for (size_t i = 0; i < frames && i < stack->count; i++)
		if (tb_has_any(tb_text_or(tb_code_symbol(stack->items[i].code), ""), names))
			return true;
	return false;
}

static void describe_parked(struct tb_reading *reading)
{
	enum { TELLING_FRAMES = 10 };
	reading->sample.activity = TB_IDLE;
	for (size_t i = 0; i < TB_COUNT(waits); i++) {
		if (has_function(&reading->native, TELLING_FRAMES, waits[i].functions)) {
			reading->sample.activity = waits[i].activity;
			reading->sample.is_held_back = waits[i].is_held_back;
			return;
		}
	}
}

/* Its function is the one within runtime.goexit. */
static uint64_t start_of(const struct tb_stack *stack)
{
	return stack->is_whole && stack->count > 1
		       ? (uintptr_t)tb_code_symbol(stack->items[stack->count - 2].code)
		       : 0;
}

static const struct machine *machine_of(const struct go *go, long thread, uint64_t address)
{
	TB_EACH(machine, &go->machines)
		if (machine->thread == thread || machine->address == address)
			return machine;
	return NULL;
}

/* The offsets in a thread's record differ between releases, but what lies there is known. */
static void learn_machine(struct go *go, const struct tb_live_process *process, uint64_t address,
			  uint64_t goroutine)
{
	uint64_t words[MACHINE_WORDS] = { 0 };
	struct machine machine = { 0, address };
	if (go->machines.count == MOST_MACHINES || machine_of(go, 0, address))
		return;
	tb_read_memory(go->process->space.pid, address, words, sizeof(words));
	for (size_t i = 0; i < MACHINE_WORDS; i++) {
		if (!machine.thread && tb_thread_in(process, (long)words[i]))
			machine.thread = (long)words[i];
		if (words[i] == goroutine)
			machine.goroutine_at = address + i * sizeof(*words);
	}
	if (machine.thread && machine.goroutine_at)
		*TB_PUSH(&go->machines) = machine;
}

static void add_task(struct go *go, const struct tb_live_process *process, uint64_t address,
		     struct tb_poll *poll)
{
	struct tb_goroutine goroutine;
	if (!tb_read_goroutine(go->process->space.pid, address, &goroutine))
		return;
	if (goroutine.machine) {
		learn_machine(go, process, goroutine.machine, address);
		return;
	}
	struct kept *kept = &go->kept[address % KEPT_GOROUTINES];
	if (kept->address != address || kept->mark != goroutine.mark) {
		struct tb_thread_reader task = { 0 };
		struct tb_reading reading;
		tb_start_reading(&reading, go->process, process, &task, NULL);
		if (goroutine.stack_pointer)
			tb_goroutine_stack(&go->process->space, &goroutine, &reading.native);
		describe_parked(&reading);
		task.start = start_of(&reading.native);
		tb_finish_reading(&reading);
		*kept = (struct kept){ address, goroutine.mark,
				       kept->address == address ? poll->now_ns : 0,
				       reading.sample };
	}
	if (kept->sample.activity == TB_ON_LOCK ||
	    (kept->sample.activity != TB_IDLE && tb_was_lately(kept->moved_at_ns, poll->now_ns)))
		*TB_PUSH(poll) = kept->sample;
}

static const struct tb_mapping *program_of(struct tb_space *space)
{
	/* The program's own code is mapped first. */
	const struct tb_mapping *first =
		space->mappings.count ? tb_space_mapping(space, space->mappings.items[0].start)
				      : NULL;
	return first && tb_elf_is_go(first->file->elf) ? first : NULL;
}

static void end_poll(void *state, const struct tb_live_process *process, struct tb_poll *poll)
{
	struct go *go = state;
	long pid = go->process->space.pid;
	uint64_t list[2] = { 0 }, addresses[READ_AT_ONCE];
	tb_read_memory(pid, go->list, list, sizeof(list));
	if (go->next >= list[1])
		go->next = 0;
	size_t size = TB_MIN(list[1] - go->next, READ_AT_ONCE) * sizeof(*addresses);
	size_t count =
		tb_read_memory(pid, list[0] + go->next * sizeof(*addresses), addresses, size) /
		sizeof(*addresses);
	for (size_t i = 0; i < count; i++)
		add_task(go, process, addresses[i], poll);
	go->next += READ_AT_ONCE;
}

/* A scan's last call may have returned long ago, unless goroutines stop within microseconds. */
static enum tb_activity activity_of(struct go *go, const struct tb_stack *stack, uint64_t address,
				    const struct tb_goroutine *before)
{
	const double kept = 0.9, least_switching = 0.2;
	struct tb_goroutine after = { 0 };
	tb_read_goroutine(go->process->space.pid, address, &after);
	go->switching = kept * go->switching + (1 - kept) * (after.mark != before->mark);
	if (has_function(stack, SIZE_MAX, COLLECTOR))
		return TB_COLLECTING;
	return go->switching >= least_switching && has_function(stack, SIZE_MAX, HAND_OVERS)
		       ? TB_SCHEDULING
		       : TB_WORKING;
}

static void describe(void *state, struct tb_reading *reading)
{
	struct go *go = state;
	struct tb_sample *sample = &reading->sample;
	struct tb_space *space = &go->process->space;
	const struct machine *machine = machine_of(go, sample->thread, 0);
	struct tb_goroutine goroutine;
	uint64_t address = machine ? tb_read_word(space->pid, machine->goroutine_at) : 0;
	if (address && tb_read_goroutine(space->pid, address, &goroutine)) {
		/* One that runs still has the place where it last stopped. */
		goroutine.stack_pointer = sample->is_running ? 0 : goroutine.stack_pointer;
		tb_goroutine_stack(space, &goroutine, &reading->native);
		reading->is_scanned = !goroutine.stack_pointer;
		reading->thread->start = start_of(&reading->native);
		if (sample->is_running)
			sample->activity = activity_of(go, &reading->native, address, &goroutine);
	} else if (sample->is_running && machine) {
		sample->activity = TB_SCHEDULING;
		reading->thread->start = 0;
	}
	if (!sample->is_running && reading->call->class != TB_DESCRIPTOR_SLEEP &&
	    reading->call->class != TB_FILE_SLEEP && reading->call->class != TB_CHILD_SLEEP) {
		sample->activity = TB_IDLE;
		sample->may_end_alone = true;
	}
}

static void *find(struct tb_process_reader *process)
{
	const struct tb_mapping *program = program_of(&process->space);
	uint64_t list = program ? tb_find_goroutines(&process->space, program) : 0;
	struct go *go = list ? tb_alloc(1, sizeof(*go)) : NULL;
	if (go) {
		go->process = process;
		go->list = list;
	}
	return go;
}

static void free_state(void *state)
{
	free(((struct go *)state)->machines.items);
	free(state);
}

const struct tb_language tb_language_go = { .find = find,
					    .free = free_state,
					    .end_poll = end_poll,
					    .describe = describe,
					    .collector_fix =
						    "raise GOGC, or GOMEMLIMIT if it is set",
					    .has_own_stacks = true };
