/* Two watches side by side. Each is a single run, so there are differences but no verdict. */
#pragma once

#include "report/report.h"

void tb_compare_watches(const struct tb_report *base, const struct tb_report *new,
			struct tb_report *into);
