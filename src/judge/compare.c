#include "judge/compare.h"

#include <math.h>

#include "judge/baselines.h"
#include "judge/conclude.h"
#include "judge/differences.h"
#include "judge/drift.h"
#include "judge/judge.h"

bool tb_any_incomplete(const struct tb_reports *reports)
{
	TB_EACH(report, reports)
		if (!(*report)->complete)
			return true;
	return false;
}

static void pair_with_first(struct tb_pairs *pairs, const struct tb_reports *reports, size_t number)
{
	const struct tb_report *base = reports->items[0];
	const struct tb_report *other = reports->items[number];
	size_t first = pairs->count;
	tb_pair_rows(pairs, &base->results, &other->results,
		     &(struct tb_pair){ .design = TB_SEPARATE_RUNS, .report = (double)number });
	/* Between two machines the references differ with the hardware, which is no drift. */
	if (!tb_same_machine(base, other))
		return;
	struct tb_drift drift = tb_drift_between(base, other);
	for (size_t i = first; i < pairs->count; i++) {
		struct tb_pair *pair = &pairs->items[i];
		if (pair->base && pair->other)
			pair->drift = tb_drift_for(&drift, pair->base, pair->other);
	}
}

/* Of the ratios of one report; NAN if it has none. */
static double geometric_mean(const struct tb_pairs *pairs, size_t report)
{
	double sum = 0;
	double count = 0;
	TB_EACH(pair, pairs) {
		if (pair->report == (double)report && tb_pair_was_tested(pair)) {
			sum += pair->shift.estimate;
			count++;
		}
	}
	return exp(sum / count);
}

void tb_compare(const struct tb_reports *reports, const struct tb_rules *rules,
		struct tb_report *into)
{
	struct tb_pairs pairs = { 0 };
	for (size_t number = 1; number < reports->count; number++)
		pair_with_first(&pairs, reports, number);
	into->differences = tb_differences_among(reports);
	struct tb_circumstances circumstances = { .incomplete = tb_any_incomplete(reports),
						  .other_machine =
							  tb_any_decisive(&into->differences) };
	tb_conclude(into, &pairs, circumstances, rules);
	for (size_t number = 0; number < reports->count; number++) {
		const struct tb_report *report = reports->items[number];
		*TB_PUSH(&into->reports) =
			(struct tb_side){ .name = tb_strdup(tb_report_name(report)),
					  .machine = tb_describe_machine(&report->machine),
					  .geometric_mean = geometric_mean(&pairs, number) };
	}
	tb_pairs_free(&pairs);
}

/* The list borrows them; free `items`. */
static struct tb_reports usable_baselines(const struct tb_reports *baselines,
					  const struct tb_report *report, unsigned allow)
{
	struct tb_reports usable = { 0 };
	TB_EACH(baseline, baselines)
		if (tb_same_machine(*baseline, report))
			*TB_PUSH(&usable) = *baseline;
	/* With none that matches, another machine's still shows what differs. */
	bool wants_any = !(allow & TB_ALLOW_NO_BASELINE) || (allow & TB_ALLOW_MACHINE);
	if (usable.count == 0 && baselines->count > 0 && wants_any)
		*TB_PUSH(&usable) = baselines->items[baselines->count - 1];
	return usable;
}

void tb_compare_with_baselines(const struct tb_reports *baselines, const struct tb_reports *reports,
			       const struct tb_rules *rules, struct tb_report *into)
{
	struct tb_reports usable = usable_baselines(baselines, reports->items[0], rules->allow);
	if (usable.count == 0) {
		tb_conclude(into, &(struct tb_pairs){ 0 },
			    (struct tb_circumstances){ .no_baseline = true }, rules);
		return;
	}
	struct tb_reports sides = { 0 };
	*TB_PUSH(&sides) = tb_pool_baselines(&usable);
	TB_EACH(report, reports)
		*TB_PUSH(&sides) = *report;
	tb_compare(&sides, rules, into);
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
