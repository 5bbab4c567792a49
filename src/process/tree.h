/*
 * Samples a live process and all of its descendants, thread by thread. Any of them may vanish
 * between two reads, and is then dropped from the tree.
 */
#pragma once

#include "process/proc_stat.h"

struct tb_live_thread {
	long id;
	struct tb_proc_stat stat;
	double cpu_ns;	   /* in total */
	double waiting_ns; /* for a CPU, in total; NAN if the kernel does not count it */
	double runs;	   /* how often it has got a CPU, in total */
	double new_cpu_ns, new_waiting_ns, new_runs; /* since the sample before */
	bool is_new;
	void *notes; /* the caller's */
};

struct tb_live_process {
	long pid;
	struct tb_proc_stat stat;
	double rss_bytes;
	double new_cpu_ns; /* since the sample before, including threads that have ended */
	TB_VECTOR(struct tb_live_thread) threads; /* by id */
	void *notes;				  /* the caller's */
};

struct tb_tree {
	long root;
	bool without_root; /* the root is this process, and only its descendants are sampled */
	bool was_running;  /* what the tree used before the first sample does not count */
	TB_VECTOR(long) ignored; /* processes that are left out, with their descendants */
	/* If set, called for each that has gone, to free its notes. */
	void (*thread_gone)(struct tb_live_thread *thread);
	void (*process_gone)(struct tb_live_process *process);

	TB_VECTOR(struct tb_live_process) processes;
	TB_VECTOR(long) outsiders; /* the processes known not to be in the tree, ascending */
	double last_pid;	   /* the newest id on the machine when /proc was last listed */
	uint64_t samples;
};

/* Whether this system can be sampled. */
bool tb_tree_is_supported(void);
/* Makes this process the parent of its descendants' orphans, so that they stay in the tree. */
void tb_tree_adopt_orphans(void);
void tb_tree_sample(struct tb_tree *tree);
void tb_tree_free(struct tb_tree *tree);
