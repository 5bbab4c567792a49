/* What a report says to people, in blocks of plain text that each format lays out its own way. */
#pragma once

#include "report/conclusions.h"
#include "report/report.h"
#include "util/text.h"

enum tb_align { TB_LEFT, TB_RIGHT };

struct tb_column {
	char *heading; /* NULL in a table of facts, which has no heading line */
	enum tb_align align;
};

struct tb_table {
	TB_VECTOR(struct tb_column) columns;
	struct tb_strings cells; /* row after row */
};

/* A gap is an empty line in text, and nothing elsewhere. */
enum tb_block_kind { TB_HEADING, TB_PARAGRAPH, TB_CODE, TB_TABLE, TB_FINDING, TB_GAP };

/* A page shows the answer first, then its charts, then what follows, and folds the rest away. */
enum tb_prominence { TB_FOLLOWS, TB_LEADS, TB_FOLDED };

struct tb_block {
	enum tb_block_kind kind;
	char *text;
	struct tb_table *table;
	const struct tb_finding *finding;
	enum tb_prominence prominence;
};

TB_NAMED_VECTOR(tb_document, struct tb_block);

void tb_document_add(struct tb_document *document, enum tb_block_kind kind, const char *format, ...)
	TB_PRINTF(3);
struct tb_table *tb_document_table(struct tb_document *document);
/* A table of two columns with no headings, for tb_table_fact(). */
struct tb_table *tb_document_facts(struct tb_document *document);
/* Marks the blocks from number `first` on. */
void tb_document_mark_from(struct tb_document *document, size_t first,
			   enum tb_prominence prominence);
/* Keeps at most that many blocks, and returns how many it dropped. */
size_t tb_document_cut(struct tb_document *document, size_t most);
/* Drops empty columns and tables, so that a view can offer more than it fills. */
void tb_document_tidy(struct tb_document *document);
void tb_document_free(struct tb_document *document);

void tb_table_column(struct tb_table *table, const char *heading, enum tb_align align);
/* Several, as in "name|>count": one that starts with ">" is aligned right. */
void tb_table_columns(struct tb_table *table, const char *headings);
/* Fills the next cell; a row ends after its last column. NULL leaves it empty. */
void tb_table_cell(struct tb_table *table, const char *text);
/* The same with a new string, which the table frees. */
void tb_table_take(struct tb_table *table, char *owned);
/* The same with an exact number. NAN leaves it empty. */
void tb_table_number(struct tb_table *table, double number);
/* Makes rows of all columns but the first, whose cells become the headings. */
void tb_table_transpose(struct tb_table *table);
/* Adds a row to a table of facts, unless `value` is NULL or empty. */
void tb_table_fact(struct tb_table *table, const char *name, const char *value);
/* The same with a new string, which it frees. */
void tb_table_take_fact(struct tb_table *table, const char *name, char *owned);

static inline size_t tb_table_rows(const struct tb_table *table)
{
	return table->columns.count ? table->cells.count / table->columns.count : 0;
}

static inline const char *tb_table_at(const struct tb_table *table, size_t row, size_t column)
{
	return table->cells.items[row * table->columns.count + column];
}

static inline bool tb_table_has_headings(const struct tb_table *table)
{
	return table->columns.items[0].heading != NULL;
}
