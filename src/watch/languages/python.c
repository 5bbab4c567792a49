/* What a CPython thread's frames say of it. All its locks and queues look alike to the kernel. */
#include "stack/python.h"

#include "report/account.h"
#include "watch/frames.h"
#include "watch/sources.h"

/* Parts of paths, with a bar between them. */
#define LIBRARIES "/lib/python|/lib64/python|-packages/"
/* What stands for a file where the user's own code has none. */
#define TYPED "<string>|<stdin|python-input-"
#define THREADS "/threading.py"
#define LAUNCHERS THREADS "|/multiprocessing/process.py"
#define QUEUES                                                                           \
	"/queue.py|/queues.py|/multiprocessing/pool.py|/multiprocessing/connection.py|/" \
	"concurrent/"                                                                    \
	"futures/|/joblib/|/loky/"
#define SCHEDULERS                                                                        \
	QUEUES "|" THREADS                                                                \
	       "|/multiprocessing/|/asyncio/|/selectors.py|/dask/local.py|/dask/core.py|" \
	       "/dask/order.py|/dask/optimization.py|/dask/threaded.py|/distributed/"
#define WORKER_LIBRARIES                                                                      \
	"/multiprocessing/|/concurrent/futures/|/joblib/|/loky/|/dask/|/distributed/|/ray/|/" \
	"mpi4py/"
#define PICKLERS "pickle|/reduction.py|/reductions.py|/multiprocessing/connection.py"

/* A loop polls if this share of its samples is on the line that yields. Older samples fade. */
static const double POLLING_SHARE = 0.05, LEAST_POLLS = 1.2, KEPT_SHARE = 0.98;

static bool is_in(const struct tb_reading *reading, size_t frame, const char *paths)
{
	return frame < reading->frame_count && tb_has_any(reading->frames[frame].path, paths);
}

/* Before 3.11 a method's name lacks its class. */
static bool is_called(const struct tb_reading *reading, size_t frame, const char *names)
{
	const char *name = frame < reading->frame_count ? reading->frames[frame].function : "?";
	return tb_has_word(names, "|", strrchr(name, '.') ? strrchr(name, '.') + 1 : name);
}

static const char *line_in(const struct tb_reading *reading, const char *path, unsigned line)
{
	return tb_source_line(&reading->process->shared->sources, reading->process->space.pid, path,
			      line);
}

static const char *line_of(const struct tb_reading *reading, size_t frame)
{
	return line_in(reading, reading->frames[frame].path, reading->frames[frame].line);
}

/* Code that a library makes at run time, such as a dataclass's, has no file. */
static bool is_library(const struct tb_source_frame *frame)
{
	return tb_has_any(frame->path, LIBRARIES) || tb_equal(frame->function, TB_IMPORTING) ||
	       (*frame->path == '<' &&
		(!tb_has_any(frame->path, TYPED) || tb_ends_with(frame->function, "__")));
}

static enum tb_activity wait_in_threading(const struct tb_reading *reading)
{
	if (is_called(reading, 0, "join|_wait_for_tstate_lock|_shutdown"))
		return TB_ON_JOIN;
	for (size_t i = 0; is_in(reading, i, THREADS); i++) {
		if (tb_after(reading->frames[i].function, "Barrier.") ||
		    is_called(reading, i, "_wait"))
			return TB_AT_BARRIER;
		if (is_called(reading, i, "acquire|__enter__") &&
		    !is_in(reading, i + 1, QUEUES "|" THREADS))
			return TB_ON_LOCK;
	}
	return TB_ON_QUEUE;
}

static enum tb_activity wait_on_futex(const struct tb_reading *reading)
{
	if (is_in(reading, 0, THREADS))
		return wait_in_threading(reading);
	if (is_in(reading, 0, QUEUES "|<frozen ") ||
	    (is_in(reading, 0, "/synchronize.py") &&
	     (is_in(reading, 1, QUEUES) || !is_called(reading, 0, "__enter__"))))
		return TB_ON_QUEUE;
	return tb_has_any(line_of(reading, 0), "get(|wait(|join(") ? TB_ON_QUEUE : TB_ON_LOCK;
}

