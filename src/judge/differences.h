/*
 * How the machines and the software of several reports differ. A difference in the hardware or the
 * budget is decisive: it makes the machines different. A fact that is not known is no difference.
 */
#pragma once

#include "report/report.h"

/* The decisive ones first. Free it with tb_differences_free(), or give it to a report. */
struct tb_differences tb_differences_among(const struct tb_reports *reports);
void tb_differences_free(struct tb_differences *differences);
bool tb_same_machine(const struct tb_report *a, const struct tb_report *b);
