#include "util/alloc.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

void tb_out_of_memory(void)
{
	fputs("error: out of memory\n  fix: raise the memory limit, or ask for less at once\n",
	      stderr);
	_exit(TB_EXIT_FAILED);
}

void *tb_must(void *allocated)
{
	if (!allocated)
		tb_out_of_memory();
	return allocated;
}

void *tb_alloc(size_t count, size_t size)
{
	/* calloc() may return NULL for no bytes, which would look like a failure. */
	return tb_must(calloc(TB_MAX(count, 1), TB_MAX(size, 1)));
}

void *tb_alloc_aligned(size_t count, size_t size)
{
	void *block = NULL;
	size_t bytes;
	if (__builtin_mul_overflow(count, size, &bytes) ||
	    posix_memalign(&block, TB_CACHE_LINE, TB_MAX(bytes, 1)) != 0)
		tb_out_of_memory();
	return memset(block, 0, bytes);
}

/* The capacity is not stored: it is the count, rounded up to a power of two. */
static size_t capacity_for(size_t count)
{
	return count <= 1 ? count : (SIZE_MAX >> __builtin_clzl(count - 1)) + 1;
}

void *tb_append(void *slot, size_t *count, size_t more, size_t size)
{
	char *items;
	size_t before = *count;
	memcpy(&items, slot, sizeof(items));
	*count += more;
	if (*count > capacity_for(before)) {
		if (*count > SIZE_MAX / 2 / size)
			tb_out_of_memory();
		items = tb_must(realloc(items, capacity_for(*count) * size));
		memcpy(slot, &items, sizeof(items));
	}
	return memset(items + before * size, 0, more * size);
}

char *tb_strdup(const char *text)
{
	return text ? tb_must(strdup(text)) : NULL;
}

char *tb_strndup(const char *text, size_t length)
{
	return tb_must(strndup(text, length));
}

char *tb_format(const char *format, ...)
{
	char *text;
	va_list args;
	va_start(args, format);
	int length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		tb_out_of_memory();
	return text;
}

void tb_replace(char **slot, char *owned)
{
	free(*slot);
	*slot = owned;
}

/* Most long lists come in order, and qsort() would take memory for a copy. */
void tb_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	const char *bytes = items;
	size_t in_order = 1;
	while (in_order < count &&
	       compare(bytes + (in_order - 1) * size, bytes + in_order * size) <= 0)
		in_order++;
	if (in_order < count)
		qsort(items, count, size, compare);
}
