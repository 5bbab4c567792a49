/* The evaluator that runs the user's real program. It keeps every trial. */
#pragma once

#include "run/planner.h"
#include "run/runner.h"
#include "tune/evaluator.h"

/* All the trials of one setting in one stage. */
struct tb_setting_trials {
	struct tb_setting setting;
	enum tb_stage stage;
	struct tb_case item;
	struct tb_tally tally;
	size_t todays_first_round; /* of a finalist; today's settings also ran beside earlier ones
				    */
	const char *other_work;	   /* as tb_other_work() has it */
};

struct tb_trials {
	struct tb_grid *grid;
	const struct tb_knobs *knobs;
	struct tb_runner *runner;
	TB_VECTOR(struct tb_setting_trials *) all;
	double seconds; /* of the whole search */
	double margin;
	double reserved_seconds;	     /* at its end */
	double todays_seconds, best_seconds; /* of a run, for each copy; 0 until known */
	size_t runs;
	const char *activity; /* for the progress line */
	char *leader;	      /* likewise, or NULL */
};

/* Starts the clock, and takes over the runner's progress line. */
void tb_trials_start(struct tb_trials *trials);
struct tb_evaluator tb_trials_evaluator(struct tb_trials *trials);

/* Adds it if it is new. */
struct tb_setting_trials *tb_trials_of(struct tb_trials *trials, const struct tb_setting *setting,
				       enum tb_stage stage);

void tb_trials_free(struct tb_trials *trials);
