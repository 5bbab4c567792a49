/* What CPUID registers say about a machine. */
#pragma once

#include "probe/cpu/cpuid_dump.h"
#include "probe/cpu/kinds.h"

/* Records one CPU of this machine, or each of `online` if they differ. Nothing off x86. */
void tb_x86_capture(hwloc_const_bitmap_t online, struct tb_cpuid_dump *dump);
/* Whether the CPU says that its package mixes core types. */
bool tb_x86_is_hybrid(const struct tb_cpuid_cpu *cpu);
/* Sets the model, the vendor and, if none are known yet, the features, through libcpuid. */
void tb_x86_identify(const struct tb_cpuid_cpu *cpu, struct tb_topology *topology);
/* Adds the core types that the dump states. */
void tb_x86_core_types(const struct tb_cpuid_dump *dump, const struct tb_topology *topology,
		       struct tb_kind_signals *signals);
/* A whole topology, from a dump of every CPU. */
void tb_x86_topology(const struct tb_cpuid_dump *dump, struct tb_topology *topology);
