/*
 * The kernel that every stream back end runs: it does a fixed amount of work, and checks that it
 * ran in its turn. kernels.ptx holds the same kernel for CUDA.
 */
#pragma once

#include <stdint.h>

enum { TB_CHAIN_LINKS = 3 };

/* Counts kernels that must run in order. */
struct tb_cell {
	uint32_t finished, faults;
};

/* Nanoseconds on the device's own clock. Only the CPU back end sets `cpu`. */
struct tb_stamp {
	uint64_t start, end, cpu;
};

/* The pointers are to device memory. */
struct tb_step {
	/* The kernel counts a fault here unless `finished`, modulo `period`, is `position`. */
	struct tb_cell *lane;
	uint32_t position, period;
	/* Likewise for a chain that crosses streams, if not NULL. */
	struct tb_cell *chain;
	uint32_t link;
	/* It then computes tb_spin(grain), and counts a fault unless that gives `expected`. */
	uint32_t grain, expected;
	unsigned blocks;
	struct tb_stamp *stamps; /* one for each block; or NULL */
};

/* Fixed work that cannot be hurried: each multiplication needs the one before. */
static inline uint32_t tb_spin(uint32_t grain)
{
	const uint32_t multiplier = 1664525; /* of a common linear congruential generator */
	uint32_t value = 1;
	for (; grain > 0; grain--) {
		value = value * multiplier + grain;
		__asm__ volatile("" : "+r"(value));
	}
	return value;
}
