#include "util/json.h"

#include <math.h>
#include <stdalign.h>
#include <stdint.h>

#include "util/number.h"
#include "util/unicode.h"

enum { INDENT = 2, SCRATCH_BYTES = 4 << 20 };

/* A fifth of the time for many values or reports would otherwise go to malloc() and free(). */
static struct {
	alignas(max_align_t) char bytes[SCRATCH_BYTES];
	size_t used;
	bool is_open;
} scratch;

static void *allocate(size_t size)
{
	if (!scratch.is_open || size >= SCRATCH_BYTES - scratch.used)
		return tb_must(malloc(size));
	void *block = scratch.bytes + scratch.used;
	scratch.used += (size | (alignof(max_align_t) - 1)) + 1;
	return block;
}

static void release(void *block)
{
	if ((uintptr_t)block - (uintptr_t)scratch.bytes >= SCRATCH_BYTES)
		free(block);
}

void tb_json_init(void)
{
	cJSON_InitHooks(&(cJSON_Hooks){ .malloc_fn = allocate, .free_fn = release });
}

cJSON *tb_json_parse_next(const char *text, size_t length, const char **end)
{
	scratch.used = 0;
	scratch.is_open = true;
	cJSON *json = cJSON_ParseWithLengthOpts(text, length, end, false);
	scratch.is_open = false;
	return json;
}

cJSON *tb_json_parse_briefly(const char *text, struct tb_error *err)
{
	scratch.used = 0;
	scratch.is_open = true;
	cJSON *json = tb_json_parse(text, err);
	scratch.is_open = false;
	return json;
}

cJSON *tb_json_parse(const char *text, struct tb_error *err)
{
	const char *end = text;
	cJSON *json = cJSON_ParseWithOpts(text, &end, true);
	if (json)
		return json;
	size_t line = 1;
	for (const char *at = text; at < end && *at; at++)
		if (*at == '\n')
			line++;
	if (text[strspn(text, " \t\r\n")] == '\0')
		tb_error_cause(err, "it is empty");
	else
		tb_error_cause(err,
			       "it is not valid JSON from line %zu on (cut short, damaged, or "
			       "nested over %d deep)",
			       line, CJSON_NESTING_LIMIT);
	return NULL;
}

void tb_json_print_string(struct tb_text *out, const char *text)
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
	bool object = cJSON_IsObject(json);
	bool flat = is_flat(json);
	tb_text_add(out, "%c", object ? '{' : '[');
	TB_EACH_JSON(item, json) {
		if (!flat)
			tb_text_add(out, "\n%*s", INDENT * (depth + 1), "");
		if (object) {
			tb_json_print_string(out, item->string);
			tb_text_add(out, ": ");
		}
		print_value(out, item, depth + 1);
		if (item->next)
			tb_text_add(out, ",%s", flat ? " " : "");
	}
	if (!flat)
		tb_text_add(out, "\n%*s", INDENT * depth, "");
	tb_text_add(out, "%c", object ? '}' : ']');
}

/* cJSON's own printer drops the last bits of a double. */
static void print_value(struct tb_text *out, const cJSON *json, int depth)
{
	if (cJSON_IsObject(json) || cJSON_IsArray(json))
		print_container(out, json, depth);
	else if (cJSON_IsString(json))
		tb_json_print_string(out, json->valuestring);
	else if (cJSON_IsNumber(json) && isfinite(json->valuedouble))
		tb_text_add(out, "%s", tb_show_exact(json->valuedouble).text);
	else if (cJSON_IsBool(json))
		tb_text_add(out, "%s", cJSON_IsTrue(json) ? "true" : "false");
	else
		tb_text_add(out, "null");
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
	if (!found || path[length] == '\0')
		return found;
	return tb_json_at(found, path + length + 1);
}

const char *tb_json_text(const cJSON *object, const char *path)
{
	return cJSON_GetStringValue(tb_json_at(object, path));
}

const char *tb_json_text_or(const cJSON *object, const char *path, const char *fallback)
{
	return tb_text_or(tb_json_text(object, path), fallback);
}

double tb_json_number(const cJSON *object, const char *path)
{
	const cJSON *value = tb_json_at(object, path);
	double number = cJSON_GetNumberValue(value);
	return isfinite(number) ? number : NAN;
}

bool tb_json_true(const cJSON *object, const char *path)
{
	return cJSON_IsTrue(tb_json_at(object, path));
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

cJSON *tb_json_push_object(cJSON *array)
{
	cJSON *object = cJSON_CreateObject();
	cJSON_AddItemToArray(array, object);
	return object;
}
