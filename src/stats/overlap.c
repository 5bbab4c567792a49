#include "stats/overlap.h"

#include <math.h>
#include <stdlib.h>

static int by_start(const void *a, const void *b)
{
	double x = ((const struct tb_span *)a)->start, y = ((const struct tb_span *)b)->start;
	return (x > y) - (x < y);
}

double tb_overlap(struct tb_span *spans, size_t count)
{
	double busy = 0, covered = 0, covered_until = -INFINITY;
	if (count == 0)
		return NAN;
	qsort(spans, count, sizeof(*spans), by_start);
	for (size_t i = 0; i < count; i++) {
		busy += spans[i].busy;
		covered += fmax(0, spans[i].end - fmax(spans[i].start, covered_until));
		covered_until = fmax(covered_until, spans[i].end);
	}
	/* A preempted span covers time in which nothing of ours ran, which could give less than
	 * one. */
	return covered > 0 ? fmax(1, busy / covered) : NAN;
}
