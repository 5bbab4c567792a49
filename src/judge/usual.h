/*
 * A fleet's usual rows, which are the base that each node is judged against. Each has one sample:
 * the median of the nodes' medians, or of the faster nodes' where they fall into groups.
 */
#pragma once

#include "judge/rules.h"
#include "report/report.h"

/* The `least_change` of each is how far from it a node must be to count as an outlier. */
struct tb_rows tb_usual_rows(const struct tb_reports *nodes, const struct tb_rules *rules);
