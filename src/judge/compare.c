#include "judge/compare.h"

#include <math.h>

#include "judge/differences.h"
#include "judge/drift.h"
#include "util/index.h"

static void add_pairs(struct tb_pairs *pairs, const struct tb_reports *reports, size_t number,
		      const struct tb_index *base_ids)
{
	const struct tb_report *base = reports->items[0], *other = reports->items[number];
	/* Between two machines the references differ with the hardware, which is no drift. */
	struct tb_drift drift = tb_same_machine(base, other) ? tb_drift_between(base, other)
							     : (struct tb_drift){ 0 };
	size_t first = pairs->count;
	TB_EACH(row, &base->results)
		*TB_PUSH(pairs) = (struct tb_pair){ .base = row,
						    .report = number,
						    .between_runs = row->between_runs };
	TB_EACH(row, &other->results) {
		size_t position = tb_index_find(base_ids, row->id);
		struct tb_pair *pair = position == TB_NOT_FOUND || !pairs->items
					       ? TB_PUSH(pairs)
					       : &pairs->items[first + position];
		pair->other = row;
		pair->report = number;
		pair->drift = tb_drift_for(&drift, pair->base, row);
	}
}

static void add_reports(struct tb_report *into, const struct tb_reports *reports,
			const struct tb_pairs *pairs)
{
	cJSON *list = tb_json_set(into->json, "reports", cJSON_CreateArray());
	const struct tb_pair *pair = pairs->items;
	for (size_t number = 0; number < reports->count; number++) {
		double sum = 0, count = 0;
		for (; pair && pair < pairs->items + pairs->count && pair->report == number;
		     pair++) {
			sum += isnan(pair->shift.estimate) ? 0 : pair->shift.estimate;
			count += !isnan(pair->shift.estimate);
		}
		cJSON *json = tb_json_push_object(list);
		tb_json_set_text(json, "name", tb_report_name(reports->items[number]));
		tb_json_take_text(json, "machine",
				  tb_describe_machine(tb_report_machine(reports->items[number])));
		tb_json_set_number(json, "geometric_mean", exp(sum / count));
	}
}

/* A gate must not pass a change of hardware off as one of code, nor blame the code for it. */
static void withhold_verdicts(struct tb_pairs *pairs)
{
	TB_EACH(pair, pairs) {
		if (isnan(pair->shift.estimate))
			continue;
		pair->verdict = TB_INCOMPARABLE;
		pair->rounds_needed = NAN;
		tb_replace(&pair->reason, tb_strdup("another machine"));
	}
}

size_t tb_compare(const struct tb_reports *reports, const struct tb_rules *rules,
		  struct tb_report *into)
{
	struct tb_pairs pairs = { 0 };
	struct tb_index ids = { 0 };
	struct tb_circumstances circumstances = { 0 };
	TB_EACH(row, &reports->items[0]->results)
		tb_index_add(&ids, row->id);
	for (size_t number = 1; number < reports->count; number++)
		add_pairs(&pairs, reports, number, &ids);
	TB_EACH(report, reports)
		circumstances.incomplete |= tb_report_is_incomplete(*report);
	TB_EACH_JSON(difference, tb_json_set(into->json, "differences",
					     tb_differences(reports->items, reports->count)))
		circumstances.other_machine |= tb_json_true(difference, "decisive");
	tb_judge(&pairs, rules->margin, rules->level);
	if (circumstances.other_machine && rules->gate && !(rules->allow & TB_ALLOW_MACHINE))
		withhold_verdicts(&pairs);
	circumstances.too_few_rounds = !tb_any_could_fail(&pairs, rules->level);
	add_reports(into, reports, &pairs);
	cJSON *list = tb_json_set(into->json, "comparisons", cJSON_CreateArray());
	TB_EACH(pair, &pairs)
		tb_json_set_number(tb_add_comparison(list, pair), "report", (double)pair->report);
	tb_add_gate(into, &pairs, &circumstances, rules);
	size_t tested = tb_pairs_tested(&pairs);
	tb_pairs_free(&pairs);
	tb_index_free(&ids);
	return tested;
}
