/*
 * Several runs of the same code, pooled into one base. Its rows also know how much those runs
 * differ from each other, which widens their margin.
 */
#pragma once

#include "report/report.h"

/*
 * Adds the others' samples to the newest baseline, and returns that one. A row must be present only
 * if the newest has it, so that a retired row is not missed for ever.
 */
struct tb_report *tb_pool_baselines(const struct tb_reports *baselines);
