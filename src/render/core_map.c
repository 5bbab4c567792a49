#include "render/core_map.h"

#include <ctype.h>

#include "os/cpuset.h"

/* Whether two lists such as "0-3" share a CPU. */
static bool overlap(hwloc_const_bitmap_t cpus, const char *list)
{
	hwloc_bitmap_t others = tb_cpuset_parse(list);
	bool shared = others && hwloc_bitmap_intersects(cpus, others);
	hwloc_bitmap_free(others);
	return shared;
}

static char kind_of(hwloc_const_bitmap_t cpus, const struct tb_cpu_facts *cpu)
{
	TB_EACH(kind, &cpu->kinds) {
		if (kind->kind == TB_EFFICIENCY && overlap(cpus, kind->cpus))
			return 'E';
		if (kind->kind == TB_LOW_POWER && overlap(cpus, kind->cpus))
			return 'L';
	}
	return 'P';
}

struct tb_core_map tb_core_map_of(const struct tb_machine_facts *machine)
{
	struct tb_core_map map = { 0 };
	TB_EACH(node, &machine->cpu.layout) {
		size_t first = map.count;
		TB_EACH(list, &node->cores) {
			hwloc_bitmap_t cpus = tb_cpuset_parse(*list);
			if (!cpus)
				continue;
			struct tb_mapped_core core = { .node = node->node,
						       .starts_node = map.count == first,
						       .kind = kind_of(cpus, &machine->cpu),
						       .allowed =
							       overlap(cpus, machine->budget.cpus),
						       .cpus = *list };
			*TB_PUSH(&map) = core;
			hwloc_bitmap_free(cpus);
		}
	}
	return map;
}

char tb_core_letter(const struct tb_mapped_core *core)
{
	return core->allowed ? core->kind : (char)tolower(core->kind);
}
