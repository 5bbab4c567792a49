/* The types of fields that hold plain values: numbers, texts, bools, enums, strings and dicts. */
#include <math.h>

#include "util/fields.h"

static void init_number(const struct tb_type *type, void *value)
{
	(void)type;
	*(double *)value = NAN;
}

static bool read_number(const struct tb_type *type, const cJSON *json, void *value)
{
	(void)type;
	if (cJSON_IsNumber(json) && isfinite(json->valuedouble))
		*(double *)value = json->valuedouble;
	return cJSON_IsNumber(json) || cJSON_IsNull(json);
}

static bool number_is_known(const struct tb_type *type, const void *value)
{
	(void)type;
	return isfinite(*(const double *)value);
}

static cJSON *write_number(const struct tb_type *type, const void *value)
{
	if (!number_is_known(type, value))
		return cJSON_CreateNull();
	return cJSON_CreateNumber(*(const double *)value);
}

static const struct tb_type_ops number_ops = { "number", init_number, read_number, write_number,
					       number_is_known };
const struct tb_type tb_number_type = { &number_ops, sizeof(double) };
const struct tb_type tb_numbers_type = TB_LIST_TYPE(&tb_number_type);

static bool read_text(const struct tb_type *type, const cJSON *json, void *value)
{
	(void)type;
	*(char **)value = tb_strdup(cJSON_GetStringValue(json));
	return cJSON_IsString(json) || cJSON_IsNull(json);
}

static cJSON *write_text(const struct tb_type *type, const void *value)
{
	(void)type;
	const char *text = *(char *const *)value;
	return text ? cJSON_CreateString(text) : cJSON_CreateNull();
}

static bool text_is_known(const struct tb_type *type, const void *value)
{
	(void)type;
	return *(char *const *)value != NULL;
}

static void unshare_text(const struct tb_type *type, void *value)
{
	(void)type;
	*(char **)value = tb_strdup(*(char **)value);
}

static void free_text(const struct tb_type *type, void *value)
{
	(void)type;
	tb_replace(value, NULL);
}

static const struct tb_type_ops text_ops = { "string",	    NULL,	  read_text, write_text,
					     text_is_known, unshare_text, free_text };
const struct tb_type tb_text_type = { &text_ops, sizeof(char *) };
const struct tb_type tb_optional_strings_type = TB_LIST_TYPE(&tb_text_type);

static void init_bool(const struct tb_type *type, void *value)
{
	*(bool *)value = type->fallback;
}

static bool read_bool(const struct tb_type *type, const cJSON *json, void *value)
{
	(void)type;
	if (!cJSON_IsBool(json))
		return false;
	*(bool *)value = cJSON_IsTrue(json);
	return true;
}

static cJSON *write_bool(const struct tb_type *type, const void *value)
{
	(void)type;
	return cJSON_CreateBool(*(const bool *)value);
}

static bool bool_is_known(const struct tb_type *type, const void *value)
{
	return *(const bool *)value != type->fallback;
}

static const struct tb_type_ops bool_ops = { "boolean", init_bool, read_bool, write_bool,
					     bool_is_known };
const struct tb_type tb_bool_type = { &bool_ops, sizeof(bool), .fallback = false };
const struct tb_type tb_usually_true_type = { &bool_ops, sizeof(bool), .fallback = true };

static void init_enum(const struct tb_type *type, void *value)
{
	*(int *)value = type->fallback;
}

static bool read_enum(const struct tb_type *type, const cJSON *json, void *value)
{
	int position = tb_index_of(type->words, cJSON_GetStringValue(json));
	if (position < 0)
		return false;
	*(int *)value = position;
	return true;
}

static cJSON *write_enum(const struct tb_type *type, const void *value)
{
	return write_text(type, &type->words[*(const int *)value]);
}

static bool enum_is_known(const struct tb_type *type, const void *value)
{
	return *(const int *)value != type->fallback;
}

const struct tb_type_ops tb_enum_ops = { "string", init_enum, read_enum, write_enum,
					 enum_is_known };

/* Not an ordinary list, since it keeps a NULL after its last item. */
static bool read_strings(const struct tb_type *type, const cJSON *json, void *value)
{
	(void)type;
	if (!cJSON_IsArray(json))
		return false;
	TB_EACH_JSON(item, json) {
		if (!cJSON_IsString(item)) {
			tb_strings_free(value);
			return false;
		}
		tb_strings_add(value, item->valuestring);
	}
	return true;
}

static cJSON *write_strings(const struct tb_type *type, const void *value)
{
	(void)type;
	return tb_list_ops.write(&tb_optional_strings_type, value);
}

static bool strings_are_known(const struct tb_type *type, const void *value)
{
	(void)type;
	return ((const struct tb_strings *)value)->count > 0;
}

static void unshare_strings(const struct tb_type *type, void *value)
{
	(void)type;
	*(struct tb_strings *)value = tb_strings_copy(value);
}

static void free_strings(const struct tb_type *type, void *value)
{
	(void)type;
	tb_strings_free(value);
}

static const struct tb_type_ops strings_ops = {
	"array", NULL, read_strings, write_strings, strings_are_known, unshare_strings, free_strings
};
const struct tb_type tb_strings_type = { &strings_ops, sizeof(struct tb_strings),
					 .item = &tb_text_type };

static void read_entry(const cJSON *member, struct tb_dict *dict)
{
	struct tb_entry entry = { member->string, TB_NULL_ENTRY, NULL, NAN };
	char *foreign = NULL;
	if (cJSON_IsString(member)) {
		entry.kind = TB_TEXT_ENTRY;
		entry.text = member->valuestring;
	} else if (cJSON_IsNumber(member) && isfinite(member->valuedouble)) {
		entry.kind = TB_NUMBER_ENTRY;
		entry.number = member->valuedouble;
	} else if (!cJSON_IsNumber(member) && !cJSON_IsNull(member)) {
		foreign = tb_trim(tb_json_print(member));
		entry.kind = TB_FOREIGN_ENTRY;
		entry.text = foreign;
	}
	tb_dict_append(dict, &entry);
	free(foreign);
}

static bool read_dict(const struct tb_type *type, const cJSON *json, void *value)
{
	(void)type;
	if (!cJSON_IsObject(json))
		return false;
	TB_EACH_JSON(member, json)
		read_entry(member, value);
	return true;
}

static cJSON *write_entry(const struct tb_entry *entry)
{
	if (entry->kind == TB_NUMBER_ENTRY)
		return cJSON_CreateNumber(entry->number);
	if (entry->kind == TB_FOREIGN_ENTRY)
		return cJSON_Parse(entry->text);
	return write_text(&tb_text_type, &entry->text);
}

static cJSON *write_dict(const struct tb_type *type, const void *value)
{
	(void)type;
	const struct tb_dict *dict = value;
	cJSON *json = cJSON_CreateObject();
	TB_EACH(entry, dict)
		cJSON_AddItemToObject(json, entry->name, write_entry(entry));
	return json;
}

static bool dict_is_known(const struct tb_type *type, const void *value)
{
	(void)type;
	return ((const struct tb_dict *)value)->count > 0;
}

static void unshare_dict(const struct tb_type *type, void *value)
{
	(void)type;
	*(struct tb_dict *)value = tb_dict_copy(value);
}

static void free_dict(const struct tb_type *type, void *value)
{
	(void)type;
	tb_dict_free(value);
}

static const struct tb_type_ops dict_ops = { "object",	    NULL,	  read_dict, write_dict,
					     dict_is_known, unshare_dict, free_dict };
const struct tb_type tb_dict_type = { &dict_ops, sizeof(struct tb_dict) };
