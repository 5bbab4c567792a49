#include "util/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

/* Returns the new room, after which there is a NUL. */
static char *lengthen(struct tb_text *text, size_t bytes)
{
	char *room = tb_append(&text->data, &text->length, bytes + 1, 1);
	text->length--;
	return room;
}

void tb_text_bytes(struct tb_text *text, const char *bytes, size_t length)
{
	memcpy(lengthen(text, length), bytes, length);
}

void tb_text_add(struct tb_text *text, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	int length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	if (length < 0)
		tb_out_of_memory();
	va_start(args, format);
	vsnprintf(lengthen(text, (size_t)length), (size_t)length + 1, format, args);
	va_end(args);
}

void tb_text_separate(struct tb_text *text, const char *separator)
{
	if (text->length)
		tb_text_bytes(text, separator, strlen(separator));
}

char *tb_text_take(struct tb_text *text)
{
	char *data = text->data ? text->data : tb_alloc(1, 1);
	*text = (struct tb_text){ 0 };
	return data;
}

void tb_strings_take(struct tb_strings *list, char *owned)
{
	*TB_PUSH(list) = owned;
	*TB_PUSH(list) = NULL;
	list->count--;
}

void tb_strings_add(struct tb_strings *list, const char *text)
{
	tb_strings_take(list, tb_strdup(text));
}

bool tb_strings_has(const struct tb_strings *list, const char *text)
{
	return tb_index_of((const char *const *)list->items, text) >= 0;
}

void tb_strings_add_once(struct tb_strings *list, const char *text)
{
	if (!tb_strings_has(list, text))
		tb_strings_add(list, text);
}

struct tb_strings tb_strings_copy(const struct tb_strings *list)
{
	struct tb_strings copy = { 0 };
	TB_EACH(item, list)
		tb_strings_add(&copy, *item);
	return copy;
}

char *tb_strings_join(const struct tb_strings *list, const char *separator)
{
	struct tb_text text = { 0 };
	for (size_t i = 0; i < list->count; i++)
		tb_text_add(&text, "%s%s", i ? separator : "", list->items[i]);
	return tb_text_take(&text);
}

void tb_strings_free(struct tb_strings *list)
{
	TB_EACH(item, list)
		free(*item);
	free(list->items);
	*list = (struct tb_strings){ 0 };
}

const char *tb_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);
	return text && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool tb_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);
	size_t tail = strlen(suffix);
	return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

char *tb_trim(char *text)
{
	size_t start = 0;
	size_t end = strlen(text);
	while (end > 0 && isspace((unsigned char)text[end - 1]))
		end--;
	while (start < end && isspace((unsigned char)text[start]))
		start++;
	memmove(text, text + start, end - start);
	text[end - start] = '\0';
	return text;
}

bool tb_has_word(const char *list, const char *separators, const char *word)
{
	size_t wanted = strlen(word);
	while (list && *list) {
		size_t length = strcspn(list, separators);
		if (length == wanted && strncmp(list, word, length) == 0)
			return true;
		list += length;
		if (*list)
			list++;
	}
	return false;
}

int tb_index_of(const char *const *words, const char *word)
{
	for (int i = 0; words && words[i]; i++)
		if (tb_equal(words[i], word))
			return i;
	return -1;
}

const char *tb_plural(double count)
{
	return count == 1 ? "" : "s";
}

int tb_compare_naturally(const char *a, const char *b)
{
	while (*a && *b) {
		size_t a_digits = strspn(a, "0123456789");
		size_t b_digits = strspn(b, "0123456789");
		if (a_digits && b_digits && a_digits != b_digits)
			return a_digits < b_digits ? -1 : 1;
		size_t step = a_digits && b_digits ? a_digits : 1;
		int order = strncmp(a, b, step);
		if (order)
			return order;
		a += step;
		b += step;
	}
	if (*a)
		return 1;
	return *b ? -1 : 0;
}

enum { LONGEST_SUGGESTED = 40 };

/* Edits from one word to the other, where swapping two neighbours counts as one. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows = strlen(a);
	size_t columns = strlen(b);
	size_t cost[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1] = { 0 };
	if (rows > LONGEST_SUGGESTED || columns > LONGEST_SUGGESTED)
		return LONGEST_SUGGESTED;
	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (i == 0 || j == 0) {
				cost[i][j] = i + j;
				continue;
			}
			size_t best = cost[i - 1][j - 1];
			if (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]))
				best++;
			best = TB_MIN(best, TB_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = TB_MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

const char *tb_near_miss(const char *typed, const char *const *known)
{
	enum { SHORT_WORD = 4 }; /* up to this length one edit is a near miss, and beyond it two */
	const char *closest = NULL;
	size_t most_edits = strlen(typed) > SHORT_WORD ? 2 : 1;
	size_t least = most_edits + 1;
	for (; known && *known; known++) {
		size_t distance = edit_distance(typed, *known);
		if (distance < least) {
			least = distance;
			closest = *known;
		}
	}
	return closest;
}

void tb_error_suggest(struct tb_error *err, const char *typed, const char *const *known)
{
	const char *closest = tb_near_miss(typed, known);
	if (closest) {
		tb_error_fix(err, "did you mean %s?", closest);
		return;
	}
	struct tb_text all = { 0 };
	for (; known && *known; known++) {
		tb_text_separate(&all, ", ");
		tb_text_add(&all, "%s", *known);
	}
	if (all.data)
		tb_error_fix(err, "choose from %s", all.data);
	free(all.data);
}

bool tb_has_any(const char *text, const char *parts)
{
	size_t length = strlen(text);
	for (const char *part = parts; *part; part += *part == '|') {
		size_t part_length = strcspn(part, "|");
		if (memmem(text, length, part, part_length))
			return true;
		part += part_length;
	}
	return false;
}
