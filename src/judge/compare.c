#include "judge/compare.h"

#include <math.h>

#include "judge/baselines.h"
#include "judge/conclude.h"
#include "judge/differences.h"
#include "judge/drift.h"
#include "judge/hardware.h"
#include "judge/judge.h"
#include "judge/load.h"
#include "judge/own_best.h"
#include "judge/usable.h"

bool tb_any_incomplete(const struct tb_reports *reports)
{
	TB_EACH(report, reports)
		if (!(*report)->complete)
			return true;
	return false;
}

static void pair_with_first(struct tb_pairs *pairs, const struct tb_reports *reports, size_t number,
			    const struct tb_rules *rules)
{
	const struct tb_report *base = reports->items[0];
	const struct tb_report *other = reports->items[number];
	size_t first = pairs->count;
	bool is_on_one_machine = tb_same_machine(base, other);
	tb_pair_rows(pairs, &base->results, &other->results,
		     &(struct tb_pair){ .design = TB_SEPARATE_RUNS,
					.report = (double)number,
					.is_on_one_machine = is_on_one_machine,
					.is_in_guest = other->machine.cpu.is_virtual });
	/* Between two machines the references differ with the hardware, which is no drift. */
	if (pairs->count > first && is_on_one_machine)
		tb_allow_for_drift(&(struct tb_pairs){ pairs->items + first, pairs->count - first },
				   base, other, log1p(rules->margin));
}

void tb_compare(const struct tb_reports *reports, const struct tb_rules *rules,
		struct tb_report *into)
{
	struct tb_pairs pairs = { 0 };
	for (size_t number = 1; number < reports->count; number++)
		pair_with_first(&pairs, reports, number, rules);
	into->differences = tb_differences_among(reports);
	struct tb_circumstances circumstances = { .incomplete = tb_any_incomplete(reports),
						  .other_machine =
							  tb_any_decisive(&into->differences) };
	char *load = circumstances.other_machine ? NULL : tb_describe_load(reports);
	circumstances.load = load;
	tb_conclude(into, &pairs, circumstances, rules);
	free(load);
	for (size_t number = 0; number < reports->count; number++) {
		const struct tb_report *report = reports->items[number];
		*TB_PUSH(&into->reports) =
			(struct tb_side){ .name = tb_strdup(tb_report_name(report)),
					  .machine = tb_describe_machine(&report->machine),
					  .geometric_mean = tb_geometric_mean(&pairs, number),
					  .price = NAN };
	}
	if (circumstances.other_machine)
		tb_compare_at_own_best(reports, rules, into);
	if (circumstances.other_machine || rules->prices.count)
		tb_rank_hardware(reports, rules, into);
	tb_pairs_free(&pairs);
}

void tb_compare_with_baselines(const struct tb_reports *baselines, const struct tb_reports *reports,
			       const struct tb_rules *rules, struct tb_report *into)
{
	struct tb_reports usable = tb_usable_baselines(baselines, reports, rules->allow);
	if (usable.count == 0) {
		tb_conclude(into, &(struct tb_pairs){ 0 },
			    (struct tb_circumstances){ .no_baseline = true,
						       .incomplete = tb_any_incomplete(reports) },
			    rules);
		return;
	}
	struct tb_reports sides = { 0 };
	*TB_PUSH(&sides) = tb_pool_baselines(&usable, rules);
	TB_EACH(report, reports)
		*TB_PUSH(&sides) = *report;
	tb_compare(&sides, rules, into);
	into->judging.baselines = (double)usable.count;
	tb_report_free(sides.items[0]);
	free(sides.items);
	free(usable.items);
}

void tb_compare_by(const struct tb_report *report, const struct tb_rules *rules,
		   struct tb_report *into)
{
	struct tb_pairs pairs = tb_pair_along(report, rules->by);
	tb_conclude(into, &pairs, (struct tb_circumstances){ .incomplete = !report->complete },
		    rules);
	tb_pairs_free(&pairs);
}
