/*
 * A poll reads what each active thread is doing now. It is far cheaper than reading the times, and
 * is done more often. A thread that has not run lately is still where it was last seen.
 */
#include "watch/watch.h"

/* Each profiler holds locked memory. */
enum { MOST_PROFILERS = 512 };
/* Threads that have never been seen to run are read a few at a time. */
enum { SLEEPERS_AT_ONCE = 8, SETTLING_NS = 200000000 };

struct poller {
	struct tb_watch *watch;
	const struct tb_live_process *process;
	struct tb_process_reader *reader;
	int64_t now_ns;
	unsigned active, sleepers_read;
	struct tb_reading reading;
	struct tb_snapshot snapshot;
};

static struct tb_reading *start_reading(struct poller *poller, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	tb_start_reading(&poller->reading, poller->reader, poller->process, &notes->reader, thread);
	return &poller->reading;
}

static struct tb_sample finish_reading(struct tb_reading *reading)
{
	const struct tb_process_reader *process = reading->process;
	if (process->language && reading->sample.activity != TB_UNSEEN)
		process->language->describe(process->language_state, reading);
	tb_finish_reading(reading);
	return reading->sample;
}

static void start_profiler(struct tb_watch *watch, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	if (notes->profiler || notes->was_refused_profiler || watch->profilers >= MOST_PROFILERS)
		return;
	notes->profiler = tb_perf_sampler_start(thread->id);
	notes->was_refused_profiler = !notes->profiler;
	watch->profilers += notes->profiler != NULL;
}

/* A language's frames are read now, so they go only with a native stack that is as fresh. */
static void take_snapshots(struct poller *poller, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	while (notes->profiler && tb_perf_sampler_next(notes->profiler, &poller->snapshot)) {
		struct tb_reading *reading = start_reading(poller, thread);
		tb_read_snapshot(reading, &poller->snapshot);
		struct tb_sample sample = notes->running;
		bool is_plain =
			reading->sample.activity == TB_WORKING || sample.activity == TB_SPINNING ||
			(poller->reader->language && poller->reader->language->has_own_stacks);
		if (!notes->has_language_frames || !is_plain) {
			tb_finish_reading(reading);
			sample = reading->sample;
		}
		sample.is_profiled = true;
		tb_account_add_running(&poller->watch->account, &sample, poller->now_ns);
		if (!notes->has_language_frames || sample.activity == TB_AT_TEAM_BARRIER)
			notes->running = sample;
	}
}

static bool is_unmoved(const struct poller *poller, const struct tb_live_thread *thread,
		       const struct tb_system_call *call)
{
	const struct tb_thread_notes *notes = thread->notes;
	enum tb_activity activity = notes->sample.activity;
	/* Who has a stream's other end can change while the thread sleeps. */
	bool is_settling =
		(activity == TB_ON_PIPE || activity == TB_ON_SOCKET || activity == TB_ON_JOIN) &&
		poller->now_ns - notes->read_at_ns > SETTLING_NS;
	return !notes->sample.is_running && activity != TB_UNSEEN && !is_settling &&
	       thread->new_cpu_ns == 0 && notes->read_at_ns >= poller->reader->changed_at_ns &&
	       call->pc == notes->call.pc && call->stack_pointer == notes->call.stack_pointer &&
	       call->arguments[0] == notes->call.arguments[0];
}

static void read_runner(struct poller *poller, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	const struct tb_language *language = poller->reader->language;
	if (!notes->profiler || !notes->running.is_profiled || notes->has_language_frames ||
	    (language && !notes->reader.is_worker)) {
		struct tb_reading *reading = start_reading(poller, thread);
		tb_read_runner(reading,
			       thread->id == poller->process->pid ? thread->stat.stack_start : 0);
		notes->running = finish_reading(reading);
		notes->has_language_frames =
			reading->frame_count > 0 || (language && language->has_own_stacks);
	}
}

static struct tb_sample read_sleeper(struct poller *poller, const struct tb_live_thread *thread,
				     enum tb_call_state state, const struct tb_system_call *call)
{
	struct tb_reading *reading = start_reading(poller, thread);
	/* A stopped thread is wherever the signal found it. */
	if (state == TB_CALL_ENDED || thread->stat.state == 'T' || thread->stat.state == 't') {
		reading->sample.activity = TB_IDLE;
	} else if (state == TB_CALL_REFUSED) {
		reading->sample.activity = thread->stat.state == 'D' ? TB_ON_DISK : TB_UNSEEN;
	} else {
		reading->call = call;
		tb_read_sleeper(reading);
		return finish_reading(reading);
	}
	tb_finish_reading(reading);
	return reading->sample;
}

static void read_thread(struct poller *poller, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	struct tb_system_call call = { 0 };
	enum tb_call_state state = tb_read_system_call(poller->process->pid, thread->id, &call);
	bool runs =
		state == TB_CALL_RUNNING || (state == TB_CALL_REFUSED && thread->stat.state == 'R');
	if (runs || thread->new_cpu_ns >= TB_HARDLY_RAN_NS)
		start_profiler(poller->watch, thread);
	if (runs)
		read_runner(poller, thread);
	take_snapshots(poller, thread);
	if (runs) {
		notes->sample = notes->running;
		notes->sample.is_profiled = notes->profiler != NULL;
	} else if (state == TB_CALL_ASLEEP && is_unmoved(poller, thread, &call)) {
		return;
	} else {
		notes->sample = read_sleeper(poller, thread, state, &call);
	}
	notes->call = call;
	notes->read_at_ns = tb_now_ns();
}

static bool is_worth_reading(struct poller *poller, const struct tb_live_thread *thread)
{
	const struct tb_thread_notes *notes = thread->notes;
	if (notes->sample.is_running || thread->stat.state == 'R' ||
	    tb_was_lately(notes->ran_at_ns, poller->now_ns)) {
		poller->active++;
		return true;
	}
	bool is_news = !notes->read_at_ns || thread->new_cpu_ns > 0 ||
		       notes->read_at_ns < poller->reader->changed_at_ns;
	return is_news && poller->sleepers_read++ < SLEEPERS_AT_ONCE;
}

static void poll_process(struct poller *poller, const struct tb_live_process *process,
			 struct tb_poll *poll)
{
	struct tb_process_reader *reader = &((struct tb_process_summary *)process->notes)->reader;
	poller->process = process;
	poller->reader = reader;
	TB_EACH(thread, &process->threads) {
		const struct tb_thread_notes *notes = thread->notes;
		if (is_worth_reading(poller, thread))
			read_thread(poller, thread);
		if (notes->read_at_ns)
			*TB_PUSH(poll) = notes->sample;
	}
	if (reader->language && reader->language->end_poll)
		reader->language->end_poll(reader->language_state, process, poll);
}

bool tb_watch_poll(struct tb_watch *watch, int64_t now_ns)
{
	struct poller poller;
	struct tb_poll poll = { now_ns };
	poller.watch = watch;
	poller.now_ns = now_ns;
	poller.active = poller.sleepers_read = 0;
	TB_EACH(process, &watch->tree.processes)
		poll_process(&poller, process, &poll);
	tb_account_add_poll(&watch->account, &poll);
	free(poll.items);
	return poller.active > 0;
}
