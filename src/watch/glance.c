/*
 * A glance reads what each active thread is doing now. It is far cheaper than a sample, and taken
 * more often. A thread that has not run lately is still where it was last seen.
 */
#include "watch/watch.h"

/* Each sampler holds locked memory. */
enum { MOST_SAMPLERS = 512 };
/* Threads that have never been seen to run are read a few at a time. */
enum { SLEEPERS_AT_ONCE = 4 };

struct glance {
	struct tb_account *account;
	int64_t now_ns;
	unsigned active, sleepers_read;
	struct tb_snapshot snapshot;
};

static struct tb_subject subject_for(const struct tb_live_process *process,
				     const struct tb_live_thread *thread, int64_t now_ns)
{
	struct tb_process_summary *summary = process->notes;
	return (struct tb_subject){ &summary->insides, thread, &tb_account_of(thread)->habits,
				    now_ns, tb_was_lately(summary->team.read_pages_at_ns, now_ns) };
}

static void note_running(struct tb_thread_account *of, struct tb_sighting sighting, int64_t now_ns)
{
	if (sighting.doing == TB_WORKING || sighting.doing == TB_RUNNING)
		of->work_site = sighting.site;
	if (sighting.at_kernel) {
		of->at_kernel = sighting;
		of->at_kernel_ns = now_ns;
	}
}

static void add_sighting(struct tb_thread_account *of, struct tb_sighting sighting)
{
	if (!of->has_new_sightings)
		of->sightings = 0;
	of->has_new_sightings = true;
	of->running[of->sightings++ % TB_MOST_SIGHTINGS] = sighting;
}

static void take_snapshot(struct glance *glance, const struct tb_subject *subject)
{
	struct tb_thread_account *of = tb_account_of(subject->thread);
	struct tb_sighting sighting = tb_sight_runner(subject, &glance->snapshot);
	note_running(of, sighting, glance->now_ns);
	add_sighting(of, sighting);
}

static void start_sampler(struct tb_account *account, const struct tb_live_thread *thread)
{
	struct tb_thread_account *of = tb_account_of(thread);
	if (of->sampler || of->was_refused_sampler || account->samplers >= MOST_SAMPLERS)
		return;
	of->sampler = tb_perf_sampler_start(thread->id);
	of->was_refused_sampler = !of->sampler;
	if (of->sampler) {
		account->samplers++;
		account->has_stacks = true;
	}
}

static void read_sleeper(struct glance *glance, const struct tb_subject *subject,
			 const struct tb_system_call *call)
{
	struct tb_thread_account *of = tb_account_of(subject->thread);
	bool is_unmoved = !of->is_runnable && of->asleep.doing != TB_UNSEEN &&
			  subject->thread->new_cpu_ns == 0 && call->pc == of->call.pc &&
			  call->stack_pointer == of->call.stack_pointer &&
			  call->arguments[0] == of->call.arguments[0];
	/* A stopped thread is wherever the signal found it. */
	if (subject->thread->stat.state == 'T' || subject->thread->stat.state == 't')
		of->asleep = (struct tb_sighting){ TB_RESTING };
	else if (!is_unmoved)
		of->asleep = tb_sight_sleeper(subject, call);
	of->call = *call;
	if (of->asleep.doing == TB_ON_LOCK || of->asleep.doing == TB_ON_GIL)
		of->waited_for_lock_ns = glance->now_ns;
}

static void read_thread(struct glance *glance, const struct tb_subject *subject)
{
	const struct tb_live_thread *thread = subject->thread;
	struct tb_thread_account *of = tb_account_of(thread);
	struct tb_system_call call;
	enum tb_call_state state =
		tb_read_system_call(subject->insides->space.pid, thread->id, &call);
	of->was_read = true;
	if (state == TB_CALL_ASLEEP)
		read_sleeper(glance, subject, &call);
	else if (state == TB_CALL_REFUSED)
		of->asleep =
			(struct tb_sighting){ thread->stat.state == 'D' ? TB_ON_DISK : TB_UNSEEN };
	of->is_runnable =
		state == TB_CALL_RUNNING || (state == TB_CALL_REFUSED && thread->stat.state == 'R');
	if (state == TB_CALL_ENDED)
		of->asleep = (struct tb_sighting){ TB_RESTING };
	if (of->is_runnable || thread->new_cpu_ns >= TB_WORTH_SAMPLING_NS)
		start_sampler(glance->account, thread);
	while (of->sampler && tb_perf_sampler_next(of->sampler, &glance->snapshot))
		take_snapshot(glance, subject);
	if (of->is_runnable && !glance->account->has_stacks)
		note_running(of, tb_sight_blindly(subject), glance->now_ns);
}

static bool is_worth_reading(struct glance *glance, const struct tb_live_thread *thread)
{
	const struct tb_thread_account *of = tb_account_of(thread);
	if (of->is_runnable || thread->stat.state == 'R' ||
	    tb_was_lately(of->ran_at_ns, glance->now_ns)) {
		glance->active++;
		return true;
	}
	bool is_news = !of->was_read || thread->new_cpu_ns > 0;
	return is_news && glance->sleepers_read++ < SLEEPERS_AT_ONCE;
}

bool tb_glance(struct tb_watch *watch, int64_t now_ns)
{
	struct glance glance;
	glance.account = &watch->account;
	glance.now_ns = now_ns;
	glance.active = glance.sleepers_read = 0;
	TB_EACH(process, &watch->tree.processes) {
		TB_EACH(thread, &process->threads) {
			if (!is_worth_reading(&glance, thread))
				continue;
			struct tb_subject subject = subject_for(process, thread, now_ns);
			read_thread(&glance, &subject);
		}
	}
	return glance.active > 0;
}
