/* What to use, by the measurements. */
#include <math.h>

#include "render/views/views.h"
#include "report/id.h"
#include "report/series.h"
#include "util/number.h"

static void add_row(struct tb_table *table, const struct tb_recommendation *advice)
{
	tb_table_take(table, tb_id_as_typed(tb_text_or(advice->id, "")));
	tb_table_cell(table, advice->pool);
	tb_table_take(table, tb_format("%s=%g", tb_text_or(advice->axis, "?"), advice->value));
	tb_table_take(table, tb_format("%.2f× over %g", advice->gain, advice->least));
	tb_table_number(table, advice->rule_of_thumb);
	if (advice->limit && advice->evidence)
		tb_table_take(table, tb_format("%s: %s", advice->limit, advice->evidence));
	else
		tb_table_cell(table, advice->limit);
}

static void add_program_advice(struct tb_document *document, const struct tb_recommendation *advice)
{
	struct tb_text text = { 0 };
	char *id = tb_id_as_typed(tb_text_or(advice->id, "?"));
	tb_text_add(&text, "%s: use %g thread%s", id, advice->value, tb_plural(advice->value));
	free(id);
	if (!isnan(advice->gain_over_inherit))
		tb_text_add(&text, ", for %.2f× today's speed", advice->gain_over_inherit);
	if (!isnan(advice->serial_fraction))
		tb_text_add(&text, "; its serial fraction is about %s",
			    tb_show_share(advice->serial_fraction).text);
	tb_document_add(document, TB_HEADING, "%s", text.data);
	tb_document_add(document, TB_CODE, "%s", advice->paste);
	free(text.data);
}

void tb_view_recommendations(struct tb_document *document, const struct tb_report *report)
{
	if (report->recommendations.count == 0)
		return;
	size_t first = document->count;
	tb_document_add(document, TB_HEADING, "The smallest count within %s of the best",
			tb_show_share(TB_CLOSE_TO_BEST).text);
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "for", TB_LEFT);
	tb_table_column(table, "runtime", TB_LEFT);
	tb_table_column(table, "use", TB_LEFT);
	tb_table_column(table, "speed-up", TB_RIGHT);
	tb_table_column(table, "budget", TB_RIGHT);
	tb_table_column(table, "what stops the scaling", TB_LEFT);
	TB_EACH(advice, &report->recommendations)
		if (advice->headline)
			add_row(table, advice);
	TB_EACH(advice, &report->recommendations)
		if (advice->paste)
			add_program_advice(document, advice);
	tb_document_lead_from(document, first);
}
