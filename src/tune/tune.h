/* Diagnoses a program, searches for its best settings, and puts all of it in a report. */
#pragma once

#include "report/report.h"
#include "run/planner.h"
#include "run/runner.h"
#include "tune/knob.h"

struct tb_tune_options {
	double seconds;
	double margin; /* a share */
	bool diagnoses, deep;
};

/* `knobs` has the user's, and gains tbench's own. */
void tb_tune(struct tb_grid *grid, struct tb_knobs *knobs, struct tb_runner *runner,
	     const struct tb_tune_options *options, struct tb_report *report);
