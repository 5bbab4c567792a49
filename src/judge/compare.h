/*
 * Comparing reports with each other, with stored baselines, or along an axis of one. Each adds its
 * comparisons and the gate's decision to `into`. fleet.h has the fourth kind of comparison.
 */
#pragma once

#include "judge/rules.h"
#include "report/report.h"

/* Each of the others against the first. */
void tb_compare(const struct tb_reports *reports, const struct tb_rules *rules,
		struct tb_report *into);
/* Each report against those baselines that are from its kind of machine. */
void tb_compare_with_baselines(const struct tb_reports *baselines, const struct tb_reports *reports,
			       const struct tb_rules *rules, struct tb_report *into);
/* Along the rules' axis. `into` may be the report itself. */
void tb_compare_by(const struct tb_report *report, const struct tb_rules *rules,
		   struct tb_report *into);

bool tb_any_incomplete(const struct tb_reports *reports);
