/* Findings that say what the suite's cases show: runtimes, grains, workspaces and core kinds. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"
#include "report/id.h"
#include "report/series.h"

static const double NOTABLE_INLINE_SHARE = 0.1;
/* A task this many times as long as its launch loses under a tenth to it. */
enum { WORK_OVER_LAUNCH = 10 };
/* Threads have paid off when they are this many times as fast as a plain loop. */
static const double PAYING_GAIN = 1.1;

static bool is_deployable(const struct tb_row *row)
{
	return row->status == TB_OK && tb_standing_of(row) == TB_DEPLOYABLE;
}

static double threads_if_ranked(const struct tb_row *row)
{
	return row->traits.ranks_runtimes && is_deployable(row) ? tb_row_threads(row) : NAN;
}

void tb_rule_fastest_runtime(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *widest = tb_top_row(report, threads_if_ranked, 1);
	if (!widest)
		return;
	const struct tb_row *best = widest;
	size_t rivals = 0;
	TB_EACH(row, &report->results) {
		if (!is_deployable(row) ||
		    !tb_same_but_for(row->id, widest->id, widest->traits.runtime_axis))
			continue;
		rivals++;
		if (tb_row_gain(row, best) > 1)
			best = row;
	}
	if (rivals < 2)
		return;
	struct tb_text caveat = { 0 };
	double inlined = tb_row_counter(best, TB_INLINE_SHARE);
	if (inlined > NOTABLE_INLINE_SHARE)
		tb_text_add(&caveat, ", though it ran %s of them inline",
			    tb_show_share(inlined).text);
	tb_found(out, TB_INFO,
		 "of %zu deployable runtimes, %s launches tasks fastest at %g threads: %s each%s",
		 rivals, tb_text_or(tb_runtime_of(best), "?"), tb_row_threads(best),
		 tb_show_quantity(tb_row_median(best), best->unit).text,
		 tb_text_or(caveat.data, ""));
	tb_fix(out, "with it, give each task at least %s of work",
	       tb_show_quantity(WORK_OVER_LAUNCH * tb_row_median(best), best->unit).text);
	free(caveat.data);
}

static double gain_over_loop(const struct tb_row *row)
{
	return tb_row_counter(row, TB_SERIAL_NS) / tb_row_median(row);
}

static bool pays_off(const struct tb_row *row)
{
	return tb_standing_of(row) != TB_REFERENCE_LINE && tb_row_threads(row) > 1 &&
	       gain_over_loop(row) > PAYING_GAIN;
}

static bool pays_sooner(const struct tb_row *row, const struct tb_row *other)
{
	if (row->traits.grain != other->traits.grain)
		return row->traits.grain < other->traits.grain;
	return gain_over_loop(row) > gain_over_loop(other);
}

void tb_rule_paying_grain(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *first = NULL;
	TB_EACH(row, &report->results)
		if (pays_off(row) && (!first || pays_sooner(row, first)))
			first = row;
	if (!first)
		return;
	tb_found(out, TB_INFO,
		 "the smallest grain at which threads paid off is %s of work: %s ran it %.2f times "
		 "as fast as a plain loop",
		 tb_show_quantity(tb_row_counter(first, TB_SERIAL_NS), "ns").text, first->id,
		 gain_over_loop(first));
	tb_fix(out, "run shorter loops on one thread; sweep --axis grain=256-64Ki:x2 for a finer "
		    "answer");
}

static double spills(const struct tb_row *row)
{
	return tb_row_counter(row, TB_SPILLS);
}

void tb_rule_workspace_spills(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *row = tb_top_row(report, spills, 1);
	if (!row)
		return;
	tb_found(out, TB_INFO, "%s: %g requests in each cycle did not fit", row->id, spills(row));
	tb_fix(out, "a capacity of %.0f bytes ends the spills",
	       tb_row_counter(row, TB_CAPACITY_NEEDED));
}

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

/* What all cores give over the performance cores alone, for the same work as `like`. */
static double gain_from_all_cores(const struct tb_report *report, const struct tb_row *like)
{
	const struct tb_budget_facts *budget = &report->machine.budget;
	const struct tb_row *fast = NULL;
	const struct tb_row *all = NULL;
	char *unplaced = tb_id_without(like->id, TB_PLACEMENT);
	TB_EACH(row, &report->results) {
		if (!tb_same_but_for(row->id, unplaced, TB_THREADS))
			continue;
		if (tb_row_threads(row) == budget->preferred_cores)
			fast = row;
		if (tb_row_threads(row) == budget->allowed_cores)
			all = row;
	}
	free(unplaced);
	return tb_row_gain(all, fast);
}

void tb_rule_core_kinds(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *slow = on_one_core(report, TB_EFFICIENCY, NULL);
	const struct tb_row *fast = slow ? on_one_core(report, TB_PERFORMANCE, slow) : NULL;
	if (!fast)
		return;
	double gain = gain_from_all_cores(report, slow);
	struct tb_text adding = { 0 };
	if (!isnan(gain))
		tb_text_add(&adding, ", and adding them gave %.2f times the speed", gain);
	tb_found(out, TB_INFO, "for %s an efficiency core is worth %.2f of a performance core%s",
		 slow->benchmark, tb_row_gain(slow, fast), tb_text_or(adding.data, ""));
	free(adding.data);
	if (isnan(gain))
		tb_fix(out, "run without --threads to see whether adding them helps");
	else if (gain > 1 + TB_CLOSE_TO_BEST)
		tb_fix(out, "use the efficiency cores too for such work");
	else
		tb_fix(out, "keep such work on the performance cores: tbench exec --pin");
}
