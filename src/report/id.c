#include "report/id.h"

static void add_encoded(struct tb_text *id, const char *text)
{
	for (; text && *text; text++) {
		if (*text == '/' || *text == '%')
			tb_text_add(id, "%%%02X", (unsigned)*text);
		else
			tb_text_bytes(id, text, 1);
	}
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct tb_entry *)a)->name, ((const struct tb_entry *)b)->name);
}

char *tb_id_make(const char *name, const struct tb_dict *axes)
{
	struct tb_dict sorted = tb_dict_copy(axes);
	struct tb_text id = { 0 };
	if (sorted.items)
		qsort(sorted.items, sorted.count, sizeof(*sorted.items), by_name);
	add_encoded(&id, name);
	TB_EACH(axis, &sorted) {
		char *value = tb_entry_show(axis);
		tb_text_add(&id, "/");
		add_encoded(&id, axis->name);
		tb_text_add(&id, "=");
		add_encoded(&id, value);
		free(value);
	}
	tb_dict_free(&sorted);
	return tb_text_take(&id);
}

char *tb_id_without(const char *id, const char *axis)
{
	if (!axis)
		return tb_strdup(id);
	for (const char *slash = strchr(id, '/'); slash; slash = strchr(slash + 1, '/')) {
		const char *value = tb_after(tb_after(slash + 1, axis), "=");
		if (value)
			return tb_format("%.*s%s", (int)(slash - id), id,
					 value + strcspn(value, "/"));
	}
	return tb_strdup(id);
}

char *tb_id_as_typed(const char *id)
{
	struct tb_text typed = { 0 };
	while (*id) {
		if (tb_after(id, "%2F") || tb_after(id, "%25")) {
			tb_text_add(&typed, "%c", tb_after(id, "%2F") ? '/' : '%');
			id += strlen("%2F");
		} else {
			tb_text_bytes(&typed, id, 1);
			id++;
		}
	}
	return tb_text_take(&typed);
}

char *tb_row_value(const struct tb_row *row, const char *axis)
{
	return tb_entry_show(tb_dict_find(&row->axes, axis));
}

char *tb_row_work(const struct tb_row *row, const char *axis)
{
	return tb_id_without(row->id, axis);
}
