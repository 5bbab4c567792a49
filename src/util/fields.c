/* Records and lists: the types that are made of others. */
#include "util/fields.h"

#include <assert.h>

enum { MOST_FIELDS = 64 }; /* the bits of `fields_read` */

static void init_value(const struct tb_type *type, void *value)
{
	memset(value, 0, type->size);
	if (type->ops->init)
		type->ops->init(type, value);
}

static void unshare_value(const struct tb_type *type, void *value)
{
	if (type->ops->unshare)
		type->ops->unshare(type, value);
}

static void free_value(const struct tb_type *type, void *value)
{
	if (type->ops->free)
		type->ops->free(type, value);
}

static void *member_of(const void *record, const struct tb_field *field)
{
	return (char *)record + field->offset;
}

static uint64_t bit_of(const struct tb_type *type, const struct tb_field *field)
{
	assert(field - type->fields() < MOST_FIELDS);
	return UINT64_C(1) << (field - type->fields());
}

static void init_record(const struct tb_type *type, void *value)
{
	struct tb_record *record = value;
	record->absent = true;
	for (const struct tb_field *field = type->fields(); field->key; field++)
		init_value(field->type, member_of(record, field));
}

static const struct tb_field *field_named(const struct tb_type *type, const char *key)
{
	for (const struct tb_field *field = type->fields(); field->key; field++)
		if (tb_equal(field->key, key))
			return field;
	return NULL;
}

static void read_member(const struct tb_type *type, const cJSON *member, struct tb_record *record)
{
	const struct tb_field *field = field_named(type, member->string);
	/* Of two equal keys the first counts, as in cJSON. */
	if (field && (record->fields_read & bit_of(type, field)))
		return;
	if (field && field->type->ops->read(field->type, member, member_of(record, field))) {
		record->fields_read |= bit_of(type, field);
		return;
	}
	if (!record->unknown_keys)
		record->unknown_keys = cJSON_CreateObject();
	cJSON_AddItemToObject(record->unknown_keys, member->string, cJSON_Duplicate(member, true));
}

static bool read_record(const struct tb_type *type, const cJSON *json, void *value)
{
	struct tb_record *record = value;
	if (!cJSON_IsObject(json))
		return cJSON_IsNull(json);
	record->absent = false;
	record->was_read = true;
	TB_EACH_JSON(member, json)
		read_member(type, member, record);
	return true;
}

static bool is_stated(const struct tb_type *type, const struct tb_field *field,
		      const struct tb_record *record)
{
	if (field->type->ops->is_known(field->type, member_of(record, field)))
		return true;
	if (record->was_read)
		return record->fields_read & bit_of(type, field);
	return !field->left_out || !field->left_out(record);
}

cJSON *tb_record_write(const struct tb_type *type, const void *record)
{
	const struct tb_record *header = record;
	if (header->absent)
		return cJSON_CreateNull();
	cJSON *json = cJSON_CreateObject();
	for (const struct tb_field *field = type->fields(); field->key; field++) {
		if (!is_stated(type, field, header))
			continue;
		cJSON *value = field->type->ops->write(field->type, member_of(record, field));
		cJSON_AddItemToObjectCS(json, field->key, value);
	}
	TB_EACH_JSON(member, header->unknown_keys) {
		const struct tb_field *field = field_named(type, member->string);
		if (!field || !is_stated(type, field, header))
			cJSON_AddItemToObject(json, member->string, cJSON_Duplicate(member, true));
	}
	return json;
}

static bool record_is_known(const struct tb_type *type, const void *value)
{
	(void)type;
	const struct tb_record *record = value;
	return !record->absent;
}

static void unshare_record(const struct tb_type *type, void *value)
{
	struct tb_record *record = value;
	record->unknown_keys = cJSON_Duplicate(record->unknown_keys, true);
	for (const struct tb_field *field = type->fields(); field->key; field++)
		unshare_value(field->type, member_of(record, field));
}

void tb_record_free(const struct tb_type *type, void *record)
{
	tb_record_forget_file(record);
	for (const struct tb_field *field = type->fields(); field->key; field++)
		free_value(field->type, member_of(record, field));
}

const struct tb_type_ops tb_record_ops = { "object",	    init_record,     read_record,
					   tb_record_write, record_is_known, unshare_record,
					   tb_record_free };

