/* Arrays for measuring the caches and memory, on huge pages where the system gives them. */
#pragma once

#include "bench/support/trial.h"

/* The bytes of an array that the case's caches hold hardly any of. */
double tb_bytes_beyond_caches(double cache_bytes, double least_bytes);
/* Untouched memory, or NULL. The caller calls tb_unmap_big(). */
void *tb_map_big(size_t bytes, struct tb_error *err);
void tb_unmap_big(void *array, size_t bytes);
