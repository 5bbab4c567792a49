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

#define TB_STRUCTS_OF "bench/support/trial.def"
#include "util/record_rows.h"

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
	struct tb_sensor *sensor;		/* not for the benchmark to use */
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
/* How long to time work that is steady from its first microseconds. */
int64_t tb_trial_brief_ns(const struct tb_trial *trial);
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
