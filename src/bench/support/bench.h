/* A benchmark is data: its axes, and the steps that a child process takes for one observation. */
#pragma once

#include <stdint.h>

#include "util/json.h"

enum { TB_MAX_THREADS = 4096 };

/* An axis takes whole numbers if `max` is set, and any of its `words`; or else a path. */
struct tb_axis {
	const char *name;
	const char *help;
	const char *defaults; /* a LIST; if NULL, `list_words` or `neutral` gives it */
	const char *neutral;  /* the value that ids leave out, or NULL */
	uint64_t min, max;
	const char *words; /* with commas between */
	/* Instead of `words`, for those that come from a table. */
	void (*list_words)(struct tb_strings *words, bool defaults_only);
	bool keeps_words; /* "auto" and "max" depend on another axis, so the plan resolves them */
	bool is_path;	  /* [LABEL=]PATH */
	/*
	 * Conditions like "NAME=VALUE,VALUE", with spaces between: the axis exists only in cases
	 * whose earlier axes meet them all. Of two axes with one name, the first that applies is
	 * used.
	 */
	const char *only_when;
};

/* One observation, inside its child process. */
struct tb_trial {
	const cJSON *axes;
	const cJSON *context; /* what the parent knows of the machine and the round */
	double value;	      /* the sample */
	cJSON *counters;      /* numbers: the report keeps the median over the rounds */
	cJSON *details;	      /* texts: it keeps the latest */
	cJSON *outputs; /* what the user's programs printed, for the parent to take figures from */
	const char *absent; /* the axis whose value cannot be had here: a skip, not a failure */
};

typedef bool tb_step_fn(void *state, struct tb_trial *trial, struct tb_error *err);

struct tb_bench {
	const char *name;
	const char *metric, *unit;
	bool higher_is_better;
	unsigned workload_version;  /* raise it when the work changes */
	const struct tb_axis *axes; /* besides the common ones; ends in a row with no name */
	size_t state_size;	    /* the state starts zeroed and aligned to a cache line */
	tb_step_fn *setup;	    /* includes the warm-up */
	tb_step_fn *run;	    /* times the work and sets the value */
	tb_step_fn *verify;
	void (*teardown)(void *state); /* also after a failed step */
};

/* Those that users choose from. Ends in NULL. */
extern const struct tb_bench *const tb_benches[];
extern const struct tb_bench tb_bench_launch, tb_bench_wake, tb_bench_forkjoin, tb_bench_gemm,
	tb_bench_triad, tb_bench_callers, tb_bench_streams, tb_bench_workspace;
/* In every run, and not in that table. */
extern const struct tb_bench tb_bench_reference;

const struct tb_bench *tb_bench_named(const char *name);

/* The value of an axis; 0 or NULL if the case has no such axis. */
uint64_t tb_trial_count(const struct tb_trial *trial, const char *axis);
const char *tb_trial_text(const struct tb_trial *trial, const char *axis);
bool tb_trial_is(const struct tb_trial *trial, const char *axis, const char *value);
unsigned tb_trial_threads(const struct tb_trial *trial);
/* For slow looks that need not be repeated. */
bool tb_trial_is_first_round(const struct tb_trial *trial);
void tb_trial_counter(struct tb_trial *trial, const char *name, double value);
/* Refuses a case that would end in the out-of-memory killer. */
bool tb_trial_fits_memory(const struct tb_trial *trial, double bytes, struct tb_error *err);

/* Turns the error that was just set into a skip. Is false. */
static inline bool tb_trial_skip(struct tb_trial *trial, const char *axis)
{
	trial->absent = axis;
	return false;
}
