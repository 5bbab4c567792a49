/* Two traces of one job: its step, the GPU's work, each idle cause, and what moved within them. */
#pragma once

#include "judge/rules.h"
#include "report/report.h"

/* False, with the reason, if the two have no times of one kind. */
bool tb_compare_traces(const struct tb_report *base, const struct tb_report *new,
		       const struct tb_rules *rules, struct tb_report *into, struct tb_error *err);
