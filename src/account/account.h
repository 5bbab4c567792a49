/*
 * The account shares the budget's CPU time among causes. It is a pure function of what it is
 * given: windows have the kernel's exact times, and the polls within a window say how to share
 * those out. docs/watch.md has the rules.
 */
#pragma once

#include "account/sample.h"
#include "account/timeline.h"

enum { TB_MOST_HUNG = 4 };

/* What was seen at one stack. */
struct tb_stack_times {
	enum tb_activity activity; /* of its sleepers */
	double cpu_ns;
	double asleep_ns, wall_ns; /* summed over the threads; and while any slept there */
	unsigned most_asleep;
	unsigned asleep; /* at the poll of `seen_at_ns` */
	int64_t seen_at_ns, listed_at_ns;
};

enum tb_hang_kind { TB_NO_HANG, TB_ALL_WAIT, TB_DEADLOCK, TB_LOST_THREADS, TB_LOST_TEAM };

/* The longest that was seen. */
struct tb_hang {
	enum tb_hang_kind kind;
	long pid;
	double ns;
	uint32_t stacks[TB_MOST_HUNG]; /* the unused ones are 0 */
};

/* Set the first two members and leave the others zero. The readers then only read it. */
struct tb_account {
	double cpus;
	int64_t start_ns;

	struct tb_ledger ledger;
	struct tb_timeline timeline;
	TB_VECTOR(struct tb_stack_times) profile; /* by the stack's number */
	struct tb_hang hang;
	bool has_profiler;
	bool is_full;	  /* the last window left hardly any CPU time unused */
	unsigned width;	  /* the most threads of one family that worked together */
	double unused_ns; /* not yet given to a cause; below 0 if CPU time was reported late */
	double used_ns, parallel_ns, faults, io_calls;
	struct tb_account_state *state;
};

void tb_account_add_poll(struct tb_account *account, const struct tb_poll *poll);
/* One that a profiler took of a running thread, at any time in this window. */
void tb_account_add_running(struct tb_account *account, const struct tb_sample *sample,
			    int64_t now_ns);
void tb_account_close_window(struct tb_account *account, const struct tb_window *window);
/* The CPU time that the process's threads have spent on idle spinning, or 0 once it has ended. */
double tb_account_spinning_ns(const struct tb_account *account, long pid);
void tb_account_free(struct tb_account *account);
