#include "probe/cpu/placement.h"

/* CPUs are sorted by these keys, in this order. A key that a placement ignores is 0. */
enum { BY_SIBLING, BY_KIND, BY_CORE_IN_CACHE, BY_CACHE_IN_NODE, BY_NODE, KEYS };

struct ranked {
	const struct tb_cpu *cpu;
	size_t sibling;	 /* how many allowed CPUs of its core come before it */
	size_t in_cache; /* how many cores of its cache come before its own */
	size_t in_node;	 /* how many caches of its node come before its own */
	size_t keys[KEYS];
};

static int by_keys(const void *a, const void *b)
{
	const struct ranked *x = a, *y = b;
	for (int key = 0; key < KEYS; key++)
		if (x->keys[key] != y->keys[key])
			return TB_ORDER(x->keys[key], y->keys[key]);
	return TB_ORDER(x->cpu, y->cpu);
}

/* Counts on from the CPU before this one in the same node. */
static void count_from(const struct ranked *previous, struct ranked *ranked)
{
	bool same_core = previous->cpu->core == ranked->cpu->core;
	bool same_cache = previous->cpu->last_cache == ranked->cpu->last_cache;
	if (same_core)
		ranked->sibling = previous->sibling + 1;
	if (same_cache) {
		ranked->in_cache = same_core ? previous->in_cache : previous->in_cache + 1;
		ranked->in_node = previous->in_node;
	} else {
		ranked->in_node = previous->in_node + 1;
	}
}

static struct ranked rank(const struct tb_cpu *cpu, const struct ranked *previous,
			  enum tb_placement placement)
{
	struct ranked ranked = { .cpu = cpu };
	if (previous && previous->cpu->node == cpu->node)
		count_from(previous, &ranked);
	if (placement != TB_PLACE_COMPACT)
		ranked.keys[BY_SIBLING] = ranked.sibling;
	ranked.keys[BY_KIND] = cpu->kind;
	if (placement == TB_PLACE_SPREAD) {
		ranked.keys[BY_CORE_IN_CACHE] = ranked.in_cache;
		ranked.keys[BY_CACHE_IN_NODE] = ranked.in_node;
		ranked.keys[BY_NODE] = (size_t)cpu->node;
	}
	return ranked;
}

static bool suits(const struct tb_cpu *cpu, enum tb_placement placement)
{
	if (placement == TB_PLACE_PERFORMANCE)
		return cpu->kind == TB_PERFORMANCE;
	if (placement == TB_PLACE_EFFICIENCY)
		return cpu->kind != TB_PERFORMANCE;
	return true;
}

struct tb_cpu_order tb_order_cpus(const struct tb_topology *topology, hwloc_const_bitmap_t allowed,
				  enum tb_placement placement)
{
	struct ranked *ranks = tb_alloc(topology->cpus.count, sizeof(*ranks));
	struct tb_cpu_order order = { 0 };
	size_t count = 0;
	TB_EACH(cpu, &topology->cpus) {
		if (hwloc_bitmap_isset(allowed, (unsigned)cpu->id) && suits(cpu, placement)) {
			ranks[count] = rank(cpu, count ? &ranks[count - 1] : NULL, placement);
			count++;
		}
	}
	qsort(ranks, count, sizeof(*ranks), by_keys);
	for (size_t i = 0; i < count; i++)
		*TB_PUSH(&order) = ranks[i].cpu;
	free(ranks);
	return order;
}

hwloc_bitmap_t tb_first_cpus(const struct tb_cpu_order *order, size_t count)
{
	hwloc_bitmap_t cpus = tb_cpuset_new();
	for (size_t i = 0; i < count && i < order->count; i++)
		hwloc_bitmap_set(cpus, (unsigned)order->items[i]->id);
	return cpus;
}
