/*
 * Comparing many nodes that should be alike. Each is judged against the fleet's median, and nodes
 * that are set up unlike the majority, or that wrote no report, are named too.
 */
#pragma once

#include "judge/rules.h"
#include "report/report.h"

/* `hosts` are those that should have reported. */
void tb_compare_fleet(const struct tb_reports *nodes, const struct tb_strings *hosts,
		      const struct tb_rules *rules, struct tb_report *into);
