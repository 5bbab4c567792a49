/* A process tree's samples, summed up over time, in memory that does not grow with it. */
#pragma once

#include <stdio.h>

#include "probe/machine.h"
#include "util/index.h"
#include "watch/inspect.h"

enum { TB_MOST_GROUPS = 512, TB_MOST_PROCESSES = 256, TB_TIMELINE_STEPS = 120 };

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
	cJSON *variables;
	unsigned peak_threads, peak_running;
	double peak_rss_bytes, main_cpu_ns, other_cpu_ns;
	double openmp_workers, openmp_teams, spinning_ns; /* NAN where they cannot be told */
	int64_t first_ns, last_ns, next_look_ns;
};

struct tb_thread_notes {
	size_t group;
	char name[32];
	double migrations, looked_at_cpu_ns, judged_cpu_ns;
	bool in_openmp;
	uint64_t barrier;
	struct tb_perf_sampler *sampler;
	double perf_samples, perf_samples_in_openmp;
	double system_ticks, minor_faults, io_calls; /* at the last look */
	bool is_untraced;			     /* the trace does not have its name yet */
};

struct tb_shared_mask {
	unsigned threads, cpus;
	int first_cpu;
};

struct tb_watch {
	const struct tb_machine *machine;
	struct tb_tree tree;
	FILE *trace;
	int64_t start_ns, last_ns;
	double own_cpu_ns; /* at the start */
	double charged_ns; /* the part of our own CPU time that is in the debts */
	/* CPU time beyond what is affordable. Apart, so that dear looks do not thin out the
	 * samples. */
	double sample_debt_ns, look_debt_ns;
	struct tb_throttling throttling;
	struct tb_index group_keys;
	TB_VECTOR(struct tb_thread_group) groups;
	TB_VECTOR(struct tb_process_summary *) processes;
	unsigned threads, runnable, peak_threads, peak_runnable;
	uint64_t threads_started, crowded_samples, pinned_samples;
	double runnable_sum, cpu_ns, thread_cpu_ns, efficiency_cpu_ns, peak_rss_bytes;
	struct tb_shared_mask pinned;
	struct {
		double sum, samples;
	} timeline[TB_TIMELINE_STEPS];
	int64_t step_ns;
};

/* `pid` 0 watches this process's descendants. `trace` may be NULL. */
void tb_watch_start(struct tb_watch *watch, const struct tb_machine *machine, long pid,
		    FILE *trace);
/* Returns how long to pause for watching to stay cheap. */
int64_t tb_watch_sample(struct tb_watch *watch);
/* The report's "watch". */
cJSON *tb_watch_json(const struct tb_watch *watch);
void tb_watch_end(struct tb_watch *watch);

/* In look.c: the slower look at one process, which is taken less and less often. */
void tb_watch_look(struct tb_watch *watch, const struct tb_live_process *process);
/* In trace.c: Chrome's trace events, for Perfetto. */
void tb_trace_begin(FILE *trace);
void tb_trace_sample(const struct tb_watch *watch, int64_t now_ns);
void tb_trace_end(FILE *trace);
