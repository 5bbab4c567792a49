/* Which of the stored reports may serve as baselines. */
#pragma once

#include "report/report.h"

/*
 * Those from the first report's kind of machine, less any that is one of the reports itself. The
 * list borrows them; free `items`.
 */
struct tb_reports tb_usable_baselines(const struct tb_reports *stored,
				      const struct tb_reports *reports, unsigned allow);
/* Whether one of them is that report, or a copy of it. */
bool tb_is_among(const struct tb_report *report, const struct tb_reports *stored);
