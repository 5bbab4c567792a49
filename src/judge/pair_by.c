/* A and B within one run. */
#include "judge/compare.h"
#include "report/id.h"
#include "util/index.h"

/* Adds the rows with the axis' first value, or those with any other. */
static void add_side(const struct tb_rows *rows, const char *axis, const char *first, bool bases,
		     struct tb_index *works, struct tb_pairs *base_pairs, struct tb_pairs *pairs)
{
	TB_EACH(row, rows) {
		char *value = tb_json_show(tb_json_member(row->axes, axis)),
		     *work = tb_id_without(row->id, axis);
		if (value && tb_equal(value, first) == bases) {
			size_t number =
				bases ? tb_index_add(works, work) : tb_index_find(works, work);
			struct tb_pair *base =
				number < base_pairs->count ? &base_pairs->items[number] : NULL;
			if (bases && !base)
				TB_PUSH(base_pairs)->base = row;
			if (!bases)
				*TB_PUSH(pairs) =
					(struct tb_pair){ .base = base ? base->base : NULL,
							  .other = row,
							  .by_round = true };
			if (!bases && base)
				base->other = row;
		}
		free(work);
		free(value);
	}
}

struct tb_pairs tb_pair_by(const struct tb_rows *rows, const char *axis)
{
	struct tb_pairs pairs = { 0 }, bases = { 0 };
	struct tb_index works = { 0 };
	char *first = NULL;
	for (size_t i = 0; !first && i < rows->count; i++)
		first = tb_json_show(tb_json_member(rows->items[i].axes, axis));
	add_side(rows, axis, first, true, &works, &bases, &pairs);
	add_side(rows, axis, first, false, &works, &bases, &pairs);
	TB_EACH(base, &bases)
		if (!base->other)
			*TB_PUSH(&pairs) = *base;
	free(first);
	tb_pairs_free(&bases);
	tb_index_free(&works);
	return pairs;
}

size_t tb_compare_by(const struct tb_report *report, const struct tb_rules *rules,
		     struct tb_report *into)
{
	struct tb_pairs pairs = tb_pair_by(&report->results, rules->by);
	/* Other tools measure one side after the other, so their samples form no pairs. */
	TB_EACH(pair, &pairs)
		pair->by_round = !report->is_imported;
	tb_judge(&pairs, rules->margin, rules->level);
	struct tb_circumstances circumstances = { .incomplete = tb_report_is_incomplete(report),
						  .too_few_rounds = !tb_any_could_fail(
							  &pairs, rules->level) };
	cJSON *list = tb_json_set(into->json, "comparisons", cJSON_CreateArray());
	TB_EACH(pair, &pairs) {
		cJSON *json = tb_add_comparison(list, pair);
		if (pair->base)
			tb_json_set_text(json, "base_id", pair->base->id);
	}
	tb_add_gate(into, &pairs, &circumstances, rules);
	size_t tested = tb_pairs_tested(&pairs);
	tb_pairs_free(&pairs);
	return tested;
}
