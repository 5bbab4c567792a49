#include "os/cpuset.h"

#include <ctype.h>

hwloc_bitmap_t tb_cpuset_new(void)
{
	return tb_must(hwloc_bitmap_alloc());
}

static bool read_cpu(const char **text, unsigned *cpu)
{
	char *end;
	if (!isdigit((unsigned char)**text))
		return false;
	unsigned long number = strtoul(*text, &end, 10);
	*text = end;
	*cpu = (unsigned)number;
	return number < TB_MAX_CPUS;
}

/* hwloc's own parser reads "3-" as an endless set and has no limit on the numbers. */
static bool add_ranges(const char *list, hwloc_bitmap_t set)
{
	for (;; list++) {
		unsigned first;
		if (!read_cpu(&list, &first))
			return false;
		unsigned last = first;
		if (*list == '-') {
			list++;
			if (!read_cpu(&list, &last) || last < first)
				return false;
		}
		hwloc_bitmap_set_range(set, first, (int)last);
		if (*list != ',')
			return *list == '\0' || isspace((unsigned char)*list);
	}
}

hwloc_bitmap_t tb_cpuset_parse(const char *list)
{
	hwloc_bitmap_t set = tb_cpuset_new();
	if (list && add_ranges(list + strspn(list, " \t"), set))
		return set;
	hwloc_bitmap_free(set);
	return NULL;
}

hwloc_bitmap_t tb_cpuset_parse_and_free(char *list)
{
	hwloc_bitmap_t set = tb_cpuset_parse(list);
	free(list);
	return set;
}

char *tb_cpuset_text(hwloc_const_bitmap_t set)
{
	char *text;
	if (hwloc_bitmap_list_asprintf(&text, set) < 0)
		tb_out_of_memory();
	return text;
}

unsigned tb_cpuset_count(hwloc_const_bitmap_t set)
{
	int count = set ? hwloc_bitmap_weight(set) : 0;
	return count < 0 ? 0 : (unsigned)count;
}
