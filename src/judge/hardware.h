/* Which of several machines is best at each kind of work, and for the money. */
#pragma once

#include "judge/rules.h"
#include "report/report.h"

/*
 * A new list, parallel to the reports: each one's label, or its file's name without the extension.
 * Those that would be alike are named by their paths.
 */
struct tb_strings tb_short_names(const struct tb_reports *reports);
/* The price that the rules give the report with that short name, or NAN. */
double tb_price_of(const struct tb_rules *rules, const struct tb_report *report, const char *name);
/* Adds the rankings, and describes the sides that `into` has already. */
void tb_rank_hardware(const struct tb_reports *reports, const struct tb_rules *rules,
		      struct tb_report *into);
