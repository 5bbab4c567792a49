#include "bench/support/big_memory.h"

#include <math.h>
#include <sys/mman.h>

#include "util/number.h"

/* STREAM's rule. */
enum { CACHES_PER_ARRAY = 4 };
enum { HUGE_PAGE = 2 << 20 };

double tb_bytes_beyond_caches(double cache_bytes, double least_bytes)
{
	return fmax(CACHES_PER_ARRAY * cache_bytes, least_bytes);
}

static size_t whole_pages(size_t bytes)
{
	return (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

/* Small pages lie anywhere, so in each process other parts of an array would collide in a cache. */
void *tb_map_big(size_t bytes, struct tb_error *err)
{
	size_t length = whole_pages(bytes);
	char *mapped = mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapped == MAP_FAILED) {
		tb_error_cause(err, "cannot allocate %s for an array",
			       tb_show_bytes((double)bytes).text);
		tb_error_fix(err, "choose fewer bytes");
		return NULL;
	}
	size_t skipped = HUGE_PAGE - (uintptr_t)mapped % HUGE_PAGE;
	munmap(mapped, skipped);
	if (skipped < HUGE_PAGE)
		munmap(mapped + skipped + length, HUGE_PAGE - skipped);
#ifdef MADV_HUGEPAGE
	madvise(mapped + skipped, length, MADV_HUGEPAGE);
#endif
	return mapped + skipped;
}

void tb_unmap_big(void *array, size_t bytes)
{
	munmap(array, whole_pages(bytes));
}
