/* What each runtime will do, with those that do the same for the same reason on one line. */
#include <math.h>

#include "render/views/view.h"
#include "util/index.h"
#include "util/number.h"

struct group {
	const cJSON *first;
	struct tb_text names;
};

static int most_threads_first(const void *a, const void *b)
{
	const cJSON *x = ((const struct group *)a)->first, *y = ((const struct group *)b)->first;
	double order =
		fmax(tb_json_number(y, "threads"), 0) - fmax(tb_json_number(x, "threads"), 0);
	return order != 0 ? (order > 0) - (order < 0)
			  : strcmp(tb_json_text_or(x, "because", ""),
				   tb_json_text_or(y, "because", ""));
}

void tb_view_runtimes(struct tb_document *document, const cJSON *runtimes)
{
	TB_VECTOR(struct group) groups = { 0 };
	struct tb_index keys = { 0 };
	TB_EACH_JSON(runtime, runtimes) {
		char *key = tb_format("%g %s", tb_json_number(runtime, "threads"),
				      tb_json_text_or(runtime, "because", ""));
		size_t number = tb_index_add(&keys, key);
		if (number >= groups.count)
			TB_PUSH(&groups)->first = runtime;
		tb_text_add(&groups.items[number].names, " %s%s",
			    tb_json_text_or(runtime, "name", "?"),
			    cJSON_IsFalse(tb_json_at(runtime, "confirmed")) ? "*" : "");
		free(key);
	}
	if (groups.items)
		qsort(groups.items, groups.count, sizeof(*groups.items), most_threads_first);
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "Threads", TB_RIGHT);
	tb_table_column(table, "that runtimes will start here, and why (* unconfirmed)", TB_LEFT);
	TB_EACH(group, &groups) {
		tb_table_cell(table, tb_show_exact(tb_json_number(group->first, "threads")).text);
		tb_table_take(table,
			      tb_format("%s:%s", tb_json_text_or(group->first, "because", "?"),
					group->names.data));
		free(group->names.data);
	}
	free(groups.items);
	tb_index_free(&keys);
}
