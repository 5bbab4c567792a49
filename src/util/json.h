/*
 * Reading and writing JSON, on top of cJSON. Unlike cJSON alone, it parses strictly, and prints
 * exact numbers, valid UTF-8, and null for what is unknown.
 */
#pragma once

#include <cjson/cJSON.h>

#include "util/text.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared */
#define TB_EACH_JSON(item, container) \
	for (cJSON *item = tb_json_first(container); item; item = item->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Makes cJSON end the process when memory runs out, so that no member is silently dropped. */
void tb_json_init(void);
/* NULL on failure. The caller frees the result with cJSON_Delete(). */
cJSON *tb_json_parse(const char *text, struct tb_error *err);
/* One value of a stream, or NULL. The caller calls cJSON_Delete() before it asks for the next. */
cJSON *tb_json_parse_next(const char *text, size_t length, const char **end);
/* Like tb_json_parse(), for a tree that is deleted as soon as that one must be. */
cJSON *tb_json_parse_briefly(const char *text, struct tb_error *err);
/* Indented for people, and ending in a newline. The caller frees the text. */
char *tb_json_print(const cJSON *json);
char *tb_json_print_and_free(cJSON *json);
/* Adds a string in quotes, for output that is too large to build as a tree. */
void tb_json_print_string(struct tb_text *out, const char *text);

static inline cJSON *tb_json_first(const cJSON *container)
{
	return container ? container->child : NULL;
}

/* A member by its exact name. A getter accepts NULL, and its result belongs to the object. */
cJSON *tb_json_member(const cJSON *object, const char *name);
/* Getters by a dotted path, such as "cpu.model". Absent or of another type: NULL, NAN or false. */
cJSON *tb_json_at(const cJSON *object, const char *path);
const char *tb_json_text(const cJSON *object, const char *path);
const char *tb_json_text_or(const cJSON *object, const char *path, const char *fallback);
double tb_json_number(const cJSON *object, const char *path);
bool tb_json_true(const cJSON *object, const char *path);

/* Setters replace a member of that name, and own `value`. NULL, NAN and infinity become null. */
cJSON *tb_json_set(cJSON *object, const char *name, cJSON *value);
void tb_json_set_text(cJSON *object, const char *name, const char *text);
/* Frees `owned`. */
void tb_json_take_text(cJSON *object, const char *name, char *owned);
void tb_json_set_number(cJSON *object, const char *name, double number);
/* Appends a new object to an array. */
cJSON *tb_json_push_object(cJSON *array);
