/* GitHub's Markdown, with the answer first so that cutting the end loses least. */
#include "render/escape.h"
#include "render/formats.h"
#include "render/view.h"
#include "util/unicode.h"

static void add_table(struct tb_text *out, const struct tb_table *table)
{
	TB_EACH(column, &table->columns) {
		tb_text_add(out, "| ");
		tb_add_markdown_text(out, column->heading);
		tb_text_add(out, " ");
	}
	tb_text_add(out, "|\n");
	TB_EACH(column, &table->columns)
		tb_text_add(out, "| %s ", column->align == TB_RIGHT ? "--:" : "---");
	for (size_t i = 0; i < table->cells.count; i++) {
		tb_text_add(out, "%s| ", i % table->columns.count ? "" : "|\n");
		tb_add_markdown_text(out, table->cells.items[i]);
		tb_text_add(out, " ");
	}
	tb_text_add(out, "|");
}

static void add_finding(struct tb_text *out, const struct tb_finding *finding)
{
	tb_text_add(out, "- **");
	tb_add_markdown_text(out, tb_severity_names[finding->severity]);
	tb_text_add(out, "** (");
	tb_add_markdown_text(out, finding->id);
	tb_text_add(out, "): ");
	tb_add_markdown_text(out, finding->message);
	tb_text_add(out, ". **Fix:** ");
	tb_add_markdown_text(out, finding->fix);
}

/* Indented, since no text can end such a block early. */
static void add_code(struct tb_text *out, const char *code)
{
	const char *before = "";
	TB_EACH_PART(line, code, "\n") {
		char *safe = tb_printable(line);
		tb_text_add(out, "%s    %s", before, safe);
		free(safe);
		before = "\n";
	}
}

static void add_block(struct tb_text *out, const struct tb_block *block)
{
	tb_text_add(out, "%s%s", out->length ? "\n" : "", block->kind == TB_HEADING ? "### " : "");
	if (block->kind == TB_TABLE)
		add_table(out, block->table);
	else if (block->kind == TB_FINDING)
		add_finding(out, block->finding);
	else if (block->kind == TB_CODE)
		add_code(out, block->text);
	else
		tb_add_markdown_text(out, block->text);
	tb_text_add(out, "\n");
}

char *tb_render_markdown(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	struct tb_document document = tb_view(report, TB_ROOM_FOR_CURVES);
	struct tb_text out = { 0 };
	TB_EACH(block, &document)
		if (block->prominence == TB_LEADS)
			add_block(&out, block);
	TB_EACH(block, &document)
		if (block->prominence != TB_LEADS)
			add_block(&out, block);
	tb_document_free(&document);
	return tb_text_take(&out);
}
