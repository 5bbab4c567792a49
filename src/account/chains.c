/* Follows waits from thread to thread, and finds those that can never end. */
#include "account/state.h"

enum { LONGEST_CHAIN = 64 };
/* Threads are read one after another, so only a state that lasts is sure to have been whole. */
static const int64_t LEAST_DEADLOCK_NS = 400000000, LEAST_STILLNESS_NS = 800000000;

const struct tb_sample *tb_holder_of(const struct tb_scene *scene, const struct tb_sample *sample)
{
	if (!sample->holder || sample->is_running)
		return NULL;
	if (sample->holder_is_process) {
		const struct tb_process_state *process =
			tb_find_process(scene->account, sample->holder);
		return process && process->telling != sample ? process->telling : NULL;
	}
	const struct tb_thread_state *thread = tb_find_thread(scene->account, sample->holder);
	return thread && thread->polled_at_ns == scene->poll->now_ns ? thread->now : NULL;
}

const struct tb_sample *tb_end_of_chain(const struct tb_scene *scene,
					const struct tb_sample *sample)
{
	for (int steps = 0; steps < LONGEST_CHAIN; steps++) {
		const struct tb_sample *next = tb_holder_of(scene, sample);
		if (!next)
			return sample;
		sample = next;
	}
	return NULL;
}

/* Since when it waits with no sign of life, or 0. */
static int64_t still_since(const struct tb_scene *scene, const struct tb_sample *sample)
{
	const struct tb_thread_state *thread = tb_find_thread(scene->account, sample->thread);
	if (!thread || sample->is_running || sample->may_end_alone || sample->activity == TB_UNSEEN)
		return 0;
	return sample->ticks ? thread->wait_began_ns
			     : TB_MAX(thread->wait_began_ns, thread->ran_at_ns);
}

/* A runtime's idle pool does nothing until it is called, so it cannot end a wait. */
static void note_stuck_processes(const struct tb_scene *scene)
{
	TB_EACH(process, &scene->account->state->processes)
		(*process)->stuck_since_ns = 1;
	TB_EACH(sample, scene->poll) {
		struct tb_process_state *process = tb_find_process(scene->account, sample->pid);
		int64_t since_ns = still_since(scene, sample);
		if (sample->activity != TB_IDLE || sample->thread == sample->pid)
			process->stuck_since_ns =
				since_ns && process->stuck_since_ns
					? TB_MAX(since_ns, process->stuck_since_ns)
					: 0;
	}
}

static void add_stack(struct tb_hang *hang, uint32_t stack)
{
	size_t at = 0;
	while (at < TB_MOST_HUNG && hang->stacks[at] && hang->stacks[at] != stack)
		at++;
	if (at < TB_MOST_HUNG)
		hang->stacks[at] = stack;
}

/* Of no kind unless the waits lead back to `first`. */
static struct tb_hang circle_from(const struct tb_scene *scene, const struct tb_sample *first)
{
	struct tb_hang hang = { TB_DEADLOCK, first->pid };
	int64_t since_ns = 0;
	const struct tb_sample *sample = first;
	for (int steps = 0; sample && steps < LONGEST_CHAIN; steps++) {
		const struct tb_sample *next = tb_holder_of(scene, sample);
		int64_t own_ns = still_since(scene, sample);
		/* Any of a process's threads might serve its end of a stream. */
		if (next && own_ns && sample->holder_is_process)
			own_ns = tb_find_process(scene->account, next->pid)->stuck_since_ns;
		if (!own_ns)
			break;
		since_ns = TB_MAX(since_ns, own_ns);
		add_stack(&hang, sample->stack);
		hang.ns = (double)(scene->poll->now_ns - since_ns);
		if (next == first && hang.ns >= (double)LEAST_DEADLOCK_NS)
			return hang;
		sample = next;
	}
	return (struct tb_hang){ TB_NO_HANG };
}

/* A program may wait for ever for a signal on purpose, but not at a lock or after a fork. */
static struct tb_hang hang_within(const struct tb_scene *scene,
				  const struct tb_process_state *process)
{
	struct tb_hang hang = { TB_NO_HANG, process->pid,
				(double)(scene->poll->now_ns - process->stuck_since_ns) };
	size_t threads = 0;
	bool is_forked = false;
	if (!process->stuck_since_ns || hang.ns < (double)LEAST_STILLNESS_NS)
		return hang;
	TB_EACH(sample, scene->poll) {
		if (sample->pid != process->pid ||
		    (sample->activity == TB_IDLE && sample->thread != sample->pid))
			continue;
		if (!sample->is_private)
			return (struct tb_hang){ TB_NO_HANG };
		threads++;
		is_forked = sample->is_forked;
		if (sample->activity == TB_ON_LOCK) {
			hang.kind = TB_ALL_WAIT;
			add_stack(&hang, sample->stack);
		}
	}
	if (is_forked && threads == 1 && process->telling) {
		hang.kind = TB_LOST_THREADS;
		add_stack(&hang, process->telling->stack);
	}
	return hang;
}

/* A forked child has none of its parent's workers. It may spin for them, so it need not be still.
 */
static struct tb_hang lost_team(const struct tb_scene *scene, struct tb_process_state *process)
{
	const struct tb_sample *sample = process->telling;
	if (!sample || !sample->is_forked || sample->activity != TB_AT_TEAM_BARRIER ||
	    process->workers > 0)
		process->alone_in_team_ns = 0;
	else
		process->alone_in_team_ns += scene->step_ns;
	if (!sample || process->alone_in_team_ns < (double)LEAST_DEADLOCK_NS)
		return (struct tb_hang){ TB_NO_HANG };
	return (struct tb_hang){
		TB_LOST_TEAM, process->pid, process->alone_in_team_ns, { sample->stack }
	};
}

/* The kind that says most counts, and of one kind the longest. */
static void keep(struct tb_hang *kept, struct tb_hang hang)
{
	if (hang.kind > kept->kind || (hang.kind && hang.kind == kept->kind && hang.ns > kept->ns))
		*kept = hang;
}

void tb_find_hang(const struct tb_scene *scene)
{
	struct tb_hang *kept = &scene->account->hang;
	note_stuck_processes(scene);
	TB_EACH(sample, scene->poll)
		if (sample->holder)
			keep(kept, circle_from(scene, sample));
	TB_EACH(process, &scene->account->state->processes) {
		keep(kept, hang_within(scene, *process));
		keep(kept, lost_team(scene, *process));
	}
}
