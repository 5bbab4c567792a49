/*
 * Says who is to blame for the CPUs that a poll saw unused. Each waiting thread can claim one, for
 * what is at the end of its chain, so that sleep is never counted beyond the budget. Kinds of wait
 * claim in a fixed order, and waits of one kind share alike, so the order of threads plays no part.
 */
#include <math.h>

#include "account/state.h"

typedef struct tb_booking claim_fn(const struct tb_scene *scene, const struct tb_sample *sample);

/* Returns the last claim, whose amount is 0 if there was none. */
static struct tb_booking claim_for_each(struct tb_scene *scene, claim_fn *claim_of)
{
	struct tb_bookings wanted = { 0 };
	TB_EACH(sample, scene->poll) {
		struct tb_booking booking =
			sample->is_running ? (struct tb_booking){ 0 } : claim_of(scene, sample);
		if (booking.amount > 0)
			*TB_PUSH(&wanted) = booking;
	}
	struct tb_booking last = { 0 };
	double each = fmin(1, scene->spare / (double)wanted.count);
	TB_EACH(booking, &wanted) {
		last = *booking;
		booking->amount = each;
		tb_claim(scene, *booking);
	}
	free(wanted.items);
	return last;
}

/* The program's runtime runs, and not the program. */
static bool is_overhead(const struct tb_sample *sample)
{
	return sample->is_running &&
	       (sample->activity == TB_COLLECTING || sample->activity == TB_SCHEDULING ||
		sample->activity == TB_PICKLING);
}

static bool is_io(const struct tb_scene *scene, const struct tb_sample *sample)
{
	if (sample->activity == TB_ON_DISK)
		return true;
	if (!tb_is_lively(scene, sample) ||
	    (sample->activity != TB_ON_SOCKET && sample->activity != TB_ON_PIPE))
		return false;
	if (!sample->has_peer)
		return true;
	/* A server that sleeps on a request stands for one elsewhere. */
	const struct tb_sample *end = tb_end_of_chain(scene, sample);
	return sample->activity == TB_ON_SOCKET && end &&
	       (end == sample || end->activity == TB_ON_TIMER);
}

/* Where the lock does not say who has it, the busiest of the other threads most likely does. */
static const struct tb_sample *likely_holder(const struct tb_scene *scene,
					     const struct tb_sample *sample)
{
	const struct tb_sample *holder = tb_holder_of(scene, sample);
	if (holder)
		return holder;
	TB_EACH(runner, &scene->runners)
		if ((*runner)->pid == sample->pid && (*runner)->pool == sample->pool)
			return *runner;
	holder = tb_find_process(scene->account, sample->pid)->telling;
	return holder && holder->activity != TB_ON_LOCK ? holder : NULL;
}

/* A thread that has waited only once is held up by what the holder does, and not by contention. */
static bool is_contending(const struct tb_scene *scene, const struct tb_sample *sample)
{
	const struct tb_thread_state *thread = tb_find_thread(scene->account, sample->thread);
	return !thread || thread->was_woken || thread->waits_for_locks > 1;
}

static struct tb_booking claim_of_lock(const struct tb_scene *scene, const struct tb_sample *sample)
{
	if (sample->activity != TB_ON_LOCK && sample->activity != TB_ON_GIL)
		return (struct tb_booking){ 0 };
	const struct tb_sample *end = tb_end_of_chain(scene, sample);
	const struct tb_sample *holder = likely_holder(scene, sample);
	if (end && is_overhead(end) &&
	    (sample->activity == TB_ON_GIL || end->activity == TB_COLLECTING))
		return (struct tb_booking){ tb_cause_of(end->activity), end->stack, .amount = 1 };
	if (end && end != sample && is_io(scene, end) && !is_contending(scene, sample))
		return (struct tb_booking){ TB_FOR_IO, end->stack, sample->stack, 1 };
	if (sample->activity == TB_ON_GIL)
		return (struct tb_booking){ TB_FOR_GIL,
					    holder && holder->is_running ? holder->stack
									 : sample->stack,
					    .amount = 1 };
	tb_find_process(scene->account, sample->pid)->has_contention = true;
	uint32_t held_in = 0;
	if (holder)
		held_in = holder->activity == TB_ON_LOCK && holder->thread
				  ? tb_find_thread(scene->account, holder->thread)->work_stack
				  : holder->stack;
	return (struct tb_booking){ TB_FOR_LOCK, sample->stack, held_in, 1 };
}

/* While anything runs, a stream may only be a heartbeat. Under contention, I/O is the holder's. */
static struct tb_booking claim_of_io(const struct tb_scene *scene, const struct tb_sample *sample)
{
	if (sample->activity == TB_ON_MEMORY_MAP)
		return (struct tb_booking){ TB_FOR_SYSTEM, sample->stack, .amount = 1 };
	bool counts = is_io(scene, sample) &&
		      (sample->activity == TB_ON_DISK || scene->runners.count == 0) &&
		      !tb_find_process(scene->account, sample->pid)->has_contention;
	return (struct tb_booking){ TB_FOR_IO, sample->stack, .amount = counts };
}

static const struct tb_sample *straggler_of(const struct tb_scene *scene, bool at_barrier)
{
	TB_EACH(runner, &scene->runners) {
		const struct tb_thread_state *thread =
			tb_find_thread(scene->account, (*runner)->thread);
		bool has_mates =
			scene->account->state->pools[(*runner)->pool % TB_POOLS].most_members > 1;
		if (at_barrier ? thread->company > 1 : thread->has_run_since_company && has_mates)
			return *runner;
	}
	return NULL;
}

