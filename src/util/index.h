/*
 * An index is a hash table that numbers distinct strings from 0, in the order in which they were
 * added. It keeps its own copies of them.
 */
#pragma once

#include "util/text.h"

#define TB_NOT_FOUND ((size_t)-1)

/* All zeros is an empty index. */
struct tb_index {
	struct tb_strings keys;
	size_t *slots; /* a key's number plus one, or 0 */
	size_t capacity;
};

/* The key's number, or TB_NOT_FOUND. */
size_t tb_index_find(const struct tb_index *index, const char *key);
/* The key's number. A new key is added, and gets the next number. */
size_t tb_index_add(struct tb_index *index, const char *key);
/* The same with a new string, which it frees. */
size_t tb_index_take(struct tb_index *index, char *owned);
void tb_index_free(struct tb_index *index);
