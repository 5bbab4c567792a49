#pragma once

#include <stddef.h>

struct tb_span {
	double start, end;
	double busy; /* how much of the span it really executed */
};

/* How many executed at once, averaged over the time when any did. Sorts the spans. NAN for none. */
double tb_overlap(struct tb_span *spans, size_t count);
