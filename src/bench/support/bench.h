/*
 * A benchmark is data: its axes, its traits, and the steps that a child process takes for one
 * observation. benchmarks.def lists them, and no other code knows one by name.
 */
#pragma once

#include "bench/support/axis.h"
#include "bench/support/trial.h"

typedef bool tb_step_fn(void *state, struct tb_trial *trial, struct tb_error *err);

enum tb_bench_role {
	TB_IN_SUITE,	 /* users choose it by its name, and a default run measures it */
	TB_RUNS_PROGRAM, /* it measures the user's command, and takes any axis */
	TB_TRACKS_DRIFT, /* every run measures it, for the report's references */
};

enum { TB_MOST_QUICK_CASES = 2 };

struct tb_bench {
	const char *name;
	const char *title; /* optional: a case in words, with {AXIS} for a value */
	enum tb_bench_role role;
	const char *metric, *unit;
	bool higher_is_better;
	unsigned workload_version;  /* raise it when the work changes */
	const struct tb_axis *axes; /* besides the common ones; ends in a row with no name */
	const char *only_when;	    /* optional: what its cases must meet, as for an axis */
	struct tb_traits traits;    /* of all its cases; the axes may change them */
	/* Optional: sets the traits that follow from several axes, after each has set its own. */
	void (*describe)(const struct tb_dict *axes, struct tb_traits *traits);

	/* Optional choices of cases, like "NAME=LIST NAME=LIST". Other axes keep their defaults. */
	const char *quick_cases[TB_MOST_QUICK_CASES]; /* among the default ones, for --quick */
	bool needs_every_count; /* of threads, also with --quick: its best lies at no landmark */
	const char
		*extra_cases; /* measured too, unless the user sets an axis besides the threads */
	const char
		*core_kind_case; /* measured on one core of each kind, if the user sets no axis */
	/* Optional: roughly how long an observation takes, beyond starting its process. */
	double (*expected_seconds)(const struct tb_request *request);

	bool caller_only_waits; /* in run(), for threads that keep the time themselves */
	size_t state_size;	/* the state starts zeroed and aligned to a cache line */
	tb_step_fn *setup;	/* includes the warm-up */
	tb_step_fn *run;	/* times the work and sets the value */
	tb_step_fn *verify;
	void (*teardown)(void *state); /* optional; also called after a failed step */
};

/* Ends in NULL. */
extern const struct tb_bench *const tb_benches[];

/* NULL if there is none. */
const struct tb_bench *tb_bench_named(const char *name);
/* The first that has the role. */
const struct tb_bench *tb_bench_with_role(enum tb_bench_role role);
/* Adds the names of those that users choose from. */
void tb_suite_names(struct tb_strings *names);
/* Of the case with these axes. Only the benchmark's own count, whatever the user's are called. */
struct tb_traits tb_traits_of(const struct tb_bench *bench, const struct tb_dict *axes);
/* A new string: the case in words, but for its threads and streams. NULL if there is no title. */
char *tb_title_of(const struct tb_bench *bench, const struct tb_dict *axes);
/* Whether they meet conditions like an axis' `only_when`. NULL is no condition. */
bool tb_axes_meet(const struct tb_dict *axes, const char *conditions);
/* A row leaves out the axes that are at their neutral values. The caller frees the dict. */
struct tb_dict tb_with_neutral_values(const struct tb_bench *bench, const struct tb_dict *axes);