/* Returns whether any claimed. What a team's sleep is for is settled with its spinning. */
static bool claim_for_teams(struct tb_scene *scene)
{
	double before = scene->spare;
	const struct tb_sample *late = straggler_of(scene, true);
	TB_EACH(each, &scene->account->state->processes) {
		struct tb_process_state *process = *each;
		double asleep = fmax(0, fmin(process->asleep_in_team, scene->spare));
		if (scene->runners.count > 0 && (process->leader_runs || process->leader_waits)) {
			process->asleep_claim += asleep;
			scene->spare -= asleep;
		}
		if (late)
			tb_claim(scene, (struct tb_booking){ TB_FOR_IMBALANCE, late->stack,
							     .amount = process->at_barrier });
	}
	return scene->spare < before;
}

/* A collector stops every thread. Other overhead holds up only those that wait for the runner. */
static struct tb_booking overhead_of(const struct tb_scene *scene)
{
	struct tb_booking booking = { 0 };
	TB_EACH(runner, &scene->runners) {
		if (!is_overhead(*runner))
			return (struct tb_booking){ 0 };
		booking = (struct tb_booking){ tb_cause_of((*runner)->activity), (*runner)->stack };
	}
	TB_EACH(sample, scene->poll)
		if (scene->runners.count > 0 && !sample->is_running)
			booking.amount +=
				tb_waits_for_others(scene, sample) ||
				(sample->activity == TB_ON_SAFEPOINT && booking.cause == TB_FOR_GC);
	return booking;
}

/* Of the threads that sleep by their own choice, the one that does most when it is awake. */
static struct tb_booking sleep_of(const struct tb_scene *scene)
{
	struct tb_booking booking = { TB_FOR_IDLENESS };
	double most = -1;
	TB_EACH(sample, scene->poll) {
		const struct tb_thread_state *thread =
			tb_find_thread(scene->account, sample->thread);
		double duty = (thread ? thread->duty : 0) + sample->is_in_event_loop;
		if (sample->activity != TB_ON_TIMER || duty <= most ||
		    !(tb_is_lively(scene, sample) || sample->thread == sample->pid))
			continue;
		most = duty;
		booking = (struct tb_booking){ sample->is_in_event_loop ? TB_FOR_BLOCKED_LOOP
									: TB_FOR_SLEEP,
					       sample->stack };
	}
	return booking;
}

static bool any_unseen(const struct tb_poll *poll)
{
	TB_EACH(sample, poll)
		if (!sample->is_running && sample->activity == TB_UNSEEN)
			return true;
	return false;
}

/* For threads that wait for nothing that can be seen. */
static struct tb_booking unclaimed_rest(struct tb_scene *scene)
{
	const struct tb_sample *straggler = straggler_of(scene, false);
	if (any_unseen(scene->poll))
		return (struct tb_booking){ TB_FOR_UNSEEN_SLEEP };
	if (scene->runners.count == 0)
		return sleep_of(scene);
	if (straggler) {
		double company = tb_find_thread(scene->account, straggler->thread)->company;
		tb_claim(scene,
			 (struct tb_booking){ TB_FOR_IMBALANCE, straggler->stack,
					      .amount = company - (double)scene->runners.count });
	} else if (scene->runners.count == 1) {
		return (struct tb_booking){ TB_FOR_LONE_THREAD, scene->runners.items[0]->stack };
	}
	return (struct tb_booking){ TB_FOR_IDLENESS };
}

/* The thread whose own chain ends in that I/O, where one does. */
static uint32_t waiter_for(const struct tb_scene *scene, uint32_t stack)
{
	TB_EACH(sample, scene->poll) {
		const struct tb_sample *holder = tb_holder_of(scene, sample);
		if (holder && holder->stack == stack && sample->activity != TB_ON_JOIN &&
		    sample->stack != stack &&
		    (sample->activity == TB_ON_LOCK || tb_is_lively(scene, sample)))
			return sample->stack;
	}
	return 0;
}

struct tb_booking tb_make_claims(struct tb_scene *scene)
{
	struct tb_booking awaited = overhead_of(scene);
	bool is_stopped = awaited.cause == TB_FOR_GC;
	if (is_stopped)
		tb_claim(scene, awaited);
	struct tb_booking lock = claim_for_each(scene, claim_of_lock);
	struct tb_booking io = claim_for_each(scene, claim_of_io);
	if (!(awaited.amount > 0) && !(lock.amount > 0))
		awaited = tb_bottleneck_of(scene);
	if (!(awaited.amount > 0) && !(lock.amount > 0))
		awaited = tb_turns_of(scene);
	bool has_team = claim_for_teams(scene);
	if (!is_stopped)
		tb_claim(scene, awaited);

	struct tb_booking rest = { TB_FOR_IDLENESS };
	if (io.amount > 0 && io.cause == TB_FOR_IO && scene->runners.count == 0)
		awaited = rest = (struct tb_booking){ TB_FOR_IO_STALL, io.stack,
						      waiter_for(scene, io.stack), 1 };
	else if (!has_team && !(lock.amount + io.amount + awaited.amount > 0))
		rest = unclaimed_rest(scene);
	rest.amount = INFINITY;
	tb_claim(scene, rest);
	return awaited.amount > 0 ? awaited : (struct tb_booking){ TB_FOR_SPINNING };
}
