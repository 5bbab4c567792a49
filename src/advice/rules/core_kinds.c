/* The finding that says what an efficiency core is worth. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"
#include "report/choice.h"

/* The first measured row on one core of that kind; with `like`, one that does the same work. */
static const struct tb_row *on_one_core(const struct tb_report *report, enum tb_core_kind kind,
					const struct tb_row *like)
{
	TB_EACH(row, &report->results) {
		const char *placement = tb_dict_text(&row->axes, TB_PLACEMENT);
		if (row->status == TB_OK && tb_row_threads(row) == 1 &&
		    tb_equal(placement, tb_core_kind_names[kind]) &&
		    (!like || tb_same_but_for(row->id, like->id, TB_PLACEMENT)))
			return row;
	}
	return NULL;
}

static bool is_unplaced(const struct tb_row *row, double threads)
{
	return tb_row_threads(row) == threads && !tb_dict_find(&row->axes, TB_PLACEMENT);
}

/* What all cores give over the performance cores alone, in work of the same kind as `like`. */
static struct tb_gain gain_from_all_cores(const struct tb_report *report, const struct tb_row *like)
{
	const struct tb_budget_facts *budget = &report->machine.budget;
	const struct tb_row *fast = NULL;
	const struct tb_row *all = NULL;
	/* Many cores get larger work than one, and the largest comes last. */
	TB_EACH(row, &report->results)
		if (is_unplaced(row, budget->allowed_cores) &&
		    row->traits.card == like->traits.card &&
		    tb_equal(row->benchmark, like->benchmark))
			all = row;
	TB_EACH(row, &report->results)
		if (all && is_unplaced(row, budget->preferred_cores) &&
		    tb_same_but_for(row->id, all->id, TB_THREADS))
			fast = row;
	return tb_gain_of(all, fast);
}

void tb_rule_core_kinds(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *slow = on_one_core(report, TB_EFFICIENCY, NULL);
	const struct tb_row *fast = slow ? on_one_core(report, TB_PERFORMANCE, slow) : NULL;
	if (!fast)
		return;
	struct tb_gain gain = gain_from_all_cores(report, slow);
	struct tb_text adding = { 0 };
	if (!isnan(gain.estimate))
		tb_text_add(&adding, ", and adding them gave %.2f times the speed", gain.estimate);
	tb_found(out, TB_INFO, "for %s an efficiency core is worth %.2f of a performance core%s",
		 slow->benchmark, tb_gain_of(slow, fast).estimate, tb_text_or(adding.data, ""));
	free(adding.data);
	if (isnan(gain.estimate))
		tb_fix(out, "run without --threads to see whether adding them helps");
	else if (gain.decision == TB_BETTER)
		tb_fix(out, "use the efficiency cores too for such work");
	else if (!(gain.interval.high < 1 + TB_USUAL_MARGIN))
		tb_fix(out, "that is within the noise; use more --rounds to see whether adding "
			    "them helps");
	else
		tb_fix(out, "keep such work on the performance cores: tbench exec --pin");
}
