/* Shares the CPU time that one thread used in a window among what it was seen doing. */
#include <math.h>

#include "watch/watch.h"

/* A page fault can take this long, if it is for a huge page. */
static const double LONGEST_FAULT_NS = 200e3;

struct share {
	struct tb_account *account;
	struct tb_process_summary *summary;
	struct tb_thread_account *of;
};

static void book(const struct share *share, enum tb_cause cause, uint32_t site, double ns)
{
	tb_book(&share->account->ledger, (struct tb_booking){ cause, site, .amount = ns });
}

/* `cause` is what it is if the sighting shows the program's own work. */
static void book_as_seen(const struct share *share, const struct tb_sighting *seen,
			 enum tb_cause cause, double ns)
{
	struct tb_team *team = &share->summary->team;
	struct tb_booking here = { cause, seen->site, .amount = ns };
	if (seen->doing == TB_AT_TEAM_BARRIER) {
		team->spinning_ns += ns;
	} else if (seen->doing == TB_FORKING) {
		team->fork_join_ns += ns;
	} else if (seen->doing == TB_SPINNING) {
		*TB_PUSH(&team->other_spinning) = here;
	} else if (seen->doing == TB_ON_LOCK) {
		book(share, TB_FOR_LOCK, seen->site, ns);
	} else {
		tb_book(&share->account->ledger, here);
		*TB_PUSH(seen->in_region ? &team->inside : &team->outside) = here;
	}
}

/* Unless it was told to sleep, an OpenMP worker looks the same at work as when it spins. */
static bool may_spin_unseen(const struct share *share, bool is_main)
{
	return share->summary->has_openmp && !share->summary->waits_passively && !is_main &&
	       !share->of->habits.is_no_worker;
}

static void book_user_time(const struct share *share, bool is_main, double ns)
{
	struct tb_thread_account *of = share->of;
	size_t count = TB_MIN(of->sightings, TB_MOST_SIGHTINGS);
	for (size_t i = 0; i < count; i++)
		book_as_seen(share, &of->running[i], TB_FOR_WORK, ns / (double)count);
	if (count > 0) {
		share->summary->was_seen_running = true;
		of->running[0] = of->running[(of->sightings - 1) % TB_MOST_SIGHTINGS];
		of->sightings = 1;
		of->has_new_sightings = false;
	} else if (may_spin_unseen(share, is_main) && !of->sampler) {
		book(share, TB_FOR_UNSEEN_CODE, 0, ns);
	} else {
		book(share, TB_FOR_WORK, of->work_site, ns);
	}
}

/* Locks, yields and OpenMP's wake-ups also take system time, which belongs to them. */
static void book_system_time(const struct share *share, double ns, double faults, int64_t now_ns)
{
	const struct tb_thread_account *of = share->of;
	const struct tb_sighting *last = &of->running[0];
	bool may_be_waiting = share->summary->has_openmp || share->summary->has_yielding_runtime ||
			      tb_was_lately(of->waited_for_lock_ns, now_ns);
	if (faults * LONGEST_FAULT_NS >= ns)
		book_as_seen(share,
			     &(struct tb_sighting){ TB_WORKING, of->work_site,
						    .in_region = last->in_region },
			     TB_FOR_SYSTEM, ns);
	else if (tb_was_lately(of->at_kernel_ns, now_ns))
		book_as_seen(share, &of->at_kernel, TB_FOR_SYSTEM, ns);
	else if (may_be_waiting && share->summary->peak_threads > 1 && !share->account->has_stacks)
		book(share, TB_FOR_UNSEEN_CODE, 0, ns);
	else
		book_as_seen(share, last, TB_FOR_SYSTEM, ns);
}

static void add_to_lane(struct tb_timeline *timeline, long pid, const struct tb_live_thread *thread)
{
	struct tb_thread_account *of = tb_account_of(thread);
	if (!of->lane && thread->new_cpu_ns >= TB_WORTH_SAMPLING_NS)
		of->lane = tb_timeline_new_lane(timeline);
	if (!of->lane)
		return;
	of->lane->pid = pid;
	of->lane->thread = thread->id;
	memcpy(of->lane->name, thread->stat.name, sizeof(of->lane->name));
	of->lane->cpu_ns += thread->new_cpu_ns;
	tb_timeline_add(timeline, &of->lane->strip, thread->new_cpu_ns);
}

double tb_book_thread(struct tb_watch *watch, const struct tb_live_process *process,
		      const struct tb_live_thread *thread, int64_t now_ns)
{
	const struct tb_thread_notes *notes = thread->notes;
	struct tb_thread_account *of = tb_account_of(thread);
	struct share share = { &watch->account, process->notes, of };
	struct tb_team *team = &share.summary->team;
	team->workers += of->habits.is_team_worker;
	team->waiting_for_cpu_ns += thread->new_waiting_ns;
	double cpu_ns = thread->new_cpu_ns;
	if (cpu_ns <= 0)
		return 0;
	if (!thread->is_new || cpu_ns >= TB_WORTH_SAMPLING_NS)
		of->ran_at_ns = now_ns;
	add_to_lane(&watch->account.timeline, process->pid, thread);

	double faults = thread->stat.minor_faults - of->faults;
	of->faults = thread->stat.minor_faults;
	watch->account.faults += faults;
	of->system_owed_ns += tb_ticks_to_ns(thread->stat.system_ticks - of->system_ticks);
	of->system_ticks = thread->stat.system_ticks;
	double system_ns = fmin(fmax(of->system_owed_ns, 0), cpu_ns);
	of->system_owed_ns -= system_ns;

	double yielding = of->sightings == 0 ? notes->spin.share : 0;
	if (yielding > 0)
		book_as_seen(&share, &(struct tb_sighting){ TB_SPINNING }, TB_FOR_WORK,
			     yielding * cpu_ns);
	book_user_time(&share, thread->id == process->pid, (1 - yielding) * (cpu_ns - system_ns));
	if (system_ns > 0)
		book_system_time(&share, (1 - yielding) * system_ns, faults, now_ns);
	return system_ns;
}
