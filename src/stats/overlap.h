/*
 * A span is the time from a kernel's start to its end. The overlap of many spans says how many
 * kernels ran at once.
 */
#pragma once

#include <stddef.h>

struct tb_span {
	double start, end;
	double busy; /* how much of the span it really executed */
};

/* How many executed at once, averaged over the time when any did. Sorts the spans. NAN for none. */
double tb_overlap(struct tb_span *spans, size_t count);
