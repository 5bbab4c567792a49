/*
 * A watch sums up the samples of a process tree, by process and by thread name. Its memory does not
 * grow with the time that it runs for.
 */
#pragma once

#include <stdio.h>

#include "os/clock.h"
#include "probe/machine.h"
#include "probe/runtimes/runtimes.h"
#include "report/watch.h"
#include "stack/arenas.h"
#include "util/index.h"
#include "watch/account.h"
#include "watch/pace.h"

enum { TB_MOST_GROUPS = 512, TB_MOST_PROCESSES = 256 };
/* A thread counts as busy each time that it has used this much CPU: three of the kernel's ticks. */
enum { TB_BUSY_NS = 30000000 };
/* A thread that used less than this between two samples has hardly run. */
enum { TB_WORTH_SAMPLING_NS = 2000000 };
/* Pools are told apart by a hash with this many values. */
enum { TB_KINS = 1024 };

/* The threads of one name in one process. */
struct tb_thread_group {
	long pid;
	char *process, *name;
	unsigned alive, peak, seen;
	double cpu_ns, busiest_ns, waiting_ns, migrations;
};

struct tb_process_summary {
	long pid;
	char name[32];
	bool readable, alive;
	struct tb_dict runtimes; /* their names, by the paths of their libraries */
	bool has_openmp;
	bool was_seen_running;	   /* by a thread's stack */
	bool waits_passively;	   /* its OpenMP threads sleep at once */
	bool has_yielding_runtime; /* one whose idle threads call sched_yield() in a loop */
	struct tb_dict variables;
	unsigned peak_threads, peak_running;
	double peak_rss_bytes, main_cpu_ns, other_cpu_ns;
	double main_waiting_ns;				  /* runnable, but without a CPU */
	double openmp_workers, openmp_teams, spinning_ns; /* NAN where they cannot be told */
	int64_t first_ns, last_ns, next_look_ns;
	double stuck_ns;
	struct tb_arenas arenas,
		last_arenas; /* the first is the most that two looks in a row saw */
	char *pinned_cpus, *strayed_cpus;
	/* Only while it lives. */
	struct tb_insides insides;
	struct tb_team team;
};

/* What tells whether a thread spins. The first four are totals, as they were last read. */
struct tb_spin_evidence {
	double judged_cpu_ns;
	double main_waiting_ns; /* of the process's main thread */
	double system_ticks;
	double kernel_events;			/* reads, writes, page faults and sleeps */
	double recent_cpu_ns, recent_kernel_ns; /* sums in which older time fades */
	double share; /* of its CPU time that it spins for, by the latest judgement */
};

/* What the watch keeps about a thread for as long as the thread lives. */
struct tb_thread_notes {
	size_t group;
	char name[32];
	bool is_untraced;  /* the trace does not have its name yet */
	double migrations; /* its total at the last look */
	double looked_at_cpu_ns;
	bool in_openmp;	  /* it has been seen asleep in an OpenMP runtime */
	uint64_t barrier; /* the address that its libgomp team sleeps on, or 0 */
	double cpu_ns;	  /* since the watch began */
	struct tb_thread_account account;
	struct tb_account *owner; /* of that */
	struct tb_spin_evidence spin;
};

/* Runnable threads that are all bound to the same few CPUs. */
struct tb_shared_mask {
	unsigned threads, cpus;
	int first_cpu;
};

struct tb_watch_options {
	long pid;    /* 0 watches this process's descendants */
	FILE *trace; /* may be NULL; the caller closes it */
	double interval_ms;
	bool interval_is_exact; /* if not, it grows when sampling would cost too much */
	bool deep;		/* glances may take more CPU time */
	double cpus;		/* to account for, if that is less than the budget; else 0 */
	bool is_summary;	/* its facts leave out what happened over time */
};

struct tb_watch {
	const struct tb_machine *machine;
	struct tb_tree tree;
	struct tb_watch_options options;
	int64_t start_ns, last_ns, next_sample_ns, next_glance_ns;
	uint64_t random;
	double own_cpu_ns; /* tbench's CPU time at the start */
	double charged_ns; /* tbench's CPU time that the allowances account for */
	/* Each has its own, so that a costly look does not delay the samples. */
	struct tb_allowance samples, looks, glances;
	struct tb_throttling throttling;
	struct tb_index group_keys;
	TB_VECTOR(struct tb_thread_group) groups;
	TB_VECTOR(struct tb_process_summary *) processes;
	unsigned threads, runnable, peak_threads, peak_runnable;
	uint64_t threads_started;
	uint64_t crowded_samples; /* with more runnable threads than the budget */
	uint64_t pinned_samples;  /* with more runnable threads in one mask than it has CPUs */
	double runnable_sum, thread_cpu_ns, efficiency_cpu_ns, peak_rss_bytes;
	struct tb_shared_mask pinned; /* the overfull mask that had the most threads */
	struct tb_account account;
};

/* Call it before the command starts. The watch must then stay where it is. */
void tb_watch_start(struct tb_watch *watch, const struct tb_machine *machine,
		    const struct tb_watch_options *options);
/* Does what is due, and returns when to call it again, by tb_now_ns(). */
int64_t tb_watch_step(struct tb_watch *watch);
/* Takes one sample. The caller takes the last one, when the program has ended. */
void tb_watch_sample(struct tb_watch *watch);
/* The report's "watch", without the pid and the exit status. The report frees it. */
struct tb_watch_facts tb_watch_facts_of(const struct tb_watch *watch);
void tb_watch_end(struct tb_watch *watch);

static inline double tb_watch_own_cpu_ns(const struct tb_watch *watch)
{
	return (double)tb_process_cpu_ns() - watch->own_cpu_ns;
}

static inline struct tb_thread_account *tb_account_of(const struct tb_live_thread *thread)
{
	return &((struct tb_thread_notes *)thread->notes)->account;
}

/* In claims.c: a number that threads of one parent share if their names differ only in digits. */
unsigned tb_kin_of(long parent, const char *name, bool is_process);
/* In account_facts.c. */
void tb_add_account_facts(struct tb_watch_facts *facts, const struct tb_watch *watch);
/* In look.c: the slower look at one process, which is taken less and less often. */
void tb_watch_look(struct tb_watch *watch, const struct tb_live_process *process);
/* In spinning.c: judges its threads' `spin.share`, after each sample. */
void tb_watch_judge_yielding(const struct tb_live_process *process);
/* In trace.c: Chrome's trace events, for Perfetto. */
void tb_trace_begin(FILE *trace);
void tb_trace_sample(const struct tb_watch *watch, int64_t now_ns);
void tb_trace_end(FILE *trace);
