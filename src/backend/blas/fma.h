/*
 * The widest fused multiply-add that this CPU has, in a loop that does nothing else. Its speed is
 * the peak that matrix products are compared with.
 */
#pragma once

#include <stdint.h>

struct tb_fma {
	const char *name;
	/* Returns how many operations on doubles it did, as counted by the arithmetic itself. */
	double (*run)(uint32_t rounds);
};

/* NULL on a CPU with none that tbench knows. */
const struct tb_fma *tb_fma_best(void);
