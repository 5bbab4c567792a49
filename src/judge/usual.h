/*
 * A fleet's usual rows, which are the base that each node is judged against. Each has one sample:
 * the median of the nodes' medians.
 */
#pragma once

#include "report/report.h"

/* The `between_runs` of each is how far from it a node must be to count as an outlier. */
struct tb_rows tb_usual_rows(const struct tb_reports *nodes);
