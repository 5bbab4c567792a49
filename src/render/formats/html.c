/* One page that needs no network and runs no script: the answer, the pictures, then the tables. */
#include "render/charts/charts.h"
#include "render/comparisons.h"
#include "render/escape.h"
#include "render/formats.h"
#include "render/view.h"

/* The text of page.css. */
extern const char tb_page_style[];

static void add_cell(struct tb_text *out, const char *tag, const struct tb_column *column,
		     const char *text)
{
	enum { LONGEST_LABEL = 40 };
	const char *markup = "<{}>{}</{}>";
	if (column->align == TB_RIGHT)
		markup = "<{} class=\"right\">{}</{}>";
	else if (text && strlen(text) > LONGEST_LABEL && strchr(text, ' '))
		markup = "<{} class=\"prose\">{}</{}>";
	tb_add_markup(out, markup, tag, text, tag);
}

static void add_table(struct tb_text *out, const struct tb_table *table)
{
	tb_text_add(out, "<div class=\"wide\"><table%s>",
		    table->ends_in_note ? " class=\"noted\"" : "");
	if (tb_table_has_headings(table)) {
		tb_text_add(out, "\n<tr>");
		TB_EACH(column, &table->columns)
			add_cell(out, "th", column, column->heading);
	}
	for (size_t row = 0; row < tb_table_rows(table); row++) {
		tb_text_add(out, "\n<tr>");
		for (size_t column = 0; column < table->columns.count; column++)
			add_cell(out, "td", &table->columns.items[column],
				 tb_table_at(table, row, column));
	}
	tb_text_add(out, "</table></div>");
}

static void add_finding(struct tb_text *out, const struct tb_finding *finding)
{
	const char *name = tb_severity_names[finding->severity];
	tb_add_markup(
		out,
		"<div class=\"finding {}\"><b>{}:</b> {} <small>{}</small><br><b>fix:</b> {}</div>",
		name, name, finding->message, finding->id, finding->fix);
}

static void add_code(struct tb_text *out, const char *code)
{
	const char *before = "<pre>{}";
	TB_EACH_PART(line, code, "\n") {
		tb_add_markup(out, before, line);
		before = "\n{}";
	}
	tb_text_add(out, "</pre>");
}

static void add_blocks(struct tb_text *out, const struct tb_document *document,
		       enum tb_prominence prominence)
{
	TB_EACH(block, document) {
		if (block->prominence != prominence)
			continue;
		if (block->kind == TB_TABLE)
			add_table(out, block->table);
		else if (block->kind == TB_FINDING)
			add_finding(out, block->finding);
		else if (block->kind == TB_CODE)
			add_code(out, block->text);
		else
			tb_add_markup(out, block->kind == TB_HEADING ? "<h2>{}</h2>" : "<p>{}</p>",
				      block->text);
		tb_text_add(out, "\n");
	}
}

static void add_rest(struct tb_text *out, const struct tb_report *report,
		     const struct tb_document *document)
{
	tb_chart_history(out, report);
	tb_chart_trade_offs(out, report);
	tb_chart_shares(out, report);
	tb_chart_threads(out, report);
	tb_chart_flames(out, report);
	tb_chart_streams(out, report);
	tb_chart_cores(out, report);
	tb_chart_matrices(out, report);
	tb_chart_fleet(out, report);
	bool has_curves = tb_chart_machines(out, report, false);
	tb_chart_ratios(out, report);
	if (!has_curves)
		tb_chart_scaling(out, report);
	tb_chart_heat_maps(out, report);
	add_blocks(out, document, TB_FOLLOWS);
}

static void add_ranking(struct tb_text *out, const struct tb_report *report,
			const struct tb_document *document)
{
	tb_chart_rankings(out, report);
	add_blocks(out, document, TB_FOLLOWS);
	tb_chart_machines(out, report, true);
	tb_text_add(out, "<details><summary>Every curve and row</summary>\n");
	tb_chart_machines(out, report, false);
	add_blocks(out, document, TB_FOLDED);
	tb_text_add(out, "</details>\n");
}

char *tb_render_html(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	struct tb_document document = tb_view(report, TB_ROOM_FOR_ROWS);
	struct tb_text out = { 0 };
	const char *label = tb_text_or(report->label, "");
	char *title = tb_format("tbench %s%s%s", tb_text_or(tb_kind_names[report->kind], "report"),
				*label ? ": " : "", label);
	tb_text_add(&out,
		    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
		    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		    "style-src 'unsafe-inline'\">\n");
	tb_add_markup(&out, "<title>{}</title>", title);
	tb_text_add(&out, "\n<style>\n%s</style></head><body>\n", tb_page_style);
	tb_add_markup(&out, "<h1>{}</h1><small>{}</small>", title, report->created);
	add_blocks(&out, &document, TB_LEADS);
	if (tb_ranks_machines(report))
		add_ranking(&out, report, &document);
	else
		add_rest(&out, report, &document);
	tb_text_add(&out, "</body></html>\n");
	tb_document_free(&document);
	free(title);
	return tb_text_take(&out);
}
