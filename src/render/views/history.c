/* The steps in the rows' histories, the latest first, and then every row. */
#include <math.h>

#include "render/views/views.h"
#include "report/id.h"
#include "util/number.h"

static char *show_change(double ratio)
{
	if (!(ratio > 0))
		return NULL;
	return tb_format("%s %s", tb_show_share(fabs(ratio - 1)).text, ratio > 1 ? "more" : "less");
}

static char *name_before(const struct tb_row_history *history, const struct tb_level_step *step)
{
	if (!(step->point >= 1 && step->point <= (double)history->points.count))
		return NULL;
	const struct tb_history_point *point = &history->points.items[(size_t)step->point - 1];
	return tb_commit_name(point->commit, point->label);
}

static void add_step(struct tb_table *table, const struct tb_row_history *history,
		     const struct tb_level_step *step)
{
	struct tb_text why = { 0 };
	tb_text_add(&why, "%s%s%s", step->accepted ? "accepted" : "",
		    step->accepted && step->cause ? "; " : "", tb_text_or(step->cause, ""));
	tb_table_take(table, tb_id_as_typed(tb_text_or(history->id, "?")));
	tb_table_cell(table, history->machine);
	tb_table_take(table, tb_commit_name(step->commit, step->label));
	tb_table_take(table, name_before(history, step));
	tb_table_take(table, tb_format("%.10s", tb_text_or(step->created, "")));
	tb_table_take(table, show_change(step->ratio));
	tb_table_take(table, why.data);
}

static void add_steps(struct tb_document *document, const struct tb_report *report)
{
	size_t steps = 0, changed = 0;
	TB_EACH(history, &report->history) {
		steps += history->steps.count;
		changed += history->steps.count > 0;
	}
	if (steps == 0) {
		tb_document_add(document, TB_HEADING,
				"No row has a step that stands out from its noise");
		return;
	}
	tb_document_add(document, TB_HEADING, "%zu step%s, in %zu of %zu row%s", steps,
			tb_plural((double)steps), changed, report->history.count,
			tb_plural((double)report->history.count));
	struct tb_table *table = tb_document_table(document);
	tb_table_columns(table, "case|machine|first in|not yet in|date|>cost|why");
	TB_EACH(history, &report->history)
		for (size_t i = history->steps.count; i-- > 0;)
			add_step(table, history, &history->steps.items[i]);
}

void tb_view_history(struct tb_document *document, const struct tb_report *report)
{
	size_t first = document->count;
	add_steps(document, report);
	tb_document_mark_from(document, first, TB_LEADS);
	tb_document_add(document, TB_HEADING, "Every row");
	struct tb_table *table = tb_document_table(document);
	tb_table_columns(table, "case|machine|>reports|>oldest|>newest|>steps");
	TB_EACH(history, &report->history) {
		size_t count = history->points.count;
		if (count == 0)
			continue;
		tb_table_take(table, tb_id_as_typed(tb_text_or(history->id, "?")));
		tb_table_cell(table, history->machine);
		tb_table_number(table, (double)count);
		tb_table_cell(
			table,
			tb_show_quantity(history->points.items[0].median, history->unit).text);
		tb_table_cell(table, tb_show_quantity(history->points.items[count - 1].median,
						      history->unit)
					     .text);
		tb_table_number(table, (double)history->steps.count);
	}
	tb_document_add(document, TB_PARAGRAPH,
			"A step needs two reports on each side, unless it was accepted.");
}
