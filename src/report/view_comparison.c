#include <math.h>

#include "report/view.h"
#include "util/number.h"

static char *show_side(const cJSON *comparison, const char *side, const char *spread_key)
{
	char *spread = tb_show_spread(tb_json_number(comparison, spread_key));
	char *text = tb_format(
		"%s%s%s",
		tb_show_quantity(tb_json_number(comparison, side), tb_json_text(comparison, "unit"))
			.text,
		spread ? " " : "", spread ? spread : "");
	free(spread);
	return text;
}

static char *show_interval(const cJSON *interval)
{
	const cJSON *low = tb_json_first(interval);
	if (!low || !cJSON_IsNumber(low) || !cJSON_IsNumber(low->next))
		return NULL;
	return tb_format("%.2f-%.2f", low->valuedouble, low->next->valuedouble);
}

void tb_view_comparison(struct tb_document *document, const struct tb_report *report)
{
	const cJSON *comparisons = tb_json_at(report->json, "comparisons");
	if (!tb_json_first(comparisons))
		return;
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "case", TB_LEFT);
	tb_table_column(table, "base", TB_RIGHT);
	tb_table_column(table, "new", TB_RIGHT);
	tb_table_column(table, "ratio", TB_RIGHT);
	tb_table_column(table, "95%", TB_RIGHT);
	tb_table_column(table, "verdict", TB_LEFT);
	TB_EACH_JSON(comparison, comparisons) {
		double ratio = tb_json_number(comparison, "ratio");
		const char *reason = tb_json_text(comparison, "reason");
		tb_table_cell(table, tb_json_text(comparison, "id"));
		tb_table_take(table, show_side(comparison, "base", "base_spread"));
		tb_table_take(table, show_side(comparison, "new", "new_spread"));
		tb_table_take(table, isnan(ratio) ? NULL : tb_format("%.3f", ratio));
		tb_table_take(table, show_interval(tb_json_at(comparison, "interval")));
		tb_table_take(table,
			      tb_format("%s%s%s", tb_json_text_or(comparison, "verdict", "?"),
					reason ? ": " : "", reason ? reason : ""));
	}
	tb_document_add(document, TB_PARAGRAPH,
			"The ratio is the new cost over the base's, so above 1 is worse.");
}
