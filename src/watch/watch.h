/*
 * A watch sums up the samples of a process tree, by process and by thread name. Its memory does not
 * grow with the time that it runs for.
 */
#pragma once

#include <stdio.h>

#include "account/account.h"
#include "os/clock.h"
#include "probe/conditions.h"
#include "probe/machine.h"
#include "probe/runtimes/runtimes.h"
#include "report/watch.h"
#include "stack/arenas.h"
#include "util/index.h"
#include "watch/pace.h"
#include "watch/reading.h"

enum { TB_MOST_GROUPS = 512, TB_MOST_PROCESSES = 256 };

/* The threads of one name in one process. */
struct tb_thread_group {
	long pid;
	char *process, *name;
	unsigned alive, peak, seen;
	double cpu_ns, busiest_ns, waiting_ns, migrations;
};

struct tb_process_summary {
	long pid;
	char name[32], parent_name[32];
	bool readable, alive, is_new;
	struct tb_dict runtimes;   /* their names, by the paths of their libraries */
	bool has_yielding_runtime; /* one whose idle threads call sched_yield() in a loop */
	bool has_glibc_malloc;
	struct tb_dict variables;
	struct tb_dict
		limits; /* the setting that leaves a runtime one thread, by its library's name */
	unsigned peak_threads, peak_running;
	double peak_rss_bytes, main_cpu_ns, other_cpu_ns, major_faults;
	double main_waiting_ns; /* runnable, but without a CPU */
	double spinning_ns;
	double openmp_workers, openmp_teams; /* NAN where they cannot be told */
	int64_t first_ns, last_ns, next_inspection_ns;
	struct tb_arenas arenas, last_arenas; /* the first is the most that two in a row saw */
	char *pinned_cpus, *strayed_cpus;
	struct tb_process_reader reader; /* its space and its language last only while it lives */
};

/* What tells whether a thread spins. */
struct tb_spin_evidence {
	double main_waiting_ns; /* the total of the process's main thread, as it was last read */
	double recent_cpu_ns, recent_kernel_ns; /* sums in which older time fades */
};

/* What the watch keeps about a thread for as long as the thread lives. */
struct tb_thread_notes {
	struct tb_watch *watch;
	size_t group;
	char name[32];
	bool is_untraced;		       /* the trace does not have its name yet */
	double cpu_ns;			       /* since the watch began */
	double system_ticks, faults, io_calls; /* its totals at the last window's end */
	int64_t ran_at_ns;
	struct tb_spin_evidence spin;

	/* By the last inspection. */
	double migrations, inspected_cpu_ns;
	bool in_openmp;	  /* it has been seen asleep in an OpenMP runtime */
	uint64_t barrier; /* the address that its libgomp team sleeps on, or 0 */

	/* By the polls. */
	struct tb_thread_reader reader;
	struct tb_sample sample, running; /* the last of all, and the last while it ran */
	struct tb_system_call call;
	int64_t read_at_ns;
	struct tb_perf_sampler *profiler; /* owned; may be NULL */
	bool was_refused_profiler, has_language_frames;
};

/* The kernel's, which include the threads and processes that were never seen. */
struct tb_totals {
	double user_ns, system_ns, children_faults;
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
	bool deep;		/* polls may take more CPU time */
	double cpus;		/* to account for, if that is less than the budget; else 0 */
	bool is_summary;	/* its facts leave out what happened over time */
};

struct tb_watch {
	const struct tb_machine *machine;
	struct tb_tree tree;
	struct tb_watch_options options;
	int64_t start_ns, last_ns, next_sample_ns, polled_at_ns, next_poll_ns;
	uint64_t random;
	double own_cpu_ns; /* tbench's CPU time at the start */
	double charged_ns; /* tbench's CPU time that the allowances account for */
	/* Each has its own, so that a costly inspection does not delay the samples. */
	struct tb_allowance samples, inspections, polls;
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
	unsigned profilers, peak_processes;
	uint64_t processes_started;
	struct tb_totals totals;
	struct tb_conditions at_start, lately;
	double used_lately_ns; /* the account's `used_ns` as it was then */
	int64_t next_memory_ns;
	struct tb_readers readers;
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

/* In poll.c: sees what each active thread is doing. Returns whether any was active. */
bool tb_watch_poll(struct tb_watch *watch, int64_t now_ns);
/* In window.c. */
struct tb_totals tb_totals_now(const struct tb_tree *tree);
void tb_close_window(struct tb_watch *watch, int64_t now_ns);
/* In memory.c. */
void tb_follow_memory(struct tb_watch *watch, int64_t now_ns);
/* In account_facts.c and profile_facts.c. */
void tb_add_account_facts(struct tb_watch_facts *facts, const struct tb_watch *watch);
void tb_add_profile_facts(struct tb_watch_facts *facts, const struct tb_watch *watch);
/* In inspect.c: the slower reading of one process, which is done less and less often. */
void tb_watch_inspect(struct tb_watch *watch, const struct tb_live_process *process);
/* In spinning.c: the share of that window's CPU time that went to sched_yield() while idle. */
double tb_yielding_share(const struct tb_process_summary *summary,
			 const struct tb_live_thread *thread, const struct tb_thread_times *times);
/* In trace.c: Chrome's trace events, for Perfetto. */
void tb_trace_begin(FILE *trace);
void tb_trace_sample(const struct tb_watch *watch, int64_t now_ns);
void tb_trace_end(FILE *trace);
