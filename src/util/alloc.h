/*
 * Allocation for bookkeeping, which ends the process with status 3 when memory runs out.
 * Buffers whose size the user chooses are allocated with a check and an error instead.
 * The caller frees what these functions return, with free().
 */
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"

#define TB_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TB_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Two 64-byte lines: x86 prefetches lines in pairs, and Apple's lines are this long. */
#define TB_CACHE_LINE 128

/* A growing array, with or without a tag. All zeros is an empty one; free `items` to release it. */
#define TB_VECTOR(type) TB_NAMED_VECTOR(, type)
#define TB_NAMED_VECTOR(tag, type)                                            \
	struct tag {                                                          \
		type *items; /* NOLINT(bugprone-macro-parentheses): a type */ \
		size_t count;                                                 \
	}

TB_NAMED_VECTOR(tb_numbers, double);

/* Appends a zeroed item and gives its address, which holds until the next push. */
#define TB_PUSH(vector)                                                              \
	(tb_append(&(vector)->items, &(vector)->count, 1, sizeof(*(vector)->items)), \
	 &(vector)->items[(vector)->count - 1])

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared */
#define TB_EACH(item, vector)                                        \
	for (__typeof__((vector)->items + 0) item = (vector)->items; \
	     item && item < (vector)->items + (vector)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* -1, 0 or 1, for a function that compares. */
#define TB_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
/* qsort() may not be given the NULL of an empty vector. */
#define TB_SORT(vector, compare) \
	tb_sort((vector)->items, (vector)->count, sizeof(__typeof__(*(vector)->items)), compare)
void tb_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#define TB_NEVER_NULL __attribute__((returns_nonnull))

__attribute__((noreturn)) void tb_out_of_memory(void);
/* Returns `allocated`, or ends the process if it is NULL. */
TB_NEVER_NULL void *tb_must(void *allocated);
/* Zeroed. */
TB_NEVER_NULL void *tb_alloc(size_t count, size_t size);
/* Zeroed, and starting on a cache line. */
TB_NEVER_NULL void *tb_alloc_aligned(size_t count, size_t size);
/* Adds `more` zeroed items to the array whose pointer is at `slot`, and returns the first. */
TB_NEVER_NULL void *tb_append(void *slot, size_t *count, size_t more, size_t size);
/* NULL gives NULL. */
char *tb_strdup(const char *text);
TB_NEVER_NULL char *tb_strndup(const char *text, size_t length);
TB_NEVER_NULL char *tb_format(const char *format, ...) TB_PRINTF(1);
/* Frees *slot and stores `owned` there. */
void tb_replace(char **slot, char *owned);
