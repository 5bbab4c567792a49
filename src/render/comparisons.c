#include "render/comparisons.h"

#include <math.h>

static const enum tb_verdict by_urgency[] = {
	TB_OTHER_VERDICT, TB_SLOWER,	   TB_VERDICT_FAILED, TB_MISSING,
	TB_DRIFTED,	  TB_INCOMPARABLE, TB_UNRESOLVED,     TB_FASTER,
	TB_SAME,	  TB_ADDED,	   TB_VERDICT_SKIPPED
};

static int rank_of(enum tb_verdict verdict)
{
	int rank = 0;
	while (rank + 1 < (int)TB_COUNT(by_urgency) && by_urgency[rank] != verdict)
		rank++;
	return rank;
}

static int worst_first(const void *a, const void *b)
{
	const struct tb_comparison *x = *(const struct tb_comparison *const *)a;
	const struct tb_comparison *y = *(const struct tb_comparison *const *)b;
	int order = (int)y->blocks - (int)x->blocks;
	if (order == 0)
		order = rank_of(x->verdict) - rank_of(y->verdict);
	if (order == 0 && x->verdict == TB_SLOWER)
		order = tb_compare_doubles(fmax(y->ratio, 0), fmax(x->ratio, 0));
	if (order == 0)
		order = tb_compare_naturally(tb_text_or(x->id, ""), tb_text_or(y->id, ""));
	return order ? order : TB_ORDER(x, y);
}

struct tb_comparison_list tb_sorted_comparisons(const struct tb_report *report)
{
	struct tb_comparison_list list = { 0 };
	TB_EACH(comparison, &report->comparisons)
		if (!TB_PRESENT(report->fleet) || comparison->blocks ||
		    rank_of(comparison->verdict) <= rank_of(TB_MISSING))
			*TB_PUSH(&list) = comparison;
	TB_SORT(&list, worst_first);
	return list;
}

const char *tb_comparison_side(const struct tb_report *report,
			       const struct tb_comparison *comparison)
{
	double position = comparison->report;
	if (report->reports.count > 2 && position >= 0 && position < (double)report->reports.count)
		return tb_short_name(&report->reports.items[(size_t)position]);
	return comparison->node;
}

const char *tb_short_name(const struct tb_side *side)
{
	return tb_text_or(side->short_name, tb_text_or(side->name, "?"));
}

static int by_name(const void *a, const void *b)
{
	return tb_compare_naturally(tb_short_name(*(const struct tb_side *const *)a),
				    tb_short_name(*(const struct tb_side *const *)b));
}

struct tb_side_list tb_sides_by_name(const struct tb_report *report)
{
	struct tb_side_list list = { 0 };
	TB_EACH(side, &report->reports)
		*TB_PUSH(&list) = side;
	TB_SORT(&list, by_name);
	return list;
}

bool tb_ranks_machines(const struct tb_report *report)
{
	return report->hardware.count > 0 && !report->gate.enforced;
}
