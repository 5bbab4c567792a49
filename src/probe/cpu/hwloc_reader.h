/* The topology as hwloc sees it. */
#pragma once

#include "probe/cpu/topology.h"

/* From sysfs below `root`, where "" is this machine. Leaves the kinds to the caller. */
bool tb_hwloc_read_root(const char *root, struct tb_topology *topology, struct tb_error *err);
/* From lstopo's XML, with the kinds that the file records. */
bool tb_hwloc_read_xml(const char *path, struct tb_topology *topology, struct tb_error *err);
