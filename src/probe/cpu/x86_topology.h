/*
 * The CPUID registers of all of a machine's CPUs show how those CPUs are arranged. These functions
 * decode cores, packages, caches and core types from a dump of them.
 */
#pragma once

#include "probe/cpu/cpuid_dump.h"
#include "probe/cpu/kinds.h"

/* Adds to `signals` the core type that the dump states for each CPU of the topology. */
void tb_x86_core_types(const struct tb_cpuid_dump *dump, const struct tb_topology *topology,
		       struct tb_kind_signals *signals);
/* Fills an empty topology from a dump of every CPU. */
void tb_x86_topology(const struct tb_cpuid_dump *dump, struct tb_topology *topology);
/* Whether the dump has all the CPUs that it tells of. `topology` was made from it. */
bool tb_x86_check_whole(const struct tb_cpuid_dump *dump, const struct tb_topology *topology,
			struct tb_error *err);
