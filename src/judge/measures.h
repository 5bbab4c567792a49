/*
 * Besides its time, a command's CPU time and memory can be judged. Each becomes a row of its own,
 * whose id ends in /measure=cpu or /measure=memory, and takes the same path as any other.
 */
#pragma once

#include "report/report.h"

#define TB_MEASURE_AXIS "measure"

/* Gives a report the rows of those measures, which are bits as in struct tb_rules. */
void tb_choose_measures(struct tb_report *report, unsigned measures);
/* Copies of the reports, each after that. The caller calls tb_reports_free(). */
struct tb_reports tb_with_measures(const struct tb_reports *reports, unsigned measures);
/* A new list of their words; empty for the time alone. */
struct tb_strings tb_measure_names(unsigned measures);
/* Those that any of the reports was judged by. */
unsigned tb_measures_judged(const struct tb_reports *reports);
