/* CPUID registers of x86 CPUs, from this machine or from a text dump. */
#pragma once

#include <stdint.h>

#include "os/cpuset.h"

enum { TB_EAX, TB_EBX, TB_ECX, TB_EDX };

struct tb_cpuid_leaf {
	uint32_t leaf, subleaf, registers[4];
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
/* Reads AIDA64's layout and libcpuid's own. */
bool tb_cpuid_parse(const char *text, struct tb_cpuid_dump *dump, struct tb_error *err);
/* In AIDA64's layout. */
char *tb_cpuid_print(const struct tb_cpuid_dump *dump);
void tb_cpuid_free(struct tb_cpuid_dump *dump);
