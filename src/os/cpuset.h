/*
 * A CPU set is an hwloc bitmap of logical CPUs, by the kernel's numbers. The caller frees a
 * returned set with hwloc_bitmap_free(), and returned text with free().
 */
#pragma once

#include <hwloc.h>

#include "util/alloc.h"

/* Far above any machine; it keeps a bad list from allocating gigabytes. */
enum { TB_MAX_CPUS = 65536 };

/* NOLINTBEGIN(bugprone-macro-parentheses): `cpu` is being declared */
#define TB_EACH_CPU(cpu, set) \
	for (int cpu = hwloc_bitmap_first(set); cpu >= 0; cpu = hwloc_bitmap_next(set, cpu))
/* NOLINTEND(bugprone-macro-parentheses) */

hwloc_bitmap_t tb_cpuset_new(void);
/* Reads "0-3,8". NULL when `list` is NULL, empty or malformed. */
hwloc_bitmap_t tb_cpuset_parse(const char *list);
hwloc_bitmap_t tb_cpuset_parse_and_free(char *list);
char *tb_cpuset_text(hwloc_const_bitmap_t set);
/* 0 for NULL. */
unsigned tb_cpuset_count(hwloc_const_bitmap_t set);
