/* What the files of the account share, and nothing else sees. */
#pragma once

#include "account/account.h"

enum { TB_KEPT_SAMPLES = 12 };
/* Families and pools are told apart by their numbers modulo this. */
enum { TB_POOLS = 1021 };

struct tb_thread_state {
	long id;
	bool is_alive;	      /* at the end of the last window */
	struct tb_lane *lane; /* may be NULL */
	int64_t ran_at_ns;
	double duty; /* the share of the recent time in which it ran or was ready to */
	double system_owed_ns;

	/* By the polls. */
	const struct tb_sample *now; /* only within one */
	enum tb_activity activity;   /* at the last one */
	unsigned pool;
	int64_t wait_began_ns, polled_at_ns;
	unsigned waits_for_locks;
	bool was_woken;	  /* since it began that kind of wait */
	unsigned company; /* the most of its family that ran together with it */
	unsigned polls_in_company;
	bool has_run_since_company; /* without a pause */

	/* While running: those of this window, or else the last one. */
	struct tb_sample running[TB_KEPT_SAMPLES];
	size_t samples;
	bool has_new_samples;
	uint32_t work_stack;
	struct tb_sample at_kernel;
	int64_t at_kernel_ns;
};

/* A wait that takes kernel time, as the threads of a process were last seen in it. */
struct tb_recent_wait {
	int64_t at_ns;
	uint32_t stack;
};

struct tb_process_state {
	long pid;
	bool is_alive;
	struct tb_recent_wait lock, gil, queue;
	double idle_spinning_ns, alone_in_team_ns;
	unsigned most_running;

	/* At this poll. */
	const struct tb_sample *telling; /* the thread that best says what the process does */
	unsigned running, workers, asleep_in_team, at_barrier;
	bool leader_runs, leader_waits, has_contention;
	int64_t stuck_since_ns; /* since when all its threads wait for ever; 0 if any does not */

	/* In this window: the waiting among its threads, which only all of them can explain. */
	double waiting_for_cpu_ns;
	double spinning_ns, asleep_ns, fork_join_ns; /* in OpenMP */
	double asleep_claim;			     /* see `claims` */
	double leader_waiting_polls;
	struct tb_bookings leaderless;	    /* one for each poll at which nobody could give work */
	struct tb_bookings outside, inside; /* work, by whether it was in a region */
	struct tb_bookings pool_spinning,
		other_spinning; /* of other runtimes, and of the program */
	/* Across windows. */
	double serial_owed_ns, recent_fork_join_ns, recent_waiting_ns;
};

/* Sums in which older time fades. */
struct tb_pool_state {
	int64_t at_ns;
	double seen_ns, member_ns, busy_ns, cpu_ns;
	unsigned members, most_members; /* at the last poll, and at any */
};

struct tb_account_state {
	TB_VECTOR(struct tb_thread_state *) threads;	/* by id */
	TB_VECTOR(struct tb_process_state *) processes; /* by pid */
	struct tb_pool_state pools[TB_POOLS];
	int64_t polled_at_ns, window_began_ns, last_claim_ns;
	/* Fading sums over the polls at which anything ran. */
	double running_ns, overlap_ns, hand_overs;
	long last_runner;

	/* In this window. */
	double polls, polls_in_company;
	double in_regions_ns;	   /* for how long an OpenMP team worked together */
	struct tb_bookings claims; /* on the CPUs that polls saw unused */

	/* Across windows. */
	double user_ns, system_ns; /* by the kernel's totals, less what has been booked */
	double stolen_ns;
};

/* One poll, as it is worked through. */
struct tb_scene {
	struct tb_account *account;
	const struct tb_poll *poll;
	double step_ns; /* the time that it stands for */
	double spare;	/* CPUs that are unused, and that nothing has claimed yet */
	TB_VECTOR(const struct tb_sample *) runners; /* without the idle pools that spin */
};

/* In state.c. These three add what is not there yet. */
struct tb_account_state *tb_account_state(struct tb_account *account);
struct tb_thread_state *tb_thread_state(struct tb_account *account, long id);
struct tb_process_state *tb_process_state(struct tb_account *account, long pid);
/* NULL if there is none. */
struct tb_thread_state *tb_find_thread(const struct tb_account *account, long id);
struct tb_process_state *tb_find_process(const struct tb_account *account, long pid);
struct tb_stack_times *tb_stack_times(struct tb_account *account, uint32_t stack);
/* Forgets those that are not alive. */
void tb_drop_ended(struct tb_account *account);
/* Whether it has lately run. One that sleeps on and on is not what holds a program back. */
bool tb_is_lively(const struct tb_scene *scene, const struct tb_sample *sample);
/* Takes up to booking.amount of the spare CPUs. */
void tb_claim(struct tb_scene *scene, struct tb_booking booking);
/* What a running thread's time is for. */
enum tb_cause tb_cause_of(enum tb_activity activity);

/* In chains.c: the thread that it waits for, or NULL. */
const struct tb_sample *tb_holder_of(const struct tb_scene *scene, const struct tb_sample *sample);
/* The last that following those leads to, which may be itself. NULL if they go round in a circle.
 */
const struct tb_sample *tb_end_of_chain(const struct tb_scene *scene,
					const struct tb_sample *sample);
void tb_find_hang(const struct tb_scene *scene);
/* In claims.c. Returns what the program as a whole waits for, or TB_FOR_SPINNING if nothing. */
struct tb_booking tb_make_claims(struct tb_scene *scene);
/* In stages.c. The claims return what they claimed for, with an amount of 0 if nothing. */
void tb_follow_pools(const struct tb_scene *scene);
void tb_add_to_pool(struct tb_account *account, unsigned pool, double cpu_ns);
bool tb_waits_for_others(const struct tb_scene *scene, const struct tb_sample *sample);
struct tb_booking tb_bottleneck_of(const struct tb_scene *scene);
struct tb_booking tb_turns_of(const struct tb_scene *scene);
/* In on_cpu.c: books a thread's CPU time, or leaves it to its team. Returns the system time. */
double tb_book_thread(struct tb_account *account, const struct tb_thread_times *times,
		      const struct tb_window *window);
/* In team.c. `hold_up` is what kept its threads from a CPU. */
void tb_book_team(struct tb_account *account, struct tb_process_state *team, double window_ns,
		  enum tb_cause hold_up);

/* A process that starts up maps its libraries, and so has a page fault in this much CPU time. */
static inline bool tb_is_starting(double faults, double cpu_ns)
{
	const double ns_per_fault = 100e3;
	return faults * ns_per_fault >= cpu_ns;
}
