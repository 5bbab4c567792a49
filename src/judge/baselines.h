/*
 * Earlier runs, pooled into one base. Each of its rows has the samples of those runs that its
 * history says count, and knows how much those runs differ.
 */
#pragma once

#include "judge/rules.h"
#include "report/report.h"

/*
 * Returns a copy of the newest baseline, with the pooled samples in place of its own. A row must be
 * present only if the newest has it, so that a retired row is not missed for ever. Sorts the list
 * by date.
 */
struct tb_report *tb_pool_baselines(struct tb_reports *baselines, const struct tb_rules *rules);
