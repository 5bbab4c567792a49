/* Shares the CPU time that one thread used in a window among what it was seen doing. */
#include <math.h>
#include <stdio.h>

#include "account/state.h"

/* What a page fault, a read or a write takes in the kernel: as a rule, and if it is very large. */
static const double USUAL_EVENT_NS = 4e3, LONGEST_EVENT_NS = 200e3;
/* A thread that sleeps more often than once in this much CPU time is handed tiny tasks. */
static const double TINY_TASK_NS = 50e3;
static const double DUTY_MEMORY_NS = 500e6;

struct share {
	struct tb_account *account;
	struct tb_process_state *process;
	struct tb_thread_state *thread;
	bool is_contended;    /* a thread of its process has lately slept on a lock */
	bool has_other_calls; /* its kernel time is more than its faults and its I/O usually take */
};

/* A call that may have returned counts only with other evidence. One that sleeps does not spin. */
static bool is_at_lock(const struct share *share, const struct tb_sample *seen, enum tb_cause cause)
{
	const double least_duty = 0.8;
	if (cause == TB_FOR_SYSTEM)
		return seen->last_called_lock && share->has_other_calls;
	return seen->may_spin_for_lock && share->is_contended && share->thread->duty >= least_duty;
}

/* `cause` is what it is if the sample shows the program's own work. */
static void book_as_seen(const struct share *share, const struct tb_sample *seen,
			 enum tb_cause cause, double ns)
{
	struct tb_process_state *process = share->process;
	struct tb_booking here = { tb_cause_of(seen->activity), seen->stack, .amount = ns };
	if (here.cause == TB_FOR_WORK)
		here.cause = is_at_lock(share, seen, cause) ? TB_FOR_LOCK : cause;
	tb_stack_times(share->account, seen->stack)->cpu_ns += ns;
	if (seen->activity == TB_AT_TEAM_BARRIER) {
		process->spinning_ns += ns;
	} else if (seen->activity == TB_FORKING) {
		process->fork_join_ns += ns;
	} else if (seen->activity == TB_SPINNING) {
		*TB_PUSH(seen->is_worker ? &process->pool_spinning : &process->other_spinning) =
			here;
	} else {
		tb_book(&share->account->ledger, here);
		if (here.cause != TB_FOR_LOCK && here.cause != TB_FOR_UNSEEN_CODE &&
		    (seen->in_region || !seen->is_worker))
			*TB_PUSH(seen->in_region ? &process->inside : &process->outside) = here;
	}
}

static void book_by_samples(const struct share *share, enum tb_cause cause, double ns)
{
	const struct tb_thread_state *thread = share->thread;
	size_t count = TB_MIN(thread->samples, TB_KEPT_SAMPLES);
	for (size_t i = 0; i < count; i++)
		book_as_seen(share, &thread->running[i], cause, ns / (double)count);
	if (count == 0)
		tb_book(&share->account->ledger, (struct tb_booking){ cause, .amount = ns });
}

/* The kernel time of a futex is that of the wait which the process's threads were seen in. */
static bool book_futex_time(const struct share *share, const struct tb_thread_times *times,
			    double ns, int64_t now_ns)
{
	const struct tb_process_state *process = share->process;
	struct tb_booking booking = { TB_FOR_LOCK, process->lock.stack, .amount = ns };
	if (!tb_was_lately(process->lock.at_ns, now_ns)) {
		if (times->wakeups * TINY_TASK_NS < times->cpu_ns)
			return false;
		if (tb_was_lately(process->gil.at_ns, now_ns))
			booking =
				(struct tb_booking){ TB_FOR_GIL, process->gil.stack, .amount = ns };
		else if (tb_was_lately(process->queue.at_ns, now_ns))
			booking = (struct tb_booking){ TB_FOR_SCHEDULER, process->queue.stack,
						       .amount = ns };
		else
			return false;
	}
	tb_stack_times(share->account, booking.stack)->cpu_ns += ns;
	tb_book(&share->account->ledger, booking);
	return true;
}

