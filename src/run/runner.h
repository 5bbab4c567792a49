/*
 * Measures a plan in interleaved rounds, with a fresh child process for every observation. Only a
 * round's cases for one GPU share a process.
 */
#pragma once

#include "probe/conditions.h"
#include "probe/machine.h"
#include "run/progress.h"
#include "run/tally.h"

struct tb_runner_options {
	double timeout_seconds;
	bool quiet;
	const struct tb_filter *filter;
};

struct tb_runner {
	const struct tb_machine *machine;
	struct tb_runner_options options;
	TB_VECTOR(struct tb_tally) tallies;
	struct tb_progress progress;
	struct tb_conditions at_start;
	uint64_t random;
	double said_seconds; /* how long it has said that it will take; 0 if it has not */
	size_t rounds_done, rounds_wanted;
	struct tb_tally *current;
	struct tb_child *shared_child; /* or NULL */
	int64_t current_start_ns;
	double deadline_ns; /* at which a child is ended, whatever it does */
	bool has_said_doubt;
	/* Shows the progress, at the start of an observation and about once a second. */
	void (*tick)(void *context);
	void *tick_context;
};

void tb_runner_init(struct tb_runner *runner, const struct tb_plan *plan,
		    const struct tb_machine *machine, const struct tb_runner_options *options);
/*
 * Goes on until `rounds` are done in all, and brings the report's rows and its "run" up to what
 * has been measured. False when a signal cut it short.
 */
bool tb_runner_measure(struct tb_runner *runner, size_t rounds, struct tb_report *report);
/* Since it was set up. */
double tb_runner_seconds(const struct tb_runner *runner);
void tb_runner_free(struct tb_runner *runner);
