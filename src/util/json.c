#include "util/json.h"

#include <math.h>

#include "util/number.h"
#include "util/unicode.h"

static void *must_malloc(size_t size)
{
	return tb_must(malloc(size));
}

void tb_json_init(void)
{
	cJSON_InitHooks(&(cJSON_Hooks){ .malloc_fn = must_malloc, .free_fn = free });
}

cJSON *tb_json_parse(const char *text, struct tb_error *err)
{
	const char *end = text;
	cJSON *json = cJSON_ParseWithOpts(text, &end, true);
	if (json)
		return json;
	size_t line = 1;
	for (const char *at = text; at < end && *at; at++)
		line += *at == '\n';
	if (text[strspn(text, " \t\r\n")] == '\0')
		tb_error_cause(err, "it is empty");
	else
		tb_error_cause(err,
			       "it is not valid JSON from line %zu on (cut short, damaged, or "
			       "nested over %d deep)",
			       line, CJSON_NESTING_LIMIT);
	return NULL;
}

static void print_string(struct tb_text *out, const char *text)
{
	char *valid = tb_utf8_valid(text);
	char *quoted = tb_must(
		cJSON_PrintUnformatted(&(cJSON){ .type = cJSON_String, .valuestring = valid }));
	tb_text_bytes(out, quoted, strlen(quoted));
	free(quoted);
	free(valid);
}

/* Arrays of scalars stay on one line: a report is mostly samples. */
static bool is_flat(const cJSON *container)
{
	TB_EACH_JSON(item, container)
		if (item->string || item->child)
			return false;
	return true;
}

static void print_value(struct tb_text *out, const cJSON *json, int depth);

static void print_container(struct tb_text *out, const cJSON *json, int depth)
{
	bool object = cJSON_IsObject(json), flat = is_flat(json);
	tb_text_add(out, "%c", object ? '{' : '[');
	TB_EACH_JSON(item, json) {
		if (!flat)
			tb_text_add(out, "\n%*s", 2 * depth + 2, "");
		if (object) {
			print_string(out, item->string);
			tb_text_add(out, ": ");
		}
		print_value(out, item, depth + 1);
		if (item->next)
			tb_text_add(out, ",%s", flat ? " " : "");
	}
	if (!flat)
		tb_text_add(out, "\n%*s", 2 * depth, "");
	tb_text_add(out, "%c", object ? '}' : ']');
}

/* cJSON's own printer drops the last bits of a double. */
static void print_value(struct tb_text *out, const cJSON *json, int depth)
{
	if (cJSON_IsObject(json) || cJSON_IsArray(json))
		print_container(out, json, depth);
	else if (cJSON_IsString(json))
		print_string(out, json->valuestring);
	else if (cJSON_IsNumber(json) && isfinite(json->valuedouble))
		tb_text_add(out, "%s", tb_show_exact(json->valuedouble).text);
	else
		tb_text_add(out, "%s",
			    cJSON_IsTrue(json)	  ? "true"
			    : cJSON_IsFalse(json) ? "false"
						  : "null");
}

char *tb_json_print(const cJSON *json)
{
	struct tb_text out = { 0 };
	print_value(&out, json, 0);
	tb_text_add(&out, "\n");
	return tb_text_take(&out);
}

char *tb_json_print_and_free(cJSON *json)
{
	char *text = tb_json_print(json);
	cJSON_Delete(json);
	return text;
}

static cJSON *member(const cJSON *object, const char *name, size_t length)
{
	TB_EACH_JSON(item, object)
		if (item->string && strncmp(item->string, name, length) == 0 &&
		    !item->string[length])
			return item;
	return NULL;
}

cJSON *tb_json_member(const cJSON *object, const char *name)
{
	return member(object, name, strlen(name));
}

cJSON *tb_json_at(const cJSON *object, const char *path)
{
	size_t length = strcspn(path, ".");
	cJSON *found = member(object, path, length);
	return found && path[length] ? tb_json_at(found, path + length + 1) : found;
}

const char *tb_json_text(const cJSON *object, const char *path)
{
	return cJSON_GetStringValue(tb_json_at(object, path));
}

const char *tb_json_text_or(const cJSON *object, const char *path, const char *fallback)
{
	const char *text = tb_json_text(object, path);
	return text ? text : fallback;
}

double tb_json_number(const cJSON *object, const char *path)
{
	const cJSON *value = tb_json_at(object, path);
	return value && cJSON_IsNumber(value) && isfinite(value->valuedouble) ? value->valuedouble
									      : NAN;
}

bool tb_json_true(const cJSON *object, const char *path)
{
	return cJSON_IsTrue(tb_json_at(object, path));
}

char *tb_json_show(const cJSON *value)
{
	if (!value || cJSON_IsNull(value))
		return NULL;
	if (cJSON_IsString(value))
		return tb_strdup(value->valuestring);
	if (cJSON_IsNumber(value))
		return tb_strdup(tb_show_exact(value->valuedouble).text);
	if (!cJSON_IsArray(value))
		return tb_must(cJSON_PrintUnformatted(value));
	struct tb_text list = { 0 };
	TB_EACH_JSON(item, value) {
		char *shown = tb_json_show(item);
		tb_text_separate(&list, ", ");
		tb_text_add(&list, "%s", shown ? shown : "null");
		free(shown);
	}
	return tb_text_take(&list);
}

char *tb_json_substitute(const char *text, const cJSON *values, bool for_shell)
{
	struct tb_text result = { 0 };
	while (*text) {
		size_t length = *text == '{' ? strcspn(text + 1, "{}") : 0;
		char *value = length && text[length + 1] == '}'
				      ? tb_json_show(member(values, text + 1, length))
				      : NULL;
		if (value && for_shell)
			tb_replace(&value, tb_shell_quote(value));
		tb_text_bytes(&result, value ? value : text, value ? strlen(value) : 1);
		text += value ? length + 2 : 1;
		free(value);
	}
	return tb_text_take(&result);
}

cJSON *tb_json_set(cJSON *object, const char *name, cJSON *value)
{
	if (!value)
		value = cJSON_CreateNull();
	if (tb_json_member(object, name))
		cJSON_ReplaceItemInObjectCaseSensitive(object, name, value);
	else
		cJSON_AddItemToObject(object, name, value);
	return value;
}

void tb_json_set_text(cJSON *object, const char *name, const char *text)
{
	tb_json_set(object, name, text ? cJSON_CreateString(text) : NULL);
}

void tb_json_take_text(cJSON *object, const char *name, char *owned)
{
	tb_json_set_text(object, name, owned);
	free(owned);
}

void tb_json_set_number(cJSON *object, const char *name, double number)
{
	tb_json_set(object, name, isfinite(number) ? cJSON_CreateNumber(number) : NULL);
}

void tb_json_set_bool(cJSON *object, const char *name, bool truth)
{
	tb_json_set(object, name, cJSON_CreateBool(truth));
}

void tb_json_set_strings(cJSON *object, const char *name, const struct tb_strings *list)
{
	cJSON *array = tb_json_set(object, name, cJSON_CreateArray());
	TB_EACH(text, list)
		cJSON_AddItemToArray(array, cJSON_CreateString(*text));
}

void tb_json_set_copy(cJSON *object, const char *name, const cJSON *value)
{
	if (value)
		tb_json_set(object, name, cJSON_Duplicate(value, true));
}

cJSON *tb_json_push_object(cJSON *array)
{
	cJSON *object = cJSON_CreateObject();
	cJSON_AddItemToArray(array, object);
	return object;
}
