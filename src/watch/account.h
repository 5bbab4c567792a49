/*
 * The account shares the budget's CPU time among causes, one window at a time. A window ends with
 * each sample, which gives exact times. The glances within it say how to share those out.
 * docs/watch.md has the rules.
 */
#pragma once

#include "probe/conditions.h"
#include "watch/sighting.h"
#include "watch/timeline.h"

enum { TB_MOST_SIGHTINGS = 12 };

/* What the account keeps about a thread. */
struct tb_thread_account {
	struct tb_habits habits;
	struct tb_perf_sampler *sampler; /* owned; may be NULL */
	bool was_refused_sampler;
	struct tb_lane *lane; /* may be NULL */
	int64_t ran_at_ns;

	/* At the last glance. */
	bool is_runnable, was_read;
	struct tb_sighting asleep;
	struct tb_system_call call;
	unsigned kin;	  /* a number that the threads of one pool share */
	unsigned company; /* the most of its kin that were runnable together with it */
	unsigned glances_in_company;
	bool has_run_since_company; /* without a pause */

	/* While running: those of this window, or else the last one. */
	struct tb_sighting running[TB_MOST_SIGHTINGS];
	size_t sightings;
	bool has_new_sightings;
	uint32_t work_site;
	struct tb_sighting at_kernel;
	int64_t at_kernel_ns, waited_for_lock_ns; /* when it was last seen so */

	double system_ticks, faults; /* its totals at the last window's end */
	double system_owed_ns;	     /* ticks come in lumps, which may not fit their window */
};

/* The waiting among the threads of one process, which only all of them together can explain. */
struct tb_team {
	/* In this window. */
	double workers, waiting_for_cpu_ns;
	double spinning_ns, asleep_ns, fork_join_ns; /* in OpenMP */
	double asleep_claim;			     /* see tb_account.claims */
	double leaderless_glances;		     /* at which nobody could have given work */
	struct tb_bookings outside, inside;	     /* work, by whether it was in a region */
	struct tb_bookings other_spinning;
	/* Across windows. */
	double serial_owed_ns, recent_fork_join_ns, recent_waiting_ns;
	int64_t stuck_since_ns;
	double major_faults;
	int64_t read_pages_at_ns;
};

struct tb_account {
	double cpus;
	bool has_stacks; /* of running threads: perf events have worked at least once */
	bool is_full;	 /* the last window left hardly any CPU time unused */
	unsigned samplers;
	struct tb_code_store code;
	struct tb_sites sites;
	struct tb_ledger ledger;
	struct tb_timeline timeline;

	/* In this window. */
	double glances, glances_in_company;
	double in_regions_ns;	   /* for how long an OpenMP team worked together */
	struct tb_bookings claims; /* on the CPUs that glances saw unused */

	/* Across windows. */
	double unused_ns; /* not yet given to a cause; below 0 if CPU time was reported late */
	int64_t last_claim_ns;
	double user_ns, system_ns; /* by the kernel's totals, less what has been booked */
	double total_user_ns, total_system_ns;
	double used_ns, stolen_ns, parallel_ns, faults;
	unsigned width; /* the most threads of one pool that worked together */
	struct tb_conditions at_start, lately;
	double used_lately_ns; /* `used_ns` as it was then */
};

struct tb_watch;

/* In glance.c: sees what each active thread is doing. Returns whether any was active. */
bool tb_glance(struct tb_watch *watch, int64_t now_ns);
/* In claims.c: notes who, by that glance, is to blame for the CPUs that were unused. */
void tb_make_claims(struct tb_watch *watch, int64_t now_ns);
/* In account.c. */
void tb_account_start(struct tb_watch *watch);
void tb_account_close_window(struct tb_watch *watch, int64_t now_ns);
void tb_account_forget_thread(struct tb_account *account, struct tb_thread_account *thread);
void tb_account_free(struct tb_account *account);
/* In on_cpu.c: books a thread's CPU time, or leaves it to its team. Returns the system time. */
double tb_book_thread(struct tb_watch *watch, const struct tb_live_process *process,
		      const struct tb_live_thread *thread, int64_t now_ns);
/* In team.c. `hold_up` is what kept its threads from a CPU. */
void tb_book_team(struct tb_watch *watch, const struct tb_live_process *process, double window_ns,
		  enum tb_cause hold_up);
void tb_team_free(struct tb_team *team);

/* What happened longer ago than this says nothing of the present. */
static inline bool tb_was_lately(int64_t then_ns, int64_t now_ns)
{
	return then_ns && now_ns - then_ns < INT64_C(1000000000);
}
