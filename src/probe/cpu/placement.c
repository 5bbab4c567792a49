#include "probe/cpu/placement.h"

enum { KEYS = 5 };

struct ranked {
	const struct tb_cpu *cpu;
	size_t sibling; /* how many allowed CPUs of its core come before it */
	size_t in_cache,
		in_node; /* likewise, how many cores of its cache, and caches of its node */
	size_t keys[KEYS];
};

static int by_keys(const void *a, const void *b)
{
	const struct ranked *x = a, *y = b;
	for (int key = 0; key < KEYS; key++)
		if (x->keys[key] != y->keys[key])
			return x->keys[key] < y->keys[key] ? -1 : 1;
	return (x->cpu > y->cpu) - (x->cpu < y->cpu);
}

static struct ranked rank(const struct tb_cpu *cpu, const struct ranked *previous,
			  enum tb_placement placement)
{
	struct ranked ranked = { .cpu = cpu };
	if (previous && previous->cpu->node == cpu->node) {
		bool same_core = previous->cpu->core == cpu->core,
		     same_cache = previous->cpu->last_cache == cpu->last_cache;
		ranked.sibling = same_core ? previous->sibling + 1 : 0;
		ranked.in_cache = same_cache ? previous->in_cache + !same_core : 0;
		ranked.in_node = previous->in_node + !same_cache;
	}
	ranked.keys[0] = placement == TB_PLACE_COMPACT ? 0 : ranked.sibling;
	ranked.keys[1] = cpu->kind;
	if (placement == TB_PLACE_SPREAD) {
		ranked.keys[2] = ranked.in_cache;
		ranked.keys[3] = ranked.in_node;
		ranked.keys[4] = (size_t)cpu->node;
	}
	return ranked;
}

static bool suits(const struct tb_cpu *cpu, enum tb_placement placement)
{
	if (placement == TB_PLACE_PERFORMANCE || placement == TB_PLACE_EFFICIENCY)
		return (cpu->kind == TB_PERFORMANCE) == (placement == TB_PLACE_PERFORMANCE);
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
