/*
 * Strings: building them, keeping lists of them, and small tests on them. A function that returns
 * a `char *` returns a new string, which the caller frees, unless its comment says otherwise.
 */
#pragma once

#include "util/alloc.h"

/* A growing string. All zeros is an empty one. */
struct tb_text {
	char *data;
	size_t length;
};

void tb_text_bytes(struct tb_text *text, const char *bytes, size_t length);
void tb_text_add(struct tb_text *text, const char *format, ...) TB_PRINTF(2);
/* Adds `separator` unless the text is still empty. */
void tb_text_separate(struct tb_text *text, const char *separator);
/* Hands the string over and leaves `text` empty. */
TB_NEVER_NULL char *tb_text_take(struct tb_text *text);

/* A list that owns its strings. `items` ends in NULL once anything is added, as argv does. */
struct tb_strings {
	char **items;
	size_t count;
};

/* The list frees `owned`. tb_strings_add() copies instead. */
void tb_strings_take(struct tb_strings *list, char *owned);
void tb_strings_add(struct tb_strings *list, const char *text);
bool tb_strings_has(const struct tb_strings *list, const char *text);
void tb_strings_add_once(struct tb_strings *list, const char *text);
struct tb_strings tb_strings_copy(const struct tb_strings *list);
char *tb_strings_join(const struct tb_strings *list, const char *separator);
void tb_strings_free(struct tb_strings *list);

static inline const char *tb_text_or(const char *text, const char *fallback)
{
	return text ? text : fallback;
}

static inline void tb_free_at(char **text)
{
	free(*text);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `part` is being declared */
/* Each part between separators, also an empty one, in a copy that lasts as long as the loop. */
#define TB_EACH_PART(part, text, separators)                                           \
	for (char *part##_copy __attribute__((cleanup(tb_free_at))) = tb_strdup(text), \
			       *part##_rest = part##_copy, *part;                      \
	     (part = strsep(&part##_rest, separators));)
/* NOLINTEND(bugprone-macro-parentheses) */

/* False when either is NULL. */
static inline bool tb_equal(const char *a, const char *b)
{
	return a && b && *a == *b && strcmp(a, b) == 0;
}
/* What follows `prefix`, or NULL when `text` is NULL or starts otherwise. */
const char *tb_after(const char *text, const char *prefix);
bool tb_ends_with(const char *text, const char *suffix);
/* Cuts white space off both ends, in place, and returns `text`. */
char *tb_trim(char *text);
/* Whether `word` is one whole item of `list`, whose items end at any of `separators`. */
bool tb_has_word(const char *list, const char *separators, const char *word);
/* Whether `text` holds one of `parts`, which have a bar between them. */
bool tb_has_any(const char *text, const char *parts);
/* The position of `word` in a list that ends in NULL, or -1. */
int tb_index_of(const char *const *words, const char *word);
/* "s", or "" for a count of 1. */
const char *tb_plural(double count);
/* Orders "threads=2" before "threads=10". */
int tb_compare_naturally(const char *a, const char *b);

/* The one of `known` that `typed` is a near miss for, or NULL. */
const char *tb_near_miss(const char *typed, const char *const *known);
/* Sets the fix to "did you mean ...?" when one of `known` is close, else to the list of them. */
void tb_error_suggest(struct tb_error *err, const char *typed, const char *const *known);
