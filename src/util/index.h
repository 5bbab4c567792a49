/* A hash table that numbers distinct strings in the order in which they were added. */
#pragma once

#include "util/text.h"

#define TB_NOT_FOUND ((size_t)-1)

/* All zeros is an empty index. */
struct tb_index {
	struct tb_strings keys;
	size_t *slots; /* a key's number plus one, or 0 */
	size_t capacity;
};

size_t tb_index_find(const struct tb_index *index, const char *key);
/* The key's number, which is the count of keys before the call if it is new. */
size_t tb_index_add(struct tb_index *index, const char *key);
void tb_index_free(struct tb_index *index);
