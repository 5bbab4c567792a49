/* Measuring stretches of time, in whole nanoseconds. */
#pragma once

#include <stdint.h>

#include "util/alloc.h"

struct tb_stretch {
	int64_t start, end;
};

/* How much of the stretch lies between `start` and `end`. */
static inline int64_t tb_time_within(struct tb_stretch stretch, int64_t start, int64_t end)
{
	return TB_MAX(0, TB_MIN(stretch.end, end) - TB_MAX(stretch.start, start));
}

/* The time that stretches cover together, when they are added in the order of their starts. */
struct tb_cover {
	int64_t until, total;
};

static inline void tb_cover_add(struct tb_cover *cover, int64_t start, int64_t end)
{
	cover->total += tb_time_within((struct tb_stretch){ start, end }, cover->until, INT64_MAX);
	cover->until = TB_MAX(cover->until, end);
}
