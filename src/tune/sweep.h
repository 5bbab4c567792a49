/* The one answer of a sweep of a program, over all of its axes. */
#pragma once

#include "report/report.h"
#include "run/runner.h"

/*
 * Sets report->tuning, if there was a choice to make or a limit to meet. It may run the program a
 * few more times, to check that the best setting does the same work.
 */
void tb_answer_sweep(struct tb_runner *runner, double margin, struct tb_report *report);
