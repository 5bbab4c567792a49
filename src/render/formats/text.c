/* A document for a terminal or a log. */
#include "advice/advice.h"
#include "render/formats.h"
#include "render/view.h"
#include "util/unicode.h"

enum { GUTTER = 2, NARROWEST_WRAPPED = 16, PROSE_COLUMNS = 100 };
/* A brief view fits one screen. */
enum { SCREEN_LINES = 50, MOST_PROBLEMS = 10 };

/* ANSI styles. */
#define PLAIN "0"
#define BOLD "1"
#define BOLD_RED "1;31"
#define BOLD_YELLOW "1;33"

struct page {
	struct tb_text out;
	const struct tb_terminal *terminal;
};

/* Continues the line from column `indent`. Breaks at spaces to stay within `limit`, unless 0. */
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

/* Only text in the last column may go on in the next line. */
static bool wraps(const struct tb_table *table, size_t column)
{
	return column + 1 == table->columns.count && table->columns.items[column].align == TB_LEFT;
}

static void add_line(struct page *page, const struct tb_table *table, const size_t *widths,
		     size_t row)
{
	size_t start = 0;
	for (size_t column = 0; column < table->columns.count; column++) {
		const char *text = cell(table, row, column);
		int padding =
			(int)(widths[column] - TB_MIN(shown_width(page, text), widths[column]));
		if (table->columns.items[column].align == TB_RIGHT) {
			tb_text_add(&page->out, "%*s", padding, "");
			padding = 0;
		}
		add_wrapped(page, text, start, wraps(table, column) ? page->terminal->columns : 0);
		tb_text_add(&page->out, "%*s", padding + GUTTER, "");
		start += widths[column] + GUTTER;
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

static size_t column_width(const struct page *page, const struct tb_table *table, size_t column)
{
	enum { WIDEST_PADDED = 200 }; /* so that one huge cell does not pad every row */
	size_t widest = 0;
	for (size_t row = 0; row <= tb_table_rows(table); row++) {
		size_t width = shown_width(page, cell(table, row, column));
		widest = TB_MAX(widest, width);
	}
	return TB_MIN(widest, WIDEST_PADDED);
}

static void add_table(struct page *page, const struct tb_table *table)
{
	size_t columns = table->columns.count;
	size_t *widths = tb_alloc(columns, sizeof(*widths));
	size_t needed = GUTTER * (columns - 1);
	for (size_t column = 0; column < columns; column++) {
		widths[column] = column_width(page, table, column);
		needed += wraps(table, column) ? TB_MIN(widths[column], NARROWEST_WRAPPED)
					       : widths[column];
	}
	bool fits = !page->terminal->columns || needed <= page->terminal->columns;
	if (fits && tb_table_has_headings(table))
		add_line(page, table, widths, 0);
	for (size_t row = 1; row <= tb_table_rows(table); row++) {
		if (fits)
			add_line(page, table, widths, row);
		else
			add_record(page, table, row);
	}
	free(widths);
}

static void add_finding(struct page *page, const struct tb_finding *finding)
{
	enum { LABEL = sizeof("warning: ") - 1 };
	static const char *const styles[] = {
		[TB_INFO] = BOLD, [TB_WARNING] = BOLD_YELLOW, [TB_ERROR] = BOLD_RED
	};
	char *message = tb_format("%s [%s]", tb_text_or(finding->message, ""),
				  tb_text_or(finding->id, "?"));
	set_style(page, styles[finding->severity]);
	tb_text_add(&page->out, "%7s:", tb_severity_names[finding->severity]);
	set_style(page, PLAIN);
	tb_text_add(&page->out, " ");
	add_prose(page, message, LABEL);
	end_line(page);
	free(message);
	if (!finding->fix || !*finding->fix)
		return;
	tb_text_add(&page->out, "%7s: ", "fix");
	if (tb_fix_is_for_shell(finding))
		add_wrapped(page, finding->fix, LABEL, 0);
	else
		add_prose(page, finding->fix, LABEL);
	end_line(page);
}

static void add_block(struct page *page, const struct tb_block *block)
{
	switch (block->kind) {
	case TB_HEADING:
		set_style(page, BOLD);
		add_prose(page, block->text, 0);
		set_style(page, PLAIN);
		end_line(page);
		break;
	case TB_PARAGRAPH:
		add_prose(page, block->text, 0);
		end_line(page);
		break;
	case TB_CODE:
		TB_EACH_PART(line, block->text, "\n") {
			add_wrapped(page, line, 0, 0);
			end_line(page);
		}
		break;
	case TB_TABLE:
		add_table(page, block->table);
		break;
	case TB_FINDING:
		add_finding(page, block->finding);
		break;
	case TB_GAP:
		break;
	}
}

static bool stands_apart(enum tb_block_kind previous, enum tb_block_kind kind)
{
	if (kind == TB_GAP)
		return false;
	if (previous == TB_GAP || kind == TB_HEADING ||
	    (kind == TB_FINDING) != (previous == TB_FINDING))
		return true;
	return kind == TB_TABLE && previous == TB_TABLE;
}

/* Frees the document. */
static char *lay_out(struct tb_document document, const struct tb_terminal *terminal)
{
	struct page page = { .terminal = terminal };
	TB_EACH(block, &document) {
		if (block != document.items && stands_apart(block[-1].kind, block->kind))
			end_line(&page);
		add_block(&page, block);
	}
	tb_document_free(&document);
	return tb_text_take(&page.out);
}

static size_t count_lines(const char *text)
{
	size_t lines = 0;
	for (; *text; text++)
		if (*text == '\n')
			lines++;
	return lines;
}

/* The gravest problem is shown even if it does not fit. */
static char *fit_on_screen(const struct tb_report *report, const struct tb_terminal *terminal)
{
	size_t problems = MOST_PROBLEMS;
	char *text = lay_out(tb_view_briefly(report, problems), terminal);
	while (count_lines(text) > SCREEN_LINES && problems > 1)
		tb_replace(&text, lay_out(tb_view_briefly(report, --problems), terminal));
	return text;
}

char *tb_render_text(const struct tb_report *report, const struct tb_terminal *terminal)
{
	if (tb_has_brief_view(report) && !report->wants_details)
		return fit_on_screen(report, terminal);
	return lay_out(tb_view(report, TB_ROOM_FOR_CURVES), terminal);
}
