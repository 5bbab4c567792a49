/* What the tables, charts and formats share when they list a report's comparisons. */
#pragma once

#include "report/report.h"

TB_NAMED_VECTOR(tb_comparison_list, const struct tb_comparison *);

/* The worst first; of a fleet's many, only those that call for action. Free `items`. */
struct tb_comparison_list tb_sorted_comparisons(const struct tb_report *report);
/* The node or the report that a comparison is about; NULL where there is only one. */
const char *tb_comparison_side(const struct tb_report *report,
			       const struct tb_comparison *comparison);

TB_NAMED_VECTOR(tb_side_list, const struct tb_side *);

const char *tb_short_name(const struct tb_side *side);
/* In an order that does not depend on that of the files. Free `items`. */
struct tb_side_list tb_sides_by_name(const struct tb_report *report);
/* Whether the report's answer is a ranking of machines, and not a gate's decision. */
bool tb_ranks_machines(const struct tb_report *report);
