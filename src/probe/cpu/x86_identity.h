/*
 * An x86 CPU describes itself in its CPUID registers. These functions read the registers, and tell
 * from them one CPU's name, features and type of core.
 */
#pragma once

#include "probe/cpu/cpuid_dump.h"
#include "probe/cpu/topology.h"

/*
 * Records the registers of one CPU of this machine, or of each of `online` if their cores differ in
 * type. Records nothing on other architectures. Free the dump with tb_cpuid_free().
 */
void tb_x86_capture(hwloc_const_bitmap_t online, struct tb_cpuid_dump *dump);
bool tb_x86_is_intel(const struct tb_cpuid_cpu *cpu);
/* Whether the CPU says that its package mixes core types. */
bool tb_x86_is_hybrid(const struct tb_cpuid_cpu *cpu);
/* The type that the CPU states for its own core; TB_PERFORMANCE if it states none. */
enum tb_core_kind tb_x86_stated_type(const struct tb_cpuid_cpu *cpu);
/* Sets the model, the vendor and, if none are known yet, the features, through libcpuid. */
void tb_x86_identify(const struct tb_cpuid_cpu *cpu, struct tb_topology *topology);