void tb_record_start(const struct tb_type *type, void *record)
{
	struct tb_record *header = record;
	init_value(type, record);
	header->absent = false;
}

void tb_record_read(const struct tb_type *type, const cJSON *json, void *record)
{
	init_value(type, record);
	read_record(type, json, record);
}

void tb_record_copy(const struct tb_type *type, void *to, const void *from)
{
	memcpy(to, from, type->size);
	unshare_record(type, to);
}

void tb_record_forget_file(struct tb_record *record)
{
	cJSON_Delete(record->unknown_keys);
	*record = (struct tb_record){ .absent = record->absent };
}

bool tb_record_states(const struct tb_type *type, const void *record, const void *member)
{
	if (!record_is_known(type, record))
		return false;
	for (const struct tb_field *field = type->fields(); field->key; field++)
		if (member_of(record, field) == member)
			return is_stated(type, field, record);
	return false;
}

bool tb_when_unknown(const void *record)
{
	(void)record;
	return true;
}

/* Any TB_VECTOR. It may alias, since the caller's vector has a type of its own. */
struct __attribute__((may_alias)) list {
	char *items;
	size_t count;
};

static void *item_at(const struct tb_type *type, const struct list *list, size_t index)
{
	return list->items + index * type->item->size;
}

static void *push_item(const struct tb_type *type, struct list *list)
{
	return tb_append(&list->items, &list->count, 1, type->item->size);
}

static void free_list(const struct tb_type *type, void *value)
{
	struct list *list = value;
	for (size_t i = 0; i < list->count; i++)
		free_value(type->item, item_at(type, list, i));
	free(list->items);
	*list = (struct list){ 0 };
}

static bool read_list(const struct tb_type *type, const cJSON *json, void *value)
{
	if (!cJSON_IsArray(json))
		return false;
	TB_EACH_JSON(element, json) {
		void *item = push_item(type, value);
		init_value(type->item, item);
		if (!type->item->ops->read(type->item, element, item)) {
			free_list(type, value);
			return false;
		}
	}
	return true;
}

static cJSON *write_list(const struct tb_type *type, const void *value)
{
	const struct list *list = value;
	cJSON *json = cJSON_CreateArray();
	for (size_t i = 0; i < list->count; i++)
		cJSON_AddItemToArray(json,
				     type->item->ops->write(type->item, item_at(type, list, i)));
	return json;
}

static bool list_is_known(const struct tb_type *type, const void *value)
{
	(void)type;
	const struct list *list = value;
	return list->count > 0;
}

static void unshare_list(const struct tb_type *type, void *value)
{
	struct list *list = value;
	const struct list shared = *list;
	*list = (struct list){ 0 };
	for (size_t i = 0; i < shared.count; i++) {
		void *item = push_item(type, list);
		memcpy(item, item_at(type, &shared, i), type->item->size);
		unshare_value(type->item, item);
	}
}

const struct tb_type_ops tb_list_ops = { "array",	NULL,	      read_list, write_list,
					 list_is_known, unshare_list, free_list };

static void edit_json(cJSON *json, tb_text_editor *edit, void *context)
{
	if (cJSON_IsString(json))
		edit(&json->valuestring, context);
	TB_EACH_JSON(member, json)
		edit_json(member, edit, context);
}

void tb_edit_texts(const struct tb_type *type, void *value, tb_text_editor *edit, void *context)
{
	if (type == &tb_text_type) {
		edit(value, context);
	} else if (type == &tb_strings_type) {
		TB_EACH(text, (struct tb_strings *)value)
			edit(text, context);
	} else if (type == &tb_dict_type) {
		TB_EACH(entry, (struct tb_dict *)value)
			edit(&entry->text, context);
	} else if (type->ops == &tb_list_ops) {
		for (size_t i = 0; i < ((struct list *)value)->count; i++)
			tb_edit_texts(type->item, item_at(type, value, i), edit, context);
	} else if (type->ops == &tb_record_ops) {
		for (const struct tb_field *field = type->fields(); field->key; field++)
			tb_edit_texts(field->type, member_of(value, field), edit, context);
		edit_json(((struct tb_record *)value)->unknown_keys, edit, context);
	}
}
