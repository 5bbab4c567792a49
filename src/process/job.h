/*
 * A job runs one or more copies of the user's command at the same time, and waits for all that they
 * start. It keeps what they print, and measures the whole tree of processes that they start. If the
 * job is the load for servers, it measures their tree instead.
 */
#pragma once

#include "process/feed.h"
#include "process/servers.h"
#include "process/tree.h"
#include "util/dict.h"

/* Samples a job in place of the job's own sampling. */
struct tb_job_observer {
	/* Returns the tree that it samples. With `was_running`, servers are up already. */
	struct tb_tree *(*on_start)(void *context, bool was_running);
	int64_t (*on_time)(void *context); /* returns when to call it again */
	void (*on_end)(void *context);
	void *context;
};

struct tb_job {
	struct tb_copies copies;
	struct tb_listening listening;
	struct tb_feed feed;
	double timeout_seconds;
	void (*find_runtimes)(long pid, const char *maps, struct tb_dict *into); /* may be NULL */
	struct tb_servers *servers;						 /* may be NULL */
	const struct tb_job_observer *observer;					 /* may be NULL */

	/* The results, for the whole tree. Each is NAN if it could not be seen. */
	double wall_ns, cpu_ns, context_switches, page_faults;
	double peak_threads, peak_rss_bytes, wait_share;
	struct tb_dict runtimes;
	struct tb_strings code_files;
	double written_bytes, file_bytes; /* anywhere, and to files on a disk */
	bool timed_out;
};

/* False if a copy fails, leaves work running, or time runs out. Either way, all that they started
 * has been ended. */
bool tb_job_run(struct tb_job *job, struct tb_error *err);
void tb_job_free(struct tb_job *job);