static void describe_sleeper(struct tb_python *python, struct tb_reading *reading)
{
	struct tb_sample *sample = &reading->sample;
	const struct tb_stack *stack = &reading->native;
	size_t first = tb_frame_after(stack, 0, TB_SYSTEM_CODE);
	bool is_futex = reading->call->class == TB_FUTEX_SLEEP;
	if (is_futex && tb_python_is_gil(python, reading->call->arguments[0])) {
		sample->activity = TB_ON_GIL;
		sample->holder = tb_python_gil_holder(python);
		sample->holder = sample->holder == sample->thread ? 0 : sample->holder;
		sample->may_end_alone = false;
		sample->ticks = true;
	} else if (sample->activity == TB_ON_QUEUE && reading->frame_count > 0 &&
		   tb_role_at(stack, first) == TB_PYTHON_CODE) {
		sample->activity =
			tb_python_is_stopped(python) ? TB_ON_SAFEPOINT : wait_on_futex(reading);
		sample->is_held_back = is_called(reading, 0, "put") || is_called(reading, 1, "put");
	}
	for (size_t i = 1;
	     !is_in(reading, 0, "/selectors.py|/asyncio/") && i < reading->frame_count; i++)
		sample->is_in_event_loop |= is_in(reading, i, "/asyncio/");
}

static size_t indent_of(const char *line)
{
	return strspn(line, " \t");
}

static bool is_bare(const char *line, const char *statements)
{
	const char *colon = strrchr(line, ':');
	char *statement = tb_strdup(colon && !strchr(line, '#') ? colon + 1 : line);
	statement[strcspn(statement, "#")] = '\0';
	bool is_it = tb_has_word(statements, "|", tb_trim(statement));
	free(statement);
	return is_it;
}

static bool is_poll(const char *line)
{
	return tb_has_any(
		line, "sched_yield(|sleep(0)|sleep(0.0)|_nowait()|block=False|.get(False)|.poll()|"
		      ".poll(0)|.empty()");
}

/* The short `while` loop around a line. */
struct loop {
	bool polls, is_empty;
};

static struct loop loop_around(const struct tb_reading *reading,
			       const struct tb_source_frame *frame)
{
	enum { LONGEST_LOOP = 12 };
	struct loop loop = { 0 };
	unsigned first = frame->line;
	size_t indent = SIZE_MAX;
	const char *line = "";
	for (; first > 0 && frame->line - first < LONGEST_LOOP; first--) {
		line = line_in(reading, frame->path, first);
		if (!line[indent_of(line)] || indent_of(line) >= indent)
			continue;
		indent = indent_of(line);
		if (tb_after(line + indent, "while ") || tb_after(line + indent, "def "))
			break;
	}
	if (!tb_after(line + indent_of(line), "while "))
		return loop;
	loop.polls = is_poll(line);
	loop.is_empty = is_bare(line, "pass|continue") ||
			(is_bare(line, "") &&
			 is_bare(line_in(reading, frame->path, first + 1), "pass|continue") &&
			 !strchr(line_in(reading, frame->path, first + 1), ':'));
	for (unsigned next = first + 1; next < first + LONGEST_LOOP; next++) {
		line = line_in(reading, frame->path, next);
		if (line[indent_of(line)] && indent_of(line) <= indent)
			break;
		loop.polls |= is_poll(line);
	}
	return loop;
}

/* A loop that does much between its polls is at work, so the samples decide. */
static bool is_polling(struct tb_reading *reading)
{
	enum { NEAREST_FRAMES = 6 };
	struct tb_thread_reader *thread = reading->thread;
	for (size_t i = 0; i < TB_MIN(reading->frame_count, NEAREST_FRAMES); i++) {
		struct loop loop = is_library(&reading->frames[i])
					   ? (struct loop){ 0 }
					   : loop_around(reading, &reading->frames[i]);
		if (loop.is_empty && (i == 0 || is_in(reading, i - 1, SCHEDULERS)))
			return true;
		if (!loop.polls)
			continue;
		thread->in_polling_loop = KEPT_SHARE * thread->in_polling_loop + 1;
		thread->at_its_poll =
			KEPT_SHARE * thread->at_its_poll + is_poll(line_of(reading, i));
		if (thread->at_its_poll < LEAST_POLLS ||
		    thread->at_its_poll < POLLING_SHARE * thread->in_polling_loop)
			return false;
		/* The loop is the place, whatever it calls to look. */
		memmove(reading->frames, reading->frames + i,
			(reading->frame_count - i) * sizeof(*reading->frames));
		reading->frame_count -= i;
		return true;
	}
	return false;
}

