/*
 * hwloc describes a machine as a tree of packages, caches, cores and CPUs. These functions load
 * that tree and flatten it into a topology, which the caller frees even after a failure.
 */
#pragma once

#include "probe/cpu/topology.h"

/* From sysfs below `root`, where "" is this machine. Leaves the kinds to the caller. */
bool tb_hwloc_read_root(const char *root, struct tb_topology *topology, struct tb_error *err);
/* From lstopo's XML, with the kinds that the file records. */
bool tb_hwloc_read_xml(const char *path, struct tb_topology *topology, struct tb_error *err);
