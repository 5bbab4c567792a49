/*
 * Says who is to blame for the CPUs that a glance saw unused. Each waiting thread can claim one,
 * in a fixed order, so that sleep is never counted beyond the budget.
 */
#include <ctype.h>
#include <math.h>

#include "watch/watch.h"

/* Threads that start at the same time meet by chance, and a pool's go on meeting. */
enum { LEAST_GLANCES_IN_COMPANY = 3 };

struct scene {
	struct tb_account *account;
	int64_t now_ns;
	double spare;
	unsigned runnable;
	uint32_t running_site, io_site;
	const struct tb_thread_account *straggler, *follower;
	bool has_waiters, has_io, has_unseen;
};

static void claim(struct scene *scene, struct tb_booking booking)
{
	booking.amount = fmin(booking.amount, scene->spare);
	if (booking.amount <= 0)
		return;
	scene->spare -= booking.amount;
	*TB_PUSH(&scene->account->claims) = booking;
}

unsigned tb_kin_of(long parent, const char *name, bool is_process)
{
	enum { MULTIPLIER = 31 };
	unsigned hash = (unsigned)parent * 2 + is_process;
	for (; *name; name++)
		if (!isdigit((unsigned char)*name))
			hash = hash * MULTIPLIER + (unsigned char)*name;
	return hash % TB_KINS;
}

/* A main thread starts a pool, and is no part of it, unless it is one of a pool of processes. */
static void count_kin(const struct tb_watch *watch, unsigned *together)
{
	TB_EACH(process, &watch->tree.processes) {
		TB_EACH(thread, &process->threads) {
			if (!tb_account_of(thread)->is_runnable)
				continue;
			together[tb_account_of(thread)->kin]++;
			if (thread->id == process->pid)
				together[tb_kin_of(process->pid, thread->stat.name, false)]++;
		}
	}
}

static void see_runner(struct scene *scene, struct tb_thread_account *of, unsigned together)
{
	scene->runnable++;
	scene->running_site = of->work_site;
	if (together > 1) {
		of->company = TB_MAX(of->company, together);
		of->has_run_since_company = true;
		of->glances_in_company++;
	}
	if (of->glances_in_company < LEAST_GLANCES_IN_COMPANY)
		return;
	scene->account->width = TB_MAX(scene->account->width, of->company);
	scene->follower = of;
	if (of->has_run_since_company)
		scene->straggler = of;
}

static void see_runners(struct scene *scene, const struct tb_watch *watch)
{
	unsigned together[TB_KINS] = { 0 };
	bool has_company = false;
	count_kin(watch, together);
	TB_EACH(process, &watch->tree.processes) {
		TB_EACH(thread, &process->threads) {
			struct tb_thread_account *of = tb_account_of(thread);
			if (of->is_runnable)
				see_runner(scene, of, together[of->kin]);
			else
				of->has_run_since_company = false;
			has_company |= of->is_runnable && together[of->kin] > 1;
		}
	}
	scene->account->glances++;
	scene->account->glances_in_company += has_company;
}

/* Where the lock does not say who has it, a thread that runs meanwhile most likely does. */
static uint32_t holder_site(const struct tb_live_process *process, long holder)
{
	uint32_t site = 0;
	TB_EACH(thread, &process->threads) {
		const struct tb_thread_account *of = tb_account_of(thread);
		if (thread->id == holder)
			return of->is_runnable || of->asleep.doing == TB_ON_LOCK ? of->work_site
										 : of->asleep.site;
		if (of->is_runnable && of->work_site)
			site = of->work_site;
	}
	return site;
}

