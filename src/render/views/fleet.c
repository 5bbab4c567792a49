/* A fleet's slow nodes, those that are set up differently, and those that wrote no report. */
#include "render/views/views.h"
#include "util/number.h"

static void add_slow_nodes(struct tb_table *table, const struct tb_fleet *fleet)
{
	tb_table_column(table, "slow node", TB_LEFT);
	tb_table_column(table, "rows", TB_LEFT);
	tb_table_column(table, "worst ratio", TB_LEFT);
	tb_table_column(table, "in", TB_LEFT);
	TB_EACH(slow, &fleet->slow) {
		tb_table_cell(table, slow->node);
		tb_table_number(table, slow->rows);
		tb_table_cell(table, tb_show_number(slow->worst_ratio).text);
		tb_table_cell(table, slow->worst_id);
	}
}

static void add_odd_nodes(struct tb_table *table, const struct tb_fleet *fleet)
{
	tb_table_column(table, "odd node", TB_LEFT);
	tb_table_column(table, "what differs", TB_LEFT);
	tb_table_column(table, "here", TB_LEFT);
	tb_table_column(table, "on most", TB_LEFT);
	TB_EACH(odd, &fleet->odd) {
		tb_table_cell(table, odd->node);
		tb_table_cell(table, odd->field);
		tb_table_cell(table, odd->value);
		tb_table_cell(table, odd->usual);
	}
}

void tb_view_fleet(struct tb_document *document, const struct tb_report *report)
{
	const struct tb_fleet *fleet = &report->fleet;
	if (!TB_PRESENT(report->fleet))
		return;
	tb_document_add(document, TB_HEADING, "%g nodes against their median: %zu slow",
			fleet->nodes, fleet->slow.count);
	add_slow_nodes(tb_document_table(document), fleet);
	add_odd_nodes(tb_document_table(document), fleet);
	if (fleet->silent.count == 0)
		return;
	char *silent = tb_strings_join(&fleet->silent, ", ");
	tb_document_add(document, TB_PARAGRAPH, "No report from: %s", silent);
	free(silent);
}
