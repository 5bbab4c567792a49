/* Between machines, each row is also compared with each machine at its own best thread count. */
#pragma once

#include "judge/pairs.h"
#include "judge/rules.h"

/* Adds `own_best`, and gives the sides in `into` their curves and their means at their best. */
void tb_compare_at_own_best(const struct tb_reports *reports, const struct tb_rules *rules,
			    struct tb_report *into);