static void claim_for_waiter(struct scene *scene, const struct tb_live_process *process,
			     const struct tb_thread_account *of)
{
	const struct tb_sighting *seen = &of->asleep;
	/* While anything runs, a pipe's other end may be the program itself. */
	bool awaits_outside = seen->doing == TB_ON_STREAM && scene->runnable == 0 &&
			      tb_was_lately(of->ran_at_ns, scene->now_ns);
	if (seen->doing == TB_ON_LOCK || seen->doing == TB_ON_GIL) {
		scene->has_waiters = true;
		if (scene->spare > 0)
			claim(scene, (struct tb_booking){
					     seen->doing == TB_ON_GIL ? TB_FOR_GIL : TB_FOR_LOCK,
					     seen->site, holder_site(process, seen->holder), 1 });
	} else if (seen->doing == TB_ON_DISK || awaits_outside) {
		scene->has_io = true;
		scene->io_site = seen->site;
		claim(scene, (struct tb_booking){ TB_FOR_IO, seen->site, .amount = 1 });
	} else if (seen->doing == TB_ON_MEMORY_MAP) {
		claim(scene, (struct tb_booking){ TB_FOR_SYSTEM, seen->site, .amount = 1 });
	} else if (seen->doing == TB_UNSEEN && of->was_read) {
		scene->has_unseen = true;
	}
}

/* The members of a process's OpenMP teams that are asleep, and who could wake them. */
struct roll {
	double asleep, at_barrier;
	bool leader_runs, leader_waits;
};

static struct roll call_roll(const struct tb_live_process *process)
{
	struct roll roll = { 0 };
	TB_EACH(thread, &process->threads) {
		const struct tb_thread_account *of = tb_account_of(thread);
		bool waits = !of->is_runnable && of->asleep.doing == TB_AT_TEAM_BARRIER;
		roll.asleep += waits;
		roll.at_barrier += !of->is_runnable && of->asleep.doing == TB_AT_BARRIER;
		if (!of->habits.is_team_worker) {
			roll.leader_runs |= of->is_runnable;
			roll.leader_waits |= waits;
		}
	}
	return roll;
}

static void claim_for_team(struct scene *scene, const struct tb_live_process *process)
{
	struct tb_team *team = &((struct tb_process_summary *)process->notes)->team;
	struct roll roll = call_roll(process);
	double before = scene->spare;
	if (!roll.leader_runs && !roll.leader_waits) {
		team->leaderless_glances++;
	} else if (scene->runnable > 0 && scene->account->has_stacks) {
		double amount = fmax(0, fmin(roll.asleep, scene->spare));
		team->asleep_claim += amount;
		scene->spare -= amount;
	} else if (scene->runnable > 0) {
		claim(scene, (struct tb_booking){ roll.leader_waits ? TB_FOR_IMBALANCE
								    : TB_FOR_UNSEEN_PHASE,
						  scene->running_site, .amount = roll.asleep });
	}
	if (scene->follower)
		claim(scene, (struct tb_booking){ TB_FOR_IMBALANCE, scene->follower->work_site,
						  .amount = roll.at_barrier });
	scene->has_waiters |= scene->spare < before;
}

static void claim_the_rest(struct scene *scene)
{
	struct tb_booking rest = { TB_FOR_IDLENESS, .amount = INFINITY };
	if (scene->runnable == 0 && scene->has_io) {
		rest = (struct tb_booking){ TB_FOR_IO_STALL, scene->io_site, .amount = INFINITY };
	} else if (scene->has_unseen) {
		rest.cause = TB_FOR_UNSEEN_SLEEP;
	} else if (scene->has_waiters || scene->has_io) {
		rest.cause = TB_FOR_IDLENESS;
	} else if (scene->straggler) {
		double missing = (double)scene->straggler->company - scene->runnable;
		claim(scene, (struct tb_booking){ TB_FOR_IMBALANCE, scene->straggler->work_site,
						  .amount = missing });
	} else if (scene->runnable == 1) {
		rest = (struct tb_booking){ TB_FOR_LONE_THREAD, scene->running_site,
					    .amount = INFINITY };
	}
	claim(scene, rest);
}

void tb_make_claims(struct tb_watch *watch, int64_t now_ns)
{
	struct scene scene = { .account = &watch->account, .now_ns = now_ns };
	see_runners(&scene, watch);
	scene.spare = watch->account.cpus - scene.runnable;
	TB_EACH(process, &watch->tree.processes)
		TB_EACH(thread, &process->threads)
			if (!tb_account_of(thread)->is_runnable)
				claim_for_waiter(&scene, process, tb_account_of(thread));
	TB_EACH(process, &watch->tree.processes)
		claim_for_team(&scene, process);
	claim_the_rest(&scene);
}
