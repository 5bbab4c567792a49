/* A fleet's slow nodes, those that are set up differently, and those that wrote no report. */
#include "render/views/views.h"
#include "report/id.h"
#include "util/number.h"

static void add_slow_nodes(struct tb_table *table, const struct tb_fleet *fleet)
{
	tb_table_columns(table, "slow node|rows|worst ratio|in");
	TB_EACH(slow, &fleet->slow) {
		tb_table_cell(table, slow->node);
		tb_table_number(table, slow->rows);
		tb_table_cell(table, tb_show_number(slow->worst_ratio).text);
		tb_table_take(table, tb_id_as_typed(tb_text_or(slow->worst_id, "?")));
	}
}

static void add_odd_nodes(struct tb_table *table, const struct tb_fleet *fleet)
{
	tb_table_columns(table, "odd node|what differs|here|on most");
	TB_EACH(odd, &fleet->odd) {
		tb_table_cell(table, odd->node);
		tb_table_cell(table, odd->field);
		tb_table_cell(table, odd->value);
		tb_table_cell(table, odd->usual);
	}
}

static void add_group(struct tb_document *document, const char *kind,
		      const struct tb_strings *nodes)
{
	char *names = tb_strings_join(nodes, ", ");
	tb_document_add(document, TB_PARAGRAPH, "%s: %s", kind, names);
	free(names);
}

static void add_groups(struct tb_document *document, const struct tb_fleet *fleet)
{
	const struct tb_groups *groups = &fleet->groups;
	char *id = tb_id_as_typed(tb_text_or(groups->id, "?"));
	tb_document_add(
		document, TB_HEADING,
		"%g nodes fall into two groups: %zu are %s times as slow as the other %zu, in %s",
		fleet->nodes, groups->slow.count, tb_show_number(groups->ratio).text,
		groups->fast.count, id);
	free(id);
	add_group(document, "Slow", &groups->slow);
	add_group(document, "Fast", &groups->fast);
}

void tb_view_fleet(struct tb_document *document, const struct tb_report *report)
{
	const struct tb_fleet *fleet = &report->fleet;
	if (!TB_PRESENT(report->fleet))
		return;
	if (TB_PRESENT(fleet->groups))
		add_groups(document, fleet);
	else
		tb_document_add(document, TB_HEADING, "%g nodes against their median: %zu slow",
				fleet->nodes, fleet->slow.count);
	add_slow_nodes(tb_document_table(document), fleet);
	add_odd_nodes(tb_document_table(document), fleet);
	if (fleet->silent.count > 0)
		add_group(document, "No report from", &fleet->silent);
}
