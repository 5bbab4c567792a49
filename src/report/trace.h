/*
 * What a report says of a profiler's trace: for each GPU, figures of the whole trace, and then an
 * account of its steady part.
 */
#pragma once

#include "util/record.h"
#include "util/text.h"

/* With fewer kernels and copies than this, a gap is more likely chance than a habit. */
enum { TB_FEWEST_WORKS = 10 };

enum tb_idle_cause {
	TB_IDLE_LAUNCH,
	TB_IDLE_LOADER,
	TB_IDLE_ALLOCATION,
	TB_IDLE_SYNC,
	TB_IDLE_PAGEABLE,
	TB_IDLE_STREAM,
	TB_IDLE_QUEUE,
	TB_IDLE_UNKNOWN,
	TB_IDLE_CAUSES
};

#define TB_STRUCTS_OF "report/trace.def"
#include "util/record_rows.h"

/* What the GPU was waiting for, in words. */
const char *tb_idle_in_words(enum tb_idle_cause cause);
/* NULL if the device lost no time to that cause. */
const struct tb_idle_facts *tb_idle_of(const struct tb_device_facts *device,
				       enum tb_idle_cause cause);
/* 0 if it lost none. */
double tb_idle_share(const struct tb_device_facts *device, enum tb_idle_cause cause);
/* A new string, such as "in aten::item (cudaStreamSynchronize)". */
char *tb_idle_place_in_words(const struct tb_idle_place *place);
bool tb_can_judge_device(const struct tb_device_facts *device);
