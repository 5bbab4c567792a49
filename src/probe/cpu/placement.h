/*
 * A placement is a rule for which CPUs a case's threads run on. It puts the allowed CPUs in order,
 * and N threads take the first N.
 */
#pragma once

#include "probe/cpu/topology.h"

enum tb_placement {
	TB_PLACE_BEST, /* a CPU of each performance core, then of the other cores, then siblings */
	TB_PLACE_PERFORMANCE, /* likewise, on those cores alone */
	TB_PLACE_EFFICIENCY,
	TB_PLACE_COMPACT, /* fill a core, then its cache, then its node */
	TB_PLACE_SPREAD,  /* take turns among the nodes, and within them among the caches */
};

TB_NAMED_VECTOR(tb_cpu_order, const struct tb_cpu *);

/* The CPUs of `allowed` that the placement may use, best first. The caller frees `items`. */
struct tb_cpu_order tb_order_cpus(const struct tb_topology *topology, hwloc_const_bitmap_t allowed,
				  enum tb_placement placement);
/* The first `count` of them, or all if there are fewer. The caller frees the set. */
hwloc_bitmap_t tb_first_cpus(const struct tb_cpu_order *order, size_t count);
