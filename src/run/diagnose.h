/* A diagnosis is an extra run of the user's program, which is watched and not timed. */
#pragma once

#include "run/runner.h"

/* For each curve of the report along the threads, diagnoses the two cases that explain it. */
void tb_diagnose_curves(struct tb_runner *runner, bool deep, struct tb_report *report);
