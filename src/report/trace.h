/*
 * What a report says of a profiler's trace: for each GPU, figures of the whole trace, and then an
 * account of its steady part.
 */
#pragma once

#include "util/number.h"
#include "util/record.h"
#include "util/text.h"

/* With fewer kernels and copies than this, a gap is more likely chance than a habit. */
enum { TB_FEWEST_WORKS = 10 };

enum tb_idle_cause {
	TB_IDLE_LAUNCH,
	TB_IDLE_LOADER,
	TB_IDLE_ALLOCATION,
	TB_IDLE_LOADING,
	TB_IDLE_SYNC,
	TB_IDLE_PAGEABLE,
	TB_IDLE_STREAM,
	TB_IDLE_QUEUE,
	TB_IDLE_UNKNOWN,
	TB_IDLE_CAUSES
};

enum tb_hold_reason {
	TB_HELD_BY_DEFAULT_STREAM,
	TB_HELD_BY_EVENT,
	TB_HELD_BY_COPY_ENGINE,
	TB_HELD_BY_PAGEABLE,
	TB_HELD_BY_FULL_GPU,
	TB_HELD_BY_SYNC,
	TB_HELD_BY_LAUNCH,
	TB_HELD_UNKNOWN,
	TB_HOLD_REASONS
};

/* Each in the order of its enum, then NULL. */
extern const char *const tb_idle_cause_names[], *const tb_hold_reason_names[];

enum { TB_MOST_NAMED_TIMES = 100 };
#define TB_STEP_ROW "step"
#define TB_GPU_WORK_ROW "gpu-work"

struct tb_named_times {
	struct tb_named_time *items;
	size_t count;
};

struct tb_named_changes {
	struct tb_named_change *items;
	size_t count;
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
/* The share of the steady part in which it only communicates. */
double tb_exposed_share(const struct tb_device_facts *device);
/* "GPU 0", or "the GPU of rank 3". */
struct tb_shown tb_show_device(const struct tb_device_facts *device);
const char *tb_hold_in_words(enum tb_hold_reason reason);
/* Those of the reason that held a lane back most, or NULL. */
const char *tb_lane_hold_in_words(const struct tb_stream_facts *lane);
/* A new string, such as "uploads behind downloads". */
char *tb_hold_example(const struct tb_hold_facts *hold);
/* A new string without template arguments and parameters. */
char *tb_short_kernel_name(const char *name);
/* NULL if the trace has none. */
const struct tb_device_facts *tb_straggler_of(const struct tb_trace_facts *trace);
