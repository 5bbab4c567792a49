#include "judge/best_over.h"

#include "report/id.h"
#include "util/index.h"

/* Notes the values that it had, so that a comparison can say where each side was best. */
static void take_axes_out(struct tb_row *row, const struct tb_strings *axes)
{
	struct tb_text chosen = { 0 };
	TB_EACH(axis, axes) {
		char *value = tb_row_value(row, *axis);
		if (value) {
			tb_text_separate(&chosen, " ");
			tb_text_add(&chosen, "%s=%s", *axis, value);
		}
		tb_replace(&row->id, tb_row_work(row, *axis));
		if (chosen.data)
			tb_set_detail(&row->details, TB_BEST_AT, chosen.data);
		/* The rows of all commands are now one work, whatever axis is taken out next. */
		if (tb_axis_is_command(row, *axis))
			tb_set_detail(&row->details, TB_COMMAND_TEMPLATE, TB_COMMAND_AXIS);
		free(value);
	}
	/* Which GPU is part of the back end, and must not keep its rows from the CPU's. */
	if (tb_strings_has(axes, TB_BACKEND))
		tb_replace(&row->id, tb_id_without(row->id, TB_DEVICE));
	free(chosen.data);
}

static bool beats(const struct tb_row *row, const struct tb_row *best)
{
	if (row->status != best->status)
		return row->status == TB_OK || best->status == TB_SKIPPED;
	return tb_median_ratio(row, best) > 1;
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
