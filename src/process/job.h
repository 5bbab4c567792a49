/* Copies of the user's command, started together and followed to their end. */
#pragma once

#include "process/tree.h"

enum tb_channel { TB_STDOUT, TB_STDERR, TB_EXTRA, TB_CHANNELS };

struct tb_copy {
	struct tb_strings argv, env; /* the caller's */
	long pid;
	int pipes[TB_CHANNELS];
	struct tb_text printed[TB_CHANNELS];
};

struct tb_job {
	TB_VECTOR(struct tb_copy) copies;
	double timeout_seconds;
	size_t keep[TB_CHANNELS]; /* how much of each to keep; TB_EXTRA is descriptor 3 */
	bool echo;		  /* also pass their output on to our stderr */
	bool find_runtimes;

	/* Of the whole tree. What sampling did not see is NAN. */
	double wall_ns, cpu_ns, context_switches, page_faults, peak_threads, peak_rss_bytes,
		wait_share;
	struct tb_mapped_runtimes runtimes;
};

/* False if a copy fails or time runs out. Either way, all that they started has been ended. */
bool tb_job_run(struct tb_job *job, struct tb_error *err);
void tb_job_free(struct tb_job *job);
