/* Single runs of a program's case, outside the runner's rounds. The tally may be the caller's. */
#pragma once

#include "run/runner.h"

enum tb_outcome {
	TB_MEASURED,
	TB_CUT_OFF,	 /* the tally is as it was */
	TB_CUT_SHORT,	 /* likewise, by a signal or the runner's deadline */
	TB_UNMEASURABLE, /* the tally has failed, or is a skip */
};

/*
 * A timed run, which is added to the tally with the signs of its work. `cut_off_seconds` may be
 * INFINITY. With `may_retry`, a run that fails is made once more.
 */
enum tb_outcome tb_runner_try(struct tb_runner *runner, struct tb_tally *tally,
			      double cut_off_seconds, bool may_retry);
/* A run that is not timed, and adds only the signs of its work. False if it fails. */
bool tb_runner_check_work(struct tb_runner *runner, struct tb_tally *tally);
/* A run that is watched and not timed. On success the caller frees *watch. */
bool tb_runner_watch(struct tb_runner *runner, struct tb_tally *tally, bool deep,
		     struct tb_watch_facts *watch, struct tb_error *err);
/* Whether a signal has come, or the deadline. */
bool tb_runner_must_stop(const struct tb_runner *runner);
