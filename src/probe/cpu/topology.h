/*
 * A topology lists a machine's CPUs, each with its core, cache, node and package. It has the same
 * form whichever source it was read from.
 */
#pragma once

#include "os/cpuset.h"
#include "report/machine.h"
#include "util/text.h"

struct tb_cpu {
	int id;	  /* the kernel's number */
	int core; /* from 0, in the order of the list */
	int package, node;
	int last_cache;	      /* the same for CPUs that share their last cache; -1 if unknown */
	unsigned cache_depth; /* that cache's level */
	enum tb_core_kind kind;
};

struct tb_topology {
	/* The online CPUs. Those that share a core, a cache or a package are neighbours. */
	TB_VECTOR(struct tb_cpu) cpus;
	TB_VECTOR(struct tb_cache_facts) caches;
	unsigned cores, packages, nodes; /* 0 if unknown */
	hwloc_bitmap_t recorded_allowed; /* only an XML file carries its own */
	double memory_bytes;		 /* 0 if unknown */
	char *kind_signal;		 /* the source that told the kinds of cores apart */
	/* Each is NULL if unknown. */
	char *model, *vendor, *family, *architecture, *microcode, *hostname, *kernel;
	struct tb_strings features;
	bool is_macos, is_virtual;
};

void tb_topology_free(struct tb_topology *topology);
/* The instruction sets that matter for speed, by the names in /proc/cpuinfo; then NULL. */
extern const char *const tb_notable_features[];

/* The caller frees the sets that these two return. */
hwloc_bitmap_t tb_topology_online(const struct tb_topology *topology);
hwloc_bitmap_t tb_topology_cpus_of_kind(const struct tb_topology *topology, enum tb_core_kind kind);
/* How many physical cores hold one of `cpus`. */
unsigned tb_topology_cores_in(const struct tb_topology *topology, hwloc_const_bitmap_t cpus);
unsigned tb_topology_cores_of_kind(const struct tb_topology *topology, enum tb_core_kind kind);
/* The CPU with that number, or NULL. */
const struct tb_cpu *tb_topology_cpu(const struct tb_topology *topology, int id);
/* The size of the last-level caches that `cpus` use, together; or 0. It errs on the large side. */
double tb_topology_last_cache_bytes(const struct tb_topology *topology, hwloc_const_bitmap_t cpus);
/* Adds the cache, or adds its instances to those of an equal one. */
void tb_topology_add_cache(struct tb_topology *topology, struct tb_cache_facts cache);
