/* A Linux machine's processors, read below a root: "" for this one, or a saved tree. */
#pragma once

#include "probe/cpu/cpuid_dump.h"
#include "probe/cpu/topology.h"

/* A saved machine keeps its CPUID registers here. */
#define TB_SAVED_CPUID "/tbench/cpuid.txt"

bool tb_sysfs_topology(const char *root, struct tb_topology *topology, struct tb_error *err);
