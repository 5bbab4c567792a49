#include "render/core_map.h"

#include "os/cpuset.h"

static hwloc_bitmap_t cpus_of_kind(const cJSON *machine, const char *name)
{
	TB_EACH_JSON(kind, tb_json_at(machine, "cpu.kinds"))
		if (tb_equal(tb_json_text(kind, "kind"), name))
			return tb_cpuset_parse(tb_json_text(kind, "cpus"));
	return NULL;
}

static bool overlap(hwloc_const_bitmap_t a, hwloc_const_bitmap_t b)
{
	return a && b && hwloc_bitmap_intersects(a, b);
}

struct tb_core_map tb_core_map_of(const cJSON *machine)
{
	struct tb_core_map map = { 0 };
	hwloc_bitmap_t allowed = tb_cpuset_parse(tb_json_text(machine, "budget.cpus"));
	hwloc_bitmap_t efficiency = cpus_of_kind(machine, "efficiency"),
		       low_power = cpus_of_kind(machine, "low-power");
	TB_EACH_JSON(node, tb_json_at(machine, "cpu.layout")) {
		TB_EACH_JSON(core, tb_json_at(node, "cores")) {
			hwloc_bitmap_t cpus = tb_cpuset_parse(cJSON_GetStringValue(core));
			if (cpus)
				*TB_PUSH(&map) =
					(struct tb_mapped_core){ tb_json_number(node, "node"),
								 overlap(cpus, efficiency)  ? 'E'
								 : overlap(cpus, low_power) ? 'L'
											    : 'P',
								 overlap(cpus, allowed),
								 core->valuestring };
			hwloc_bitmap_free(cpus);
		}
	}
	hwloc_bitmap_free(low_power);
	hwloc_bitmap_free(efficiency);
	hwloc_bitmap_free(allowed);
	return map;
}
