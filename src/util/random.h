/*
 * Random numbers from SplitMix64 (Steele, Lea and Flood, 2014), whose constants these are. It is
 * small, takes any seed as its state, and is good enough for shuffles and test matrices.
 */
#pragma once

#include <stdint.h>

static inline uint64_t tb_random(uint64_t *state)
{
	*state += UINT64_C(0x9E3779B97F4A7C15);
	uint64_t z = *state;
	z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
	z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
	return z ^ z >> 31;
}
