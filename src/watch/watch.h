/*
 * A watch sums up the samples of a process tree, by process and by thread name. Its memory does not
 * grow with the time that it runs for.
 */
#pragma once

#include <stdio.h>

#include "probe/machine.h"
#include "report/watch.h"
#include "util/index.h"
#include "watch/inspect.h"

enum { TB_MOST_GROUPS = 512, TB_MOST_PROCESSES = 256, TB_TIMELINE_STEPS = 120 };
/* A thread counts as busy each time that it has used this much CPU: three of the kernel's ticks. */
enum { TB_BUSY_NS = 30000000 };

/* The threads of one name in one process. */
struct tb_thread_group {
	long pid;
	char *process, *name;
	unsigned alive, peak, seen;
	double cpu_ns, waiting_ns, migrations;
};

struct tb_process_summary {
	long pid;
	char name[32];
	bool readable, alive;
	struct tb_mapped_runtimes runtimes;
	bool has_openmp;
	bool has_yielding_runtime; /* one whose idle threads call sched_yield() in a loop */
	struct tb_dict variables;
	unsigned peak_threads, peak_running;
	double peak_rss_bytes, main_cpu_ns, other_cpu_ns;
	double main_waiting_ns;				  /* runnable, but without a CPU */
	double openmp_workers, openmp_teams, spinning_ns; /* NAN where they cannot be told */
	int64_t first_ns, last_ns, next_look_ns;
};

/* What tells whether a thread spins. The first four are totals, as they were last read. */
struct tb_spin_evidence {
	double judged_cpu_ns;
	double main_waiting_ns; /* of the process's main thread */
	double system_ticks;
	double kernel_events;			/* reads, writes, page faults and sleeps */
	double recent_cpu_ns, recent_kernel_ns; /* sums in which older time fades */
};

/* What the watch keeps about a thread for as long as the thread lives. */
struct tb_thread_notes {
	size_t group;
	char name[32];
	bool is_untraced;  /* the trace does not have its name yet */
	double migrations; /* its total at the last look */
	double looked_at_cpu_ns, found_busy_at_cpu_ns;
	bool in_openmp;			 /* it has been seen asleep in an OpenMP runtime */
	uint64_t barrier;		 /* the address that its libgomp team sleeps on, or 0 */
	struct tb_perf_sampler *sampler; /* owned; may be NULL */
	struct tb_spin_evidence spin;
};

/* Runnable threads that are all bound to the same few CPUs. */
struct tb_shared_mask {
	unsigned threads, cpus;
	int first_cpu;
};

struct tb_timeline_step {
	double sum; /* of the runnable threads, over its samples */
	double samples;
};

struct tb_watch {
	const struct tb_machine *machine;
	struct tb_tree tree;
	FILE *trace;
	int64_t start_ns, last_ns;
	double own_cpu_ns; /* tbench's CPU time at the start */
	double charged_ns; /* tbench's CPU time that the debts account for */
	/*
	 * How far tbench's CPU time is ahead of its allowance. Looks have their own debt, so that a
	 * costly look does not delay the samples.
	 */
	double sample_debt_ns, look_debt_ns;
	struct tb_throttling throttling;
	struct tb_index group_keys;
	TB_VECTOR(struct tb_thread_group) groups;
	TB_VECTOR(struct tb_process_summary *) processes;
	unsigned threads, runnable, peak_threads, peak_runnable;
	uint64_t threads_started;
	uint64_t crowded_samples; /* with more runnable threads than the budget */
	uint64_t pinned_samples;  /* with more runnable threads in one mask than it has CPUs */
	double runnable_sum, cpu_ns, thread_cpu_ns, efficiency_cpu_ns, peak_rss_bytes;
	struct tb_shared_mask pinned; /* the overfull mask that had the most threads */
	struct tb_timeline_step timeline[TB_TIMELINE_STEPS];
	int64_t step_ns;
};

/* `pid` 0 watches this process's descendants. `trace` may be NULL, and the caller closes it. */
void tb_watch_start(struct tb_watch *watch, const struct tb_machine *machine, long pid,
		    FILE *trace);
/* Takes one sample. Returns the pause, in nanoseconds, that keeps watching cheap. */
int64_t tb_watch_sample(struct tb_watch *watch);
/* The report's "watch", without the pid and the exit status. The report frees it. */
struct tb_watch_facts tb_watch_facts_of(const struct tb_watch *watch);
void tb_watch_end(struct tb_watch *watch);

/* In look.c: the slower look at one process, which is taken less and less often. */
void tb_watch_look(struct tb_watch *watch, const struct tb_live_process *process);
/* In spinning.c: adds to the process's `spinning_ns`, after each sample. */
void tb_watch_count_spinning(const struct tb_live_process *process);
/* In trace.c: Chrome's trace events, for Perfetto. */
void tb_trace_begin(FILE *trace);
void tb_trace_sample(const struct tb_watch *watch, int64_t now_ns);
void tb_trace_end(FILE *trace);
