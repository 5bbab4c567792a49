/*
 * Why a command's cost changed, by its counters. Wall time is CPU time over the CPUs in use, so a
 * slowdown is more work, less parallelism, or both.
 */
#pragma once

#include "report/report.h"

TB_NAMED_VECTOR(tb_row_runs, const struct tb_row *);

/* Gives `row` those counters' medians over some runs of it, and its origin their noise. */
void tb_pool_counters(struct tb_row *row, const struct tb_row_runs *runs);
/* Adds the counters that moved beyond their noise. Returns a new sentence on them, or NULL. */
char *tb_find_cause(const struct tb_row *base, const struct tb_row *row, struct tb_moves *moved);
