/* Each machine at its own best, since their thread ladders differ and one may have a GPU. */
#include "judge/compare.h"
#include "report/id.h"
#include "util/index.h"

/* Which GPU is part of the back end, and must not keep its rows from the CPU's. */
static void take_axes_out(struct tb_row *row, const struct tb_strings *axes)
{
	struct tb_text chosen = { 0 };
	TB_EACH(axis, axes) {
		char *value = tb_json_show(tb_json_member(row->axes, *axis));
		if (value) {
			tb_text_separate(&chosen, " ");
			tb_text_add(&chosen, "%s=%s", *axis, value);
		}
		tb_replace(&row->id, tb_id_without(row->id, *axis));
		free(value);
	}
	if (tb_strings_has(axes, "backend"))
		tb_replace(&row->id, tb_id_without(row->id, "device"));
	row->details = row->details ? row->details : cJSON_CreateObject();
	if (chosen.data)
		tb_json_take_text(row->details, "best_at", chosen.data);
}

static bool beats(const struct tb_row *row, const struct tb_row *best)
{
	if (row->status != best->status)
		return row->status == TB_OK || best->status == TB_SKIPPED;
	return tb_row_gain(row, best) > 1;
}

void tb_keep_best_over(struct tb_report *report, const struct tb_strings *axes)
{
	struct tb_rows kept = { 0 };
	struct tb_index ids = { 0 };
	TB_EACH(row, &report->results) {
		take_axes_out(row, axes);
		size_t number = tb_index_add(&ids, row->id);
		if (number >= kept.count) {
			*TB_PUSH(&kept) = *row;
		} else if (beats(row, &kept.items[number])) {
			tb_row_free(&kept.items[number]);
			kept.items[number] = *row;
		} else {
			tb_row_free(row);
		}
	}
	free(report->results.items);
	report->results = kept;
	tb_index_free(&ids);
}
