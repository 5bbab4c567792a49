/*
 * A trial is one observation of one case, as its benchmark sees it inside the child process. It
 * holds what the parent asked for, and collects the sample, the counters and the details.
 */
#pragma once

#include "report/counters.h"
#include "report/details.h"
#include "util/record.h"

/* How much of a program's output is needed, to take its figures from. */
enum tb_capture { TB_CAPTURE_NOTHING, TB_CAPTURE_TEXT, TB_CAPTURE_GBENCH };
enum { TB_TEXT_KEPT = 1 << 20 };

/* With a server, the program is its load. */
struct tb_server_request {
	struct tb_record record;
	char *line;  /* NULL if there is no server */
	char *ready; /* a pattern, or NULL */
	double ready_seconds, stop_seconds;
	bool needs_port;
	struct tb_strings load_env;
	char *load_cpus;
};

struct tb_program_request {
	struct tb_record record;
	struct tb_strings argv; /* with its placeholders */
	char *prepare;		/* a shell line, or NULL */
	double copies, warmup, timeout_seconds;
	double cut_off_seconds;	   /* above 0, a shorter limit for the program alone */
	struct tb_strings metrics; /* as the user wrote them */
	struct tb_server_request server;
	bool echo, deep;
	double watched_cpus; /* above 0 for a diagnosis: the CPUs that it accounts for */
	enum tb_capture capture;
};

/* The numbers are those under which the process sees the GPUs. */
struct tb_gpu_request {
	struct tb_record record;
	double index, peer_index; /* the second is NAN if the case has no other GPU */
	char *nearby_cpus;	  /* or NULL */
	bool has_cudnn;		  /* another process has loaded it, and survived */
};

struct tb_request {
	struct tb_record record;
	char *benchmark;
	struct tb_dict axes;
	double round; /* from 0 */
	/* The budget's two counts, the last caches of the case's CPUs together, and the memory. */
	double threads, max_threads, last_cache_bytes, memory_bytes;
	struct tb_numbers cpu_order; /* for benchmarks that bind each thread */
	char *bound_cpus;	     /* NULL where the operating system places the threads */
	struct tb_program_request program;
	struct tb_gpu_request gpu;
};

/* What one copy of a program printed. */
struct tb_printed {
	char *out, *err;
};

struct tb_outputs {
	struct tb_printed *items;
	size_t count;
};

struct tb_trial {
	const struct tb_request *request;
	const struct tb_job_observer *observer; /* of a program that is being diagnosed; or NULL */
	double value;				/* the sample */
	struct tb_counters counters;
	struct tb_details details;
	struct tb_outputs outputs;
	double written_bytes, file_bytes; /* by a program: anywhere, and to files on a disk */
	struct tb_strings code_files;	  /* that it had mapped; the reply takes them over */
	/* Optional: a figure for each two of the case's CPUs, ordered as a row's pair_medians. */
	struct tb_numbers pair_values;
	const char *absent;    /* the axis whose value cannot be had here: a skip, not a failure */
	bool absence_may_pass; /* others hold what is absent, so it is a skip in any round */
	bool was_cut_off;
	char *doubt; /* a warning for the user, or NULL; the reply takes it over */
};

/* The value of an axis; 0 or NULL if the case has no such axis. */
uint64_t tb_trial_count(const struct tb_trial *trial, const char *axis);
const char *tb_trial_text(const struct tb_trial *trial, const char *axis);
bool tb_trial_is(const struct tb_trial *trial, const char *axis, const char *value);
unsigned tb_trial_threads(const struct tb_trial *trial);
/* For slow looks that need not be repeated. */
bool tb_trial_is_first_round(const struct tb_trial *trial);

void tb_trial_counter(struct tb_trial *trial, enum tb_counter counter, double value);
/* Copies `text`, which may be NULL. */
void tb_trial_detail(struct tb_trial *trial, enum tb_detail detail, const char *text);
/* Refuses a case that would end in the out-of-memory killer. */
bool tb_trial_fits_memory(const struct tb_trial *trial, double bytes, struct tb_error *err);

/* Turns the error that was just set into a skip. Returns false. */
static inline bool tb_trial_skip(struct tb_trial *trial, const char *axis)
{
	trial->absent = axis;
	return false;
}
