/* Findings. Each rule reads a report, and nothing else, and adds what it finds. */
#pragma once

#include "report/report.h"

typedef void tb_rule_fn(struct tb_report *report);

/* Applies the rules for this kind of report. */
void tb_advise(struct tb_report *report);

tb_rule_fn tb_rule_bad_thread_variable, tb_rule_cases_exceed_budget, tb_rule_threads_refused;
