#include "probe/cpu/topology.h"

#include <math.h>

const char *const tb_notable_features[] = {
	"sse2",	    "sse4_2",	"avx",	    "avx2",	   "fma",	  "f16c",	 "avx_vnni",
	"avx512f",  "avx512bw", "avx512vl", "avx512_vnni", "avx512_bf16", "avx512_fp16", "amx_tile",
	"amx_bf16", "amx_int8", "neon",	    "asimd",	   "asimdhp",	  "asimddp",	 "i8mm",
	"bf16",	    "sve",	"sve2",	    "sme",	   "vx",	  NULL
};

void tb_topology_free(struct tb_topology *topology)
{
	free(topology->cpus.items);
	free(topology->caches.items);
	hwloc_bitmap_free(topology->recorded_allowed);
	free(topology->kind_signal);
	free(topology->model);
	free(topology->vendor);
	free(topology->architecture);
	free(topology->family);
	free(topology->microcode);
	free(topology->hostname);
	free(topology->kernel);
	tb_strings_free(&topology->features);
	*topology = (struct tb_topology){ 0 };
}

hwloc_bitmap_t tb_topology_online(const struct tb_topology *topology)
{
	hwloc_bitmap_t cpus = tb_cpuset_new();
	TB_EACH(cpu, &topology->cpus)
		hwloc_bitmap_set(cpus, (unsigned)cpu->id);
	return cpus;
}

hwloc_bitmap_t tb_topology_cpus_of_kind(const struct tb_topology *topology, enum tb_core_kind kind)
{
	hwloc_bitmap_t cpus = tb_cpuset_new();
	TB_EACH(cpu, &topology->cpus)
		if (cpu->kind == kind)
			hwloc_bitmap_set(cpus, (unsigned)cpu->id);
	return cpus;
}

unsigned tb_topology_cores_in(const struct tb_topology *topology, hwloc_const_bitmap_t cpus)
{
	unsigned cores = 0;
	int counted = -1; /* a core's CPUs are neighbours in the list */
	TB_EACH(cpu, &topology->cpus) {
		if (cpu->core != counted && hwloc_bitmap_isset(cpus, (unsigned)cpu->id)) {
			counted = cpu->core;
			cores++;
		}
	}
	return cores;
}

unsigned tb_topology_cores_of_kind(const struct tb_topology *topology, enum tb_core_kind kind)
{
	hwloc_bitmap_t cpus = tb_topology_cpus_of_kind(topology, kind);
	unsigned cores = tb_topology_cores_in(topology, cpus);
	hwloc_bitmap_free(cpus);
	return cores;
}

const struct tb_cpu *tb_topology_cpu(const struct tb_topology *topology, int id)
{
	TB_EACH(cpu, &topology->cpus)
		if (cpu->id == id)
			return cpu;
	return NULL;
}

/* A CPU whose cache is not known counts as having one of its own. */
static unsigned count_last_caches(const struct tb_topology *topology, hwloc_const_bitmap_t cpus)
{
	unsigned count = 0;
	int previous = -1;
	TB_EACH(cpu, &topology->cpus) {
		if (!hwloc_bitmap_isset(cpus, (unsigned)cpu->id))
			continue;
		if (cpu->last_cache < 0 || cpu->last_cache != previous)
			count++;
		previous = cpu->last_cache;
	}
	return count;
}

double tb_topology_last_cache_bytes(const struct tb_topology *topology, hwloc_const_bitmap_t cpus)
{
	double deepest = 0;
	double all = 0;
	double largest = 0;
	TB_EACH(cache, &topology->caches)
		deepest = TB_MAX(deepest, cache->level);
	TB_EACH(cache, &topology->caches) {
		if (cache->level == deepest) {
			all += cache->bytes * cache->instances;
			largest = fmax(largest, cache->bytes);
		}
	}
	return fmin(all, largest * count_last_caches(topology, cpus));
}

void tb_topology_add_cache(struct tb_topology *topology, struct tb_cache_facts cache)
{
	TB_EACH(known, &topology->caches) {
		if (known->level == cache.level && known->bytes == cache.bytes &&
		    known->type == cache.type) {
			known->instances += cache.instances;
			return;
		}
	}
	*TB_PUSH(&topology->caches) = cache;
}
