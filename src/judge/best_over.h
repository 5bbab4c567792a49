/*
 * --best-over: each report at its own best. Machines have different thread counts, and one may have
 * a GPU, so their rows only meet once those axes are taken out.
 */
#pragma once

#include "report/report.h"

/* Keeps the best of the rows that differ only in these axes, under their common id. */
void tb_keep_best_over(struct tb_report *report, const struct tb_strings *axes);
