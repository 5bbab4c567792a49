/* One page that needs no network and runs no script: the answer, the pictures, then the tables. */
#include "render/charts/charts.h"
#include "render/comparisons.h"
#include "render/escape.h"
#include "render/formats.h"
#include "render/view.h"
#include "util/unicode.h"

/* The text of page.css. */
extern const char tb_page_style[];

/* `label` goes in front of the text where the table is stacked. */
static void add_cell(struct tb_text *out, const char *tag, const struct tb_column *column,
		     const char *label, const char *text)
{
	enum { LONGEST_LABEL = 40 };
	tb_text_add(out, "<%s", tag);
	if (column->align == TB_RIGHT)
		tb_text_add(out, " class=\"right\"");
	else if (text && strlen(text) > LONGEST_LABEL && strchr(text, ' '))
		tb_text_add(out, " class=\"prose\"");
	if (label && *label)
		tb_add_markup(out, " data-label=\"{}\"", label);
	tb_add_markup(out, ">{}</{}>", text, tag);
}

/* Words wrap, but only down to a width that can still be read. Figures do not wrap. */
static size_t least_width(const struct tb_column *column, const char *text)
{
	enum { NARROWEST_PROSE = 14 };
	size_t width = tb_display_width(tb_text_or(text, ""));
	if (column->align == TB_RIGHT)
		return width;
	width = TB_MIN(width, NARROWEST_PROSE);
	TB_EACH_PART(word, tb_text_or(text, ""), " ")
		width = TB_MAX(width, tb_display_width(word));
	return width;
}

static bool fits_a_phone(const struct tb_table *table)
{
	enum { PHONE_CHARACTERS = 38, PADDING = 2 };
	size_t sum = 0;
	for (size_t i = 0; i < table->columns.count; i++) {
		const struct tb_column *column = &table->columns.items[i];
		size_t width = least_width(column, column->heading);
		for (size_t row = 0; row < tb_table_rows(table); row++)
			width = TB_MAX(width, least_width(column, tb_table_at(table, row, i)));
		sum += width + PADDING;
	}
	return sum <= PHONE_CHARACTERS;
}

/* On a phone, each row of a stacked table is a paragraph of labelled values. */
static void add_table(struct tb_text *out, const struct tb_table *table)
{
	bool is_stacked = !fits_a_phone(table);
	tb_text_add(out, "<div class=\"wide\"><table%s>", is_stacked ? " class=\"stacked\"" : "");
	if (tb_table_has_headings(table)) {
		tb_text_add(out, "\n<tr>");
		TB_EACH(column, &table->columns)
			add_cell(out, "th", column, NULL, column->heading);
	}
	for (size_t row = 0; row < tb_table_rows(table); row++) {
		tb_text_add(out, "\n<tr>");
		for (size_t i = 0; i < table->columns.count; i++) {
			const struct tb_column *column = &table->columns.items[i];
			bool is_title = i == 0 && column->align != TB_RIGHT;
			add_cell(out, "td", column,
				 is_stacked && !is_title ? column->heading : NULL,
				 tb_table_at(table, row, i));
		}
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
