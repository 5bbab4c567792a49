/* A run that is judged against baselines, and spends more rounds on the rows that look slower. */
#pragma once

#include "judge/rules.h"
#include "run/runner.h"

/* Measures `rounds`, and then more for up to as long again. Adds the verdicts to the report. */
void tb_measure_against(const struct tb_reports *baselines, struct tb_runner *runner,
			struct tb_report *report, size_t rounds, size_t max_rounds,
			const struct tb_rules *rules);