static void book_system_time(const struct share *share, const struct tb_thread_times *times,
			     double ns, int64_t now_ns)
{
	struct tb_thread_state *thread = share->thread;
	enum tb_activity last = thread->samples ? thread->running[0].activity : TB_WORKING;
	double event_ns = share->is_contended ? USUAL_EVENT_NS : LONGEST_EVENT_NS;
	bool is_explained = (times->faults + times->io_calls) * event_ns >= ns;
	if (!is_explained && tb_was_lately(thread->at_kernel_ns, now_ns))
		book_as_seen(share, &thread->at_kernel, TB_FOR_SYSTEM, ns);
	else if (is_explained || last != TB_WORKING || !book_futex_time(share, times, ns, now_ns))
		book_by_samples(share, TB_FOR_SYSTEM, ns);
}

static void add_to_lane(struct tb_timeline *timeline, struct tb_thread_state *thread,
			const struct tb_thread_times *times)
{
	if (!thread->lane && times->cpu_ns >= TB_HARDLY_RAN_NS)
		thread->lane = tb_timeline_new_lane(timeline);
	struct tb_lane *lane = thread->lane;
	if (!lane)
		return;
	lane->pid = times->pid;
	lane->thread = times->thread;
	snprintf(lane->name, sizeof(lane->name), "%s", tb_text_or(times->name, ""));
	lane->cpu_ns += times->cpu_ns;
	tb_timeline_add(timeline, &lane->strip, times->cpu_ns);
}

static void note_life(const struct share *share, const struct tb_thread_times *times,
		      int64_t now_ns)
{
	struct tb_thread_state *thread = share->thread;
	int64_t began_ns = share->account->state->window_began_ns;
	double window_ns = fmax((double)(now_ns - began_ns), 1);
	double duty = fmin((times->cpu_ns + times->waiting_ns) / window_ns, 1);
	double kept = times->is_new ? 0 : exp(-window_ns / DUTY_MEMORY_NS);
	thread->duty = kept * thread->duty + (1 - kept) * duty;
	thread->is_alive = share->process->is_alive = true;
	share->process->waiting_for_cpu_ns += times->waiting_ns;
	if (times->cpu_ns <= 0)
		return;
	thread->was_woken |= thread->polled_at_ns && thread->wait_began_ns <= began_ns;
	if (!times->is_new || times->cpu_ns >= TB_HARDLY_RAN_NS)
		thread->ran_at_ns = now_ns;
	tb_add_to_pool(share->account, thread->pool, times->cpu_ns);
	add_to_lane(&share->account->timeline, thread, times);
}

static void keep_last_sample(struct tb_thread_state *thread)
{
	if (thread->samples > 0) {
		thread->running[0] = thread->running[(thread->samples - 1) % TB_KEPT_SAMPLES];
		thread->samples = 1;
	}
	thread->has_new_samples = false;
}

double tb_book_thread(struct tb_account *account, const struct tb_thread_times *times,
		      const struct tb_window *window)
{
	struct share share = { account, tb_process_state(account, times->pid),
			       tb_thread_state(account, times->thread) };
	struct tb_thread_state *thread = share.thread;
	note_life(&share, times, window->end_ns);
	if (times->cpu_ns <= 0)
		return 0;
	account->faults += times->faults;
	account->io_calls += times->io_calls;
	thread->system_owed_ns += times->system_ns;
	double system_ns = fmin(fmax(thread->system_owed_ns, 0), times->cpu_ns);
	double rest = 1 - times->yielding_share;
	thread->system_owed_ns -= system_ns;
	share.is_contended = tb_was_lately(share.process->lock.at_ns, window->end_ns);
	share.has_other_calls = (times->faults + times->io_calls) * USUAL_EVENT_NS < system_ns;

	if (times->is_new_process && tb_is_starting(times->faults, times->cpu_ns)) {
		tb_book(&account->ledger,
			(struct tb_booking){ TB_FOR_STARTUP, .amount = times->cpu_ns });
		return system_ns;
	}
	struct tb_sample yielding = { .activity = TB_SPINNING,
				      .stack = thread->work_stack,
				      .is_worker = thread->running[0].is_worker };
	book_as_seen(&share, &yielding, TB_FOR_WORK, times->yielding_share * times->cpu_ns);
	book_by_samples(&share, TB_FOR_WORK, rest * (times->cpu_ns - system_ns));
	if (system_ns > 0)
		book_system_time(&share, times, rest * system_ns, window->end_ns);
	keep_last_sample(thread);
	return system_ns;
}
