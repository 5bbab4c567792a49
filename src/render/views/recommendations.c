/* What to use, by the measurements. */
#include <math.h>

#include "render/views/view.h"
#include "util/number.h"

static void add_row(struct tb_table *table, const cJSON *advice)
{
	double rule = tb_json_number(advice, "rule_of_thumb");
	const char *limit = tb_json_text(advice, "limit"),
		   *evidence = tb_json_text(advice, "evidence");
	tb_table_cell(table, tb_json_text(advice, "id"));
	tb_table_cell(table, tb_json_text(advice, "pool"));
	tb_table_take(table, tb_format("%s=%g", tb_json_text_or(advice, "axis", "?"),
				       tb_json_number(advice, "value")));
	tb_table_take(table, tb_format("%.2f× of %g", tb_json_number(advice, "gain"),
				       tb_json_number(advice, "least")));
	tb_table_cell(table, isnan(rule) ? NULL : tb_show_exact(rule).text);
	tb_table_take(table, limit ? tb_format("%s%s%s", limit, evidence ? ": " : "",
					       evidence ? evidence : "")
				   : NULL);
}

static void add_program_advice(struct tb_document *document, const cJSON *advice)
{
	struct tb_text text = { 0 };
	double serial = tb_json_number(advice, "serial_fraction"),
	       gain = tb_json_number(advice, "gain_over_inherit"),
	       threads = tb_json_number(advice, "value");
	tb_text_add(&text, "%s: use %g thread%s", tb_json_text_or(advice, "id", "?"), threads,
		    tb_plural(threads));
	if (!isnan(gain))
		tb_text_add(&text, ", for %.2f× today's speed", gain);
	if (!isnan(serial))
		tb_text_add(&text, "; its serial fraction is about %s", tb_show_share(serial).text);
	tb_document_add(document, TB_HEADING, "%s", text.data);
	tb_document_add(document, TB_CODE, "%s", tb_json_text(advice, "paste"));
	free(text.data);
}

void tb_view_recommendations(struct tb_document *document, const struct tb_report *report)
{
	const cJSON *list = tb_json_at(report->json, "recommendations");
	if (!tb_json_first(list))
		return;
	size_t first = document->count;
	tb_document_add(document, TB_HEADING, "The smallest count within 5%% of the best");
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "for", TB_LEFT);
	tb_table_column(table, "runtime", TB_LEFT);
	tb_table_column(table, "use", TB_LEFT);
	tb_table_column(table, "speed", TB_RIGHT);
	tb_table_column(table, "budget", TB_RIGHT);
	tb_table_column(table, "what stops the scaling", TB_LEFT);
	TB_EACH_JSON(advice, list)
		if (!cJSON_IsFalse(tb_json_at(advice, "headline")))
			add_row(table, advice);
	TB_EACH_JSON(advice, list)
		if (tb_json_text(advice, "paste"))
			add_program_advice(document, advice);
	tb_document_lead_from(document, first);
}
