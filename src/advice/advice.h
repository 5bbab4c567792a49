/* Findings. Each rule reads a report, and nothing else, and adds what it finds. */
#pragma once

#include "report/series.h"

typedef void tb_rule_fn(struct tb_report *report);

/* Applies the rules for this kind of report. */
void tb_advise(struct tb_report *report);

/* The measured row that scores highest, if that is at least `least`; else NULL. */
const struct tb_row *tb_worst_row(const struct tb_report *report,
				  double (*score)(const struct tb_row *row), double least);
/* Adds to "recommendations" the smallest value of `axis` within 5% of the best, and returns it. */
cJSON *tb_recommend(struct tb_report *report, const struct tb_series *series, const char *axis);

tb_rule_fn tb_rule_streams_collide, tb_rule_streams_exceed_queues, tb_rule_launch_bound,
	tb_rule_device_full, tb_rule_smallest_pool;
tb_rule_fn tb_rule_bad_thread_variable, tb_rule_cases_exceed_budget, tb_rule_threads_refused;
