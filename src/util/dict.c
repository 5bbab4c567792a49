#include "util/dict.h"

#include <math.h>

#include "util/number.h"

const struct tb_entry *tb_dict_find(const struct tb_dict *dict, const char *name)
{
	TB_EACH(entry, dict)
		if (tb_equal(entry->name, name))
			return entry;
	return NULL;
}

const char *tb_dict_text(const struct tb_dict *dict, const char *name)
{
	const struct tb_entry *entry = tb_dict_find(dict, name);
	return entry && entry->kind == TB_TEXT_ENTRY ? entry->text : NULL;
}

double tb_dict_number(const struct tb_dict *dict, const char *name)
{
	const struct tb_entry *entry = tb_dict_find(dict, name);
	return entry ? entry->number : NAN;
}

static struct tb_entry copy_entry(const struct tb_entry *entry)
{
	return (struct tb_entry){ tb_strdup(entry->name), entry->kind, tb_strdup(entry->text),
				  entry->number };
}

static void free_entry(struct tb_entry *entry)
{
	free(entry->name);
	free(entry->text);
}

void tb_dict_append(struct tb_dict *dict, const struct tb_entry *entry)
{
	struct tb_entry copy = copy_entry(entry);
	*TB_PUSH(dict) = copy;
}

void tb_dict_set(struct tb_dict *dict, const struct tb_entry *entry)
{
	struct tb_entry *known = (struct tb_entry *)tb_dict_find(dict, entry->name);
	if (!known) {
		tb_dict_append(dict, entry);
		return;
	}
	/* Copied first, since `entry` may borrow from the one that it replaces. */
	struct tb_entry copy = copy_entry(entry);
	free_entry(known);
	*known = copy;
}

void tb_dict_set_text(struct tb_dict *dict, const char *name, const char *text)
{
	enum tb_entry_kind kind = text ? TB_TEXT_ENTRY : TB_NULL_ENTRY;
	tb_dict_set(dict, &(struct tb_entry){ (char *)name, kind, (char *)text, NAN });
}

void tb_dict_set_number(struct tb_dict *dict, const char *name, double number)
{
	if (isfinite(number))
		tb_dict_set(dict,
			    &(struct tb_entry){ (char *)name, TB_NUMBER_ENTRY, NULL, number });
	else
		tb_dict_set_text(dict, name, NULL);
}

void tb_dict_set_parsed(struct tb_dict *dict, const char *name, const char *text)
{
	double number;
	if (tb_parse_real(text, &number) && tb_equal(tb_show_exact(number).text, text))
		tb_dict_set_number(dict, name, number);
	else
		tb_dict_set_text(dict, name, text);
}

void tb_dict_set_shown(struct tb_dict *dict, const struct tb_entry *entry)
{
	char *text = tb_entry_show(entry);
	tb_dict_set_text(dict, entry->name, text);
	free(text);
}

struct tb_dict tb_dict_copy(const struct tb_dict *dict)
{
	struct tb_dict copy = { 0 };
	TB_EACH(entry, dict)
		tb_dict_append(&copy, entry);
	return copy;
}

void tb_dict_free(struct tb_dict *dict)
{
	TB_EACH(entry, dict)
		free_entry(entry);
	free(dict->items);
	*dict = (struct tb_dict){ 0 };
}

char *tb_entry_show(const struct tb_entry *entry)
{
	if (!entry)
		return NULL;
	if (entry->kind == TB_NUMBER_ENTRY)
		return tb_strdup(tb_show_exact(entry->number).text);
	return tb_strdup(entry->text);
}

char *tb_placeholder_value(const struct tb_dict *dict, const char *text)
{
	if (*text != '{')
		return NULL;
	size_t length = strcspn(text + 1, "{}");
	if (text[length + 1] != '}')
		return NULL;
	char *name = tb_strndup(text + 1, length);
	char *value = tb_entry_show(tb_dict_find(dict, name));
	free(name);
	return value;
}

char *tb_dict_substitute(const struct tb_dict *dict, const char *text)
{
	struct tb_text result = { 0 };
	for (; *text; text++) {
		char *value = tb_placeholder_value(dict, text);
		if (!value) {
			tb_text_bytes(&result, text, 1);
			continue;
		}
		tb_text_add(&result, "%s", value);
		free(value);
		text += strcspn(text, "}");
	}
	return tb_text_take(&result);
}
