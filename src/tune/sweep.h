/* The one answer of a sweep of a program, over all of its axes. */
#pragma once

#include "report/report.h"
#include "run/runner.h"

/* Sets report->tuning, if there was a choice to make or a limit to meet. */
void tb_answer_sweep(const struct tb_runner *runner, struct tb_report *report);
