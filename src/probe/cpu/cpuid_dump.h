/*
 * The CPUID instruction returns four registers for a leaf and a subleaf. A dump holds those answers
 * for each CPU, from this machine or from a text file.
 */
#pragma once

#include <stdint.h>

#include "os/cpuset.h"

enum { TB_EAX, TB_EBX, TB_ECX, TB_EDX, TB_CPUID_REGISTERS };

/* The leaves that tbench reads, from Intel's manual (volume 2A) and AMD's (volume 3). */
#define TB_LEAF_VENDOR 0x0U /* EAX is the highest basic leaf */
#define TB_LEAF_VERSION 0x1U
#define TB_LEAF_INTEL_CACHES 0x4U
#define TB_LEAF_FEATURES 0x7U
#define TB_LEAF_TOPOLOGY 0xBU
#define TB_LEAF_INTEL_CORE_TYPE 0x1AU
#define TB_LEAF_EXTENDED 0x80000000U /* EAX is the highest extended leaf */
#define TB_LEAF_EXTENDED_FEATURES 0x80000001U
#define TB_LEAF_BRAND_1 0x80000002U
#define TB_LEAF_BRAND_2 0x80000003U
#define TB_LEAF_BRAND_3 0x80000004U
#define TB_LEAF_AMD_SIZES 0x80000008U
#define TB_LEAF_AMD_CACHES 0x8000001DU
#define TB_LEAF_AMD_TOPOLOGY 0x8000001EU
#define TB_LEAF_AMD_CORE_TYPE 0x80000026U

struct tb_cpuid_leaf {
	uint32_t leaf, subleaf;
	uint32_t registers[TB_CPUID_REGISTERS];
};

struct tb_cpuid_cpu {
	int id;
	TB_VECTOR(struct tb_cpuid_leaf) leaves;
};

struct tb_cpuid_dump {
	TB_VECTOR(struct tb_cpuid_cpu) cpus;
};

/* The four registers; all zeros for a leaf that was not recorded. */
const uint32_t *tb_cpuid_get(const struct tb_cpuid_cpu *cpu, uint32_t leaf, uint32_t subleaf);
/* Bits `high` down to `low` of a register, which is how the manuals name a field. */
uint32_t tb_cpuid_bits(uint32_t word, unsigned high, unsigned low);
/* Reads AIDA64's layout and libcpuid's own. Free the dump even after a failure. */
bool tb_cpuid_parse(const char *text, struct tb_cpuid_dump *dump, struct tb_error *err);
/* The dump in AIDA64's layout. The caller frees it. */
char *tb_cpuid_print(const struct tb_cpuid_dump *dump);
void tb_cpuid_free(struct tb_cpuid_dump *dump);
