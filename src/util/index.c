#include "util/index.h"

#include <stdint.h>

static size_t *slot_for(const struct tb_index *index, const char *key)
{
	uint64_t hash = UINT64_C(0xCBF29CE484222325); /* FNV-1a */
	for (const char *at = key; *at; at++)
		hash = (hash ^ (unsigned char)*at) * UINT64_C(0x100000001B3);
	for (hash ^= hash >> 32;; hash++) {
		size_t *slot = &index->slots[hash & (index->capacity - 1)];
		if (!*slot || tb_equal(index->keys.items[*slot - 1], key))
			return slot;
	}
}

size_t tb_index_find(const struct tb_index *index, const char *key)
{
	return index->capacity ? *slot_for(index, key) - 1 : TB_NOT_FOUND;
}

size_t tb_index_add(struct tb_index *index, const char *key)
{
	if (2 * index->keys.count >= index->capacity) {
		free(index->slots);
		index->capacity = index->capacity ? 4 * index->capacity : 64;
		index->slots = tb_alloc(index->capacity, sizeof(*index->slots));
		for (size_t i = 0; i < index->keys.count; i++)
			*slot_for(index, index->keys.items[i]) = i + 1;
	}
	size_t *slot = slot_for(index, key);
	if (!*slot) {
		tb_strings_add(&index->keys, key);
		*slot = index->keys.count;
	}
	return *slot - 1;
}

void tb_index_free(struct tb_index *index)
{
	tb_strings_free(&index->keys);
	free(index->slots);
	*index = (struct tb_index){ 0 };
}
