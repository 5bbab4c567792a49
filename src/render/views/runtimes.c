/* What each runtime will do, with those that do the same for the same reason on one line. */
#include <math.h>

#include "render/views/views.h"
#include "util/index.h"
#include "util/number.h"

struct line {
	double threads;
	const char *because;
	struct tb_text names;
};

static int most_threads_first(const void *a, const void *b)
{
	const struct line *x = a;
	const struct line *y = b;
	double excess = fmax(y->threads, 0) - fmax(x->threads, 0);
	if (excess != 0)
		return excess > 0 ? 1 : -1;
	return strcmp(x->because, y->because);
}

void tb_view_runtimes(struct tb_document *document, const struct tb_report *report)
{
	TB_VECTOR(struct line) lines = { 0 };
	struct tb_index keys = { 0 };
	TB_EACH(runtime, &report->machine.runtimes) {
		const char *because = tb_text_or(runtime->because, "?");
		char *key = tb_format("%g %s", runtime->threads, because);
		size_t number = tb_index_add(&keys, key);
		if (number >= lines.count)
			*TB_PUSH(&lines) = (struct line){ runtime->threads, because };
		tb_text_add(&lines.items[number].names, " %s%s", tb_text_or(runtime->name, "?"),
			    runtime->confirmed ? "" : "*");
		free(key);
	}
	if (lines.items)
		qsort(lines.items, lines.count, sizeof(*lines.items), most_threads_first);

	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "Threads", TB_RIGHT);
	tb_table_column(table, "that runtimes will start here, and why (* unconfirmed)", TB_LEFT);
	TB_EACH(line, &lines) {
		tb_table_cell(table, tb_show_exact(line->threads).text);
		tb_table_take(table, tb_format("%s:%s", line->because, line->names.data));
		free(line->names.data);
	}
	free(lines.items);
	tb_index_free(&keys);
}
