#include "report/compare.h"

#include <math.h>

#include "report/view.h"
#include "util/index.h"

static void add_comparison(cJSON *list, const struct tb_pair *pair)
{
	const struct tb_row *row = pair->other ? pair->other : pair->base;
	cJSON *json = tb_json_push_object(list);
	double ends[] = { exp(pair->shift.interval.low), exp(pair->shift.interval.high) };
	tb_json_set_text(json, "id", row->id);
	tb_json_set_text(json, "unit", row->unit);
	tb_json_set_number(json, "base", tb_row_median(pair->base));
	tb_json_set_number(json, "new", tb_row_median(pair->other));
	tb_json_set_number(json, "base_spread", tb_row_spread(pair->base));
	tb_json_set_number(json, "new_spread", tb_row_spread(pair->other));
	tb_json_set_number(json, "ratio", exp(pair->shift.estimate));
	tb_json_set(json, "interval", isnan(ends[0]) ? NULL : cJSON_CreateDoubleArray(ends, 2));
	tb_json_set_text(json, "verdict", tb_verdict_names[pair->verdict]);
	tb_json_set_text(json, "reason", pair->reason);
}

size_t tb_compare(const struct tb_report *base, const struct tb_report *other,
		  struct tb_report *into)
{
	struct tb_pairs pairs = { 0 };
	struct tb_index ids = { 0 };
	size_t tested = 0;
	TB_EACH(row, &base->results) {
		tb_index_add(&ids, row->id);
		TB_PUSH(&pairs)->base = row;
	}
	TB_EACH(row, &other->results) {
		size_t number = tb_index_find(&ids, row->id);
		(number < pairs.count ? &pairs.items[number] : TB_PUSH(&pairs))->other = row;
	}
	tb_judge(&pairs, 0.05, 0.05);
	cJSON *list = tb_json_set(into->json, "comparisons", cJSON_CreateArray());
	TB_EACH(pair, &pairs) {
		add_comparison(list, pair);
		tested += !isnan(pair->shift.estimate);
	}
	tb_pairs_free(&pairs);
	tb_index_free(&ids);
	return tested;
}
