/* A document for a terminal or a log. */
#include "render/formats.h"
#include "render/views/view.h"
#include "util/unicode.h"

enum { GUTTER = 2, NARROWEST_WRAPPED = 16, PROSE_COLUMNS = 100 };

struct page {
	struct tb_text out;
	const struct tb_terminal *terminal;
};

/* Continues the line from column `indent`, and breaks at spaces to stay within `limit`, if not 0.
 */
static void add_wrapped(struct page *page, const char *raw, size_t indent, size_t limit)
{
	char *text = tb_terminal_text(page->terminal, raw), *rest = text;
	size_t column = indent;
	for (const char *word; (word = strsep(&rest, " "));) {
		size_t width = tb_display_width(word);
		if (word != text && limit && column + 1 + width > limit) {
			tb_text_add(&page->out, "\n%*s", (int)indent, "");
			column = indent;
		} else if (word != text) {
			tb_text_add(&page->out, " ");
			column++;
		}
		tb_text_add(&page->out, "%s", word);
		column += width;
	}
	free(text);
}

static void add_prose(struct page *page, const char *text, size_t indent)
{
	add_wrapped(page, text, indent, TB_MIN(page->terminal->columns, PROSE_COLUMNS));
}

static void end_line(struct page *page)
{
	while (page->out.length && page->out.data[page->out.length - 1] == ' ')
		page->out.length--;
	tb_text_add(&page->out, "\n");
}

static void set_style(struct page *page, const char *code)
{
	if (page->terminal->colour)
		tb_text_add(&page->out, "\033[%sm", code);
}

static size_t shown_width(const struct page *page, const char *raw)
{
	char *text = tb_terminal_text(page->terminal, raw);
	size_t width = tb_display_width(text);
	free(text);
	return width;
}

/* Row 0 is the headings. */
static const char *cell(const struct tb_table *table, size_t row, size_t column)
{
	const char *text =
		row ? tb_table_at(table, row - 1, column) : table->columns.items[column].heading;
	return text ? text : "";
}

static void add_line(struct page *page, const struct tb_table *table, const size_t *widths,
		     size_t row)
{
	size_t start = 0;
	for (size_t column = 0; column < table->columns.count; start += widths[column++] + GUTTER) {
		const char *text = cell(table, row, column);
		size_t width = shown_width(page, text),
		       padding = widths[column] - TB_MIN(width, widths[column]);
		bool right = table->columns.items[column].align == TB_RIGHT,
		     last = column + 1 == table->columns.count;
		tb_text_add(&page->out, "%*s", right ? (int)padding : 0, "");
		add_wrapped(page, text, start, last && !right ? page->terminal->columns : 0);
		if (!last)
			tb_text_add(&page->out, "%*s", (int)(right ? 0 : padding) + GUTTER, "");
	}
	end_line(page);
}

/* For a terminal that is too narrow for the columns. */
static void add_record(struct page *page, const struct tb_table *table, size_t row)
{
	struct tb_text record = { 0 };
	for (size_t column = 0; column < table->columns.count; column++) {
		const char *heading = cell(table, 0, column), *text = cell(table, row, column);
		if (*text) {
			tb_text_separate(&record, *heading ? ", " : ": ");
			tb_text_add(&record, "%s%s%s", heading, *heading ? " " : "", text);
		}
	}
	tb_text_add(&page->out, "- ");
	add_prose(page, record.data ? record.data : "", 2);
	end_line(page);
	free(record.data);
}

static void add_table(struct page *page, const struct tb_table *table)
{
	enum { WIDEST_PADDED = 200 }; /* so that one huge cell does not pad every row */
	size_t columns = table->columns.count, rows = tb_table_rows(table), needed = 0;
	size_t *widths = tb_alloc(columns, sizeof(*widths));
	for (size_t column = 0; column < columns; column++) {
		for (size_t row = 0; row <= rows; row++) {
			size_t width = shown_width(page, cell(table, row, column));
			widths[column] = TB_MAX(widths[column], TB_MIN(width, WIDEST_PADDED));
		}
		bool last = column + 1 == columns,
		     wraps = last && table->columns.items[column].align == TB_LEFT;
		needed += (wraps ? TB_MIN(widths[column], NARROWEST_WRAPPED) : widths[column]) +
			  (last ? 0 : GUTTER);
	}
	bool fits = !page->terminal->columns || needed <= page->terminal->columns;
	for (size_t row = fits && tb_table_has_headings(table) ? 0 : 1; row <= rows; row++) {
		if (fits)
			add_line(page, table, widths, row);
		else
			add_record(page, table, row);
	}
	free(widths);
}

static void add_finding(struct page *page, const cJSON *finding)
{
	enum { LABEL = 9 };
	const char *severity = tb_json_text_or(finding, "severity", "info"),
		   *fix = tb_json_text(finding, "fix");
	int level = tb_index_of(tb_severity_names, severity);
	char *message = tb_format("%s [%s]", tb_json_text_or(finding, "message", ""),
				  tb_json_text_or(finding, "id", "?"));
	set_style(page, level == TB_ERROR ? "1;31" : level == TB_WARNING ? "1;33" : "1");
	tb_text_add(&page->out, "%7s:", tb_severity_names[TB_MAX(level, TB_INFO)]);
	set_style(page, "0");
	tb_text_add(&page->out, " ");
	add_prose(page, message, LABEL);
	end_line(page);
	if (fix && *fix) {
		tb_text_add(&page->out, "%7s: ", "fix");
		/* A shell line stays in one piece, to be pasted. */
		add_wrapped(page, fix, LABEL,
			    tb_after(fix, "export ") || tb_after(fix, "unset ")
				    ? 0
				    : TB_MIN(page->terminal->columns, PROSE_COLUMNS));
		end_line(page);
	}
	free(message);
}

static void add_code(struct page *page, const char *code)
{
	char *copy = tb_strdup(code), *rest = copy;
	for (const char *line; (line = strsep(&rest, "\n"));) {
		add_wrapped(page, line, 0, 0);
		end_line(page);
	}
	free(copy);
}

static void add_block(struct page *page, const struct tb_block *block)
{
	switch (block->kind) {
	case TB_HEADING:
		set_style(page, "1");
		add_prose(page, block->text, 0);
		set_style(page, "0");
		end_line(page);
		break;
	case TB_PARAGRAPH:
		add_prose(page, block->text, 0);
		end_line(page);
		break;
	case TB_CODE:
		add_code(page, block->text);
		break;
	case TB_TABLE:
		add_table(page, block->table);
		break;
	case TB_FINDING:
		add_finding(page, block->finding);
		break;
	}
}

static bool stands_apart(enum tb_block_kind previous, enum tb_block_kind kind)
{
	if (kind == TB_HEADING || (kind == TB_FINDING) != (previous == TB_FINDING))
		return true;
	return kind == TB_TABLE && previous == TB_TABLE;
}

char *tb_render_text(const struct tb_report *report, const struct tb_terminal *terminal)
{
	struct tb_document document = tb_view(report);
	struct page page = { .terminal = terminal };
	TB_EACH(block, &document) {
		if (block != document.items && stands_apart(block[-1].kind, block->kind))
			end_line(&page);
		add_block(&page, block);
	}
	tb_document_free(&document);
	return tb_text_take(&page.out);
}
