#include "render/document.h"
#include "util/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void tb_document_add(struct tb_document *document, enum tb_block_kind kind, const char *format, ...)
{
	struct tb_block *block = TB_PUSH(document);
	va_list args;
	va_start(args, format);
	block->kind = kind;
	if (vasprintf(&block->text, format, args) < 0)
		tb_out_of_memory();
	va_end(args);
}

struct tb_table *tb_document_table(struct tb_document *document)
{
	struct tb_block *block = TB_PUSH(document);
	block->kind = TB_TABLE;
	block->table = tb_alloc(1, sizeof(*block->table));
	return block->table;
}

struct tb_table *tb_document_facts(struct tb_document *document)
{
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, NULL, TB_LEFT);
	tb_table_column(table, NULL, TB_LEFT);
	return table;
}

void tb_table_column(struct tb_table *table, const char *heading, enum tb_align align)
{
	*TB_PUSH(&table->columns) = (struct tb_column){ tb_strdup(heading), align };
}

void tb_table_columns(struct tb_table *table, const char *headings)
{
	TB_EACH_PART(heading, headings, "|")
		tb_table_column(table, heading + (*heading == '>'),
				*heading == '>' ? TB_RIGHT : TB_LEFT);
}

void tb_table_cell(struct tb_table *table, const char *text)
{
	tb_strings_add(&table->cells, text ? text : "");
}

void tb_table_take(struct tb_table *table, char *owned)
{
	tb_strings_take(&table->cells, owned ? owned : tb_strdup(""));
}

void tb_table_number(struct tb_table *table, double number)
{
	tb_table_cell(table, isnan(number) ? NULL : tb_show_exact(number).text);
}

void tb_table_fact(struct tb_table *table, const char *name, const char *value)
{
	if (value && *value) {
		tb_table_cell(table, name);
		tb_table_cell(table, value);
	}
}

void tb_table_take_fact(struct tb_table *table, const char *name, char *owned)
{
	tb_table_fact(table, name, owned);
	free(owned);
}

void tb_document_mark_from(struct tb_document *document, size_t first,
			   enum tb_prominence prominence)
{
	for (size_t i = first; i < document->count; i++)
		document->items[i].prominence = prominence;
}

static void empty_table(struct tb_table *table)
{
	TB_EACH(column, &table->columns)
		free(column->heading);
	free(table->columns.items);
	tb_strings_free(&table->cells);
}

static void free_block(struct tb_block *block)
{
	if (block->table)
		empty_table(block->table);
	free(block->table);
	free(block->text);
}

size_t tb_document_cut(struct tb_document *document, size_t most)
{
	size_t dropped = 0;
	for (; document->count > most; dropped++)
		free_block(&document->items[--document->count]);
	return dropped;
}

static void drop_empty_columns(struct tb_table *table)
{
	size_t columns = table->columns.count;
	size_t kept = 0;
	bool *used = tb_alloc(columns, sizeof(*used));
	for (size_t i = 0; columns && i < table->cells.count; i++)
		if (table->cells.items[i][0])
			used[i % columns] = true;
	for (size_t i = 0; columns && i < table->cells.count; i++) {
		if (used[i % columns])
			table->cells.items[kept++] = table->cells.items[i];
		else
			free(table->cells.items[i]);
	}
	table->cells.count = kept;
	table->columns.count = 0;
	for (size_t i = 0; i < columns; i++) {
		if (used[i])
			table->columns.items[table->columns.count++] = table->columns.items[i];
		else
			free(table->columns.items[i].heading);
	}
	free(used);
}

void tb_document_tidy(struct tb_document *document)
{
	size_t kept = 0;
	TB_EACH(block, document) {
		if (block->table)
			drop_empty_columns(block->table);
		if (block->table && tb_table_rows(block->table) == 0)
			free_block(block);
		else
			document->items[kept++] = *block;
	}
	document->count = kept;
}

void tb_document_free(struct tb_document *document)
{
	TB_EACH(block, document)
		free_block(block);
	free(document->items);
}

void tb_table_transpose(struct tb_table *table)
{
	struct tb_table turned = { 0 };
	size_t rows = tb_table_rows(table), columns = table->columns.count;
	tb_table_column(&turned, table->columns.items[0].heading, TB_LEFT);
	for (size_t row = 0; row < rows; row++)
		tb_table_column(&turned, tb_table_at(table, row, 0),
				table->columns.items[columns - 1].align);
	for (size_t column = 1; column < columns; column++) {
		tb_table_cell(&turned, table->columns.items[column].heading);
		for (size_t row = 0; row < rows; row++)
			tb_table_cell(&turned, tb_table_at(table, row, column));
	}
	empty_table(table);
	*table = turned;
}
