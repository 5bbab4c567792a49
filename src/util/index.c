#include "util/index.h"

#include <stdint.h>

enum { FIRST_CAPACITY = 64, GROWTH_FACTOR = 4 }; /* both are powers of two */

/* 64-bit FNV-1a, with its upper half folded in, since only the low bits choose a slot. */
static uint64_t hash_of(const char *key)
{
	const uint64_t offset_basis = UINT64_C(0xCBF29CE484222325);
	const uint64_t prime = UINT64_C(0x100000001B3);
	uint64_t hash = offset_basis;
	for (const char *at = key; *at; at++)
		hash = (hash ^ (unsigned char)*at) * prime;
	return hash ^ (hash >> 32);
}

/* The slot that holds the key, or else the empty one where it belongs. */
static size_t *slot_for(const struct tb_index *index, const char *key)
{
	for (uint64_t position = hash_of(key);; position++) {
		size_t *slot = &index->slots[position & (index->capacity - 1)];
		if (!*slot || tb_equal(index->keys.items[*slot - 1], key))
			return slot;
	}
}

size_t tb_index_find(const struct tb_index *index, const char *key)
{
	if (index->capacity == 0)
		return TB_NOT_FOUND;
	size_t slot = *slot_for(index, key);
	return slot ? slot - 1 : TB_NOT_FOUND;
}

static void grow(struct tb_index *index)
{
	free(index->slots);
	index->capacity = TB_MAX(GROWTH_FACTOR * index->capacity, FIRST_CAPACITY);
	index->slots = tb_alloc(index->capacity, sizeof(*index->slots));
	for (size_t i = 0; i < index->keys.count; i++)
		*slot_for(index, index->keys.items[i]) = i + 1;
}

size_t tb_index_add(struct tb_index *index, const char *key)
{
	/* At most half full, so that searches stay short. */
	if (2 * index->keys.count >= index->capacity)
		grow(index);
	size_t *slot = slot_for(index, key);
	if (!*slot) {
		tb_strings_add(&index->keys, key);
		*slot = index->keys.count;
	}
	return *slot - 1;
}

size_t tb_index_take(struct tb_index *index, char *owned)
{
	size_t number = tb_index_add(index, owned);
	free(owned);
	return number;
}

void tb_index_free(struct tb_index *index)
{
	tb_strings_free(&index->keys);
	free(index->slots);
	*index = (struct tb_index){ 0 };
}
