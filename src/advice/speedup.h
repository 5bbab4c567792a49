/*
 * Why more threads did not make the user's program faster. Two untimed runs are watched, at a
 * curve's smallest count and where its scaling stops, and their accounts share out the speed-up
 * that the timed runs fell short by.
 */
#pragma once

#include "report/series.h"

/* Whether the row gives clearly less than its threads promise over the curve's first. */
bool tb_scales_poorly(const struct tb_series *curve, const struct tb_row *row);
/* The first that scales poorly, else the last. */
const struct tb_row *tb_row_to_diagnose(const struct tb_series *curve);
/* Whether the program had as many threads at every count. */
bool tb_ignores_threads(const struct tb_series *curve);

/* A new record, which is absent if there is no diagnosis or the curve shows no speed-up. */
struct tb_speedup_stack tb_speedup_stack_of(const struct tb_report *report,
					    const struct tb_series *curve);
/* How many times the CPU time the same work took with more threads, if clearly more; else NAN. */
double tb_work_inflation(const struct tb_report *report, const struct tb_series *curve);
/* By Amdahl's law, from the counts that fit in `cpus`. NAN if the curve cannot show it. */
double tb_serial_fraction(const struct tb_series *curve, double cpus);
