/* Every row's figures over many reports, and the reports at which its level stepped. */
#pragma once

#include "judge/rules.h"
#include "report/report.h"

/* Fills the history of `into`, in time that grows with the count of reports. Sorts them by date. */
void tb_add_histories(struct tb_reports *reports, const struct tb_rules *rules,
		      struct tb_report *into);