/* The pickler is native code, so it shows only in the line that calls it. */
static bool is_pickling(const struct tb_reading *reading)
{
	bool pickles = is_in(reading, 0, WORKER_LIBRARIES) &&
		       tb_has_any(line_of(reading, 0), "ickle") &&
		       tb_has_any(line_of(reading, 0), "dump|load");
	for (size_t i = 0; i < reading->frame_count && is_library(&reading->frames[i]); i++) {
		pickles |= is_in(reading, i, PICKLERS) && !is_called(reading, i, "wait|poll|_poll");
		if (pickles && is_in(reading, i, WORKER_LIBRARIES))
			return true;
	}
	return false;
}

/* A task that is native code shows only as the line that calls it, which unpacks its arguments. */
static bool is_scheduling(const struct tb_reading *reading)
{
	return is_in(reading, 0, SCHEDULERS) && *line_of(reading, 0) &&
	       !tb_has_any(line_of(reading, 0), "(*|, *|map(|list(|next(|for ");
}

static bool is_importing(const struct tb_reading *reading)
{
	for (size_t i = 0; i < reading->frame_count; i++)
		if (is_in(reading, i, "<frozen importlib"))
			return true;
	return false;
}

static void describe_runner(struct tb_python *python, struct tb_reading *reading)
{
	struct tb_sample *sample = &reading->sample;
	if (is_importing(reading)) {
		sample->activity = TB_IMPORTING_MODULE;
		reading->frames[0] = (struct tb_source_frame){ TB_IMPORTING, "Python" };
		reading->frame_count = 1;
		reading->native.count = 0;
	} else if (is_pickling(reading)) {
		sample->activity = TB_PICKLING;
	} else if (tb_python_is_collecting(python, sample->thread)) {
		sample->activity = TB_COLLECTING;
	} else if (is_polling(reading)) {
		sample->activity = TB_SPINNING;
	} else if (is_scheduling(reading)) {
		sample->activity = TB_SCHEDULING;
	}
}

/* A forked worker never returns to the frames that it has from its parent. */
static void drop_inherited_frames(struct tb_reading *reading)
{
	for (size_t i = 0; i < reading->frame_count; i++)
		if (is_in(reading, i, "/multiprocessing/process.py") &&
		    is_called(reading, i, "_bootstrap"))
			reading->frame_count = i + 1;
}

static void note_start(struct tb_reading *reading)
{
	for (size_t i = 1; i < reading->frame_count; i++) {
		if (is_in(reading, i, LAUNCHERS) &&
		    is_called(reading, i, "run|_bootstrap_inner|_bootstrap") &&
		    !is_in(reading, i - 1, LAUNCHERS)) {
			reading->thread->start = (uintptr_t)reading->frames[i - 1].function;
			return;
		}
	}
}

static void describe(void *python, struct tb_reading *reading)
{
	struct tb_thread_reader *thread = reading->thread;
	if (!thread->is_worker)
		reading->frame_count =
			tb_python_stack(python, reading->sample.thread, &thread->language_state,
					reading->frames, TB_COUNT(reading->frames));
	drop_inherited_frames(reading);
	note_start(reading);
	thread->calls_yield &= reading->frame_count == 0;
	if (reading->call)
		describe_sleeper(python, reading);
	else if (reading->frame_count > 0 && reading->sample.activity == TB_WORKING)
		describe_runner(python, reading);
}

static void *find(struct tb_process_reader *process)
{
	return tb_python_find(&process->space);
}

static void free_state(void *python)
{
	tb_python_free(python);
}

const struct tb_language tb_language_python = {
	.find = find,
	.free = free_state,
	.describe = describe,
	.is_library = is_library,
	.collector_fix = "call gc.freeze() after loading, or raise gc.set_threshold()",
};
