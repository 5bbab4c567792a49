/* What to use, by the measurements. */
#include <math.h>

#include "render/views/views.h"
#include "report/id.h"
#include "util/number.h"

/* A new string, or NULL. */
static char *show_reasons(const struct tb_recommendation *advice)
{
	struct tb_text text = { 0 };
	if (!(advice->value > advice->least) && advice->note)
		tb_text_add(&text, "%s", advice->note);
	if (advice->limit && !advice->cannot_tell) {
		tb_text_separate(&text, "; ");
		tb_text_add(&text, "%s", advice->limit);
		if (advice->evidence)
			tb_text_add(&text, ": %s", advice->evidence);
	}
	return text.data;
}

static void add_row(struct tb_table *table, const struct tb_recommendation *advice)
{
	const struct tb_interval *interval = &advice->interval;
	bool has_gain = advice->value > advice->least;
	if (advice->title)
		tb_table_cell(table, advice->title);
	else
		tb_table_take(table, tb_id_as_typed(tb_text_or(advice->id, "")));
	tb_table_cell(table, advice->title ? NULL : advice->pool);
	tb_table_take(table, advice->cannot_tell ? NULL
						 : tb_format("%s=%g", tb_text_or(advice->axis, "?"),
							     advice->value));
	tb_table_take(table,
		      has_gain ? tb_format("%.2f× over %g", advice->gain, advice->least) : NULL);
	tb_table_take(table, has_gain && !isnan(interval->low)
				     ? tb_format("%.2f-%.2f", interval->low, interval->high)
				     : NULL);
	tb_table_take(table, show_reasons(advice));
}

/* What its curve shows, where the answer over all axes has taken the place of its count. */
static void add_scaling(struct tb_document *document, const struct tb_recommendation *advice,
			bool with_limit)
{
	char *id = tb_id_as_typed(tb_text_or(advice->id, "?"));
	if (with_limit && advice->limit && advice->evidence && !advice->cannot_tell)
		tb_document_add(document, TB_PARAGRAPH, "%s: what stops the scaling: %s; %s", id,
				advice->limit, advice->evidence);
	if (!isnan(advice->serial_fraction) && advice->value > advice->least)
		tb_document_add(document, TB_PARAGRAPH, "%s: its serial fraction is about %s", id,
				tb_show_share(advice->serial_fraction).text);
	free(id);
}

static void add_stack(struct tb_document *document, const struct tb_recommendation *advice)
{
	const struct tb_speedup_stack *stack = &advice->stack;
	if (stack->missing.count == 0)
		return;
	char *id = tb_id_as_typed(tb_text_or(advice->id, "?"));
	tb_document_add(document, TB_HEADING, "%s: %g threads could be %g× as fast as %g", id,
			stack->threads, stack->ideal, advice->least);
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "speed-up", TB_RIGHT);
	tb_table_column(table, "went to", TB_LEFT);
	tb_table_column(table, "where", TB_LEFT);
	tb_table_take(table, tb_format("%.2f", stack->speedup));
	tb_table_cell(table, "what you got");
	tb_table_cell(table, NULL);
	TB_EACH(part, &stack->missing) {
		tb_table_take(table, tb_format("%.2f", part->speedup));
		tb_table_cell(table, tb_missing_title(part->cause));
		tb_table_cell(table, part->place);
	}
	free(id);
}

static void add_table(struct tb_document *document, const struct tb_report *report)
{
	tb_document_add(document, TB_HEADING,
			"The smallest count that no larger one clearly beats");
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "for", TB_LEFT);
	tb_table_column(table, "runtime", TB_LEFT);
	tb_table_column(table, "use", TB_LEFT);
	tb_table_column(table, "speed-up", TB_RIGHT);
	tb_table_column(table, "95%", TB_RIGHT);
	tb_table_column(table, "what stops the scaling", TB_LEFT);
	TB_EACH(advice, &report->recommendations)
		if (advice->headline)
			add_row(table, advice);
}

void tb_view_recommendations(struct tb_document *document, const struct tb_report *report)
{
	bool has_answer = TB_PRESENT(report->tuning);
	if (report->recommendations.count > 0 && !has_answer)
		add_table(document, report);
	TB_EACH(advice, &report->recommendations)
		add_stack(document, advice);
	TB_EACH(advice, &report->recommendations)
		add_scaling(document, advice, has_answer);
}
