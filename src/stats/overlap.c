#include "stats/overlap.h"

#include <math.h>
#include <stdlib.h>

#include "stats/summary.h"

static int by_start(const void *a, const void *b)
{
	double x = ((const struct tb_span *)a)->start;
	double y = ((const struct tb_span *)b)->start;
	return tb_compare_doubles(x, y);
}

double tb_overlap(struct tb_span *spans, size_t count)
{
	if (count == 0)
		return NAN;
	qsort(spans, count, sizeof(*spans), by_start);
	double busy = 0;
	double covered = 0;
	double covered_until = -INFINITY;
	for (size_t i = 0; i < count; i++) {
		busy += spans[i].busy;
		covered += fmax(0, spans[i].end - fmax(spans[i].start, covered_until));
		covered_until = fmax(covered_until, spans[i].end);
	}
	/* A preempted span covers time in which nothing ran, so the ratio may fall below 1. */
	return covered > 0 ? fmax(1, busy / covered) : NAN;
}
