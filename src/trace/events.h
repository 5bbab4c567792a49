/*
 * What is kept of a profiler's recording, whatever its source: the GPUs' work, the host's calls
 * into CUDA, and the operators around those calls. Each is a small struct, since a trace can have
 * millions. Times are exact nanoseconds, because microseconds since the epoch do not fit a double.
 */
#pragma once

#include <stdint.h>

#include "trace/order.h"
#include "util/error.h"
#include "util/index.h"

enum tb_work_kind { TB_KERNEL, TB_COMMUNICATION, TB_COPY, TB_FILL };
/* A migration is the driver's own copy of managed memory, which no call has launched. */
enum tb_direction { TB_WITHIN_GPUS, TB_UPLOAD, TB_DOWNLOAD, TB_MIGRATION };

/* A source with several processes tells their streams and calls apart in the bits above these. */
enum { TB_OWN_ID_BITS = 32 };

/* Something that ran on a GPU. */
struct tb_work {
	int64_t start, end;
	int64_t correlation; /* with its launch, or -1 */
	int64_t stream;
	int32_t device;
	uint32_t name;
	uint32_t group;	 /* of the ranks that it communicates with: a name plus one, or 0 */
	uint16_t blocks; /* of a kernel, as far as that counts; 0 if it is not known */
	uint8_t kind : 2, direction : 2;
	bool is_pageable : 1;
	bool is_small : 1; /* a copy of a few bytes, as .item() makes, or of an unknown size */
};

enum tb_call_kind {
	TB_OTHER_CALL,
	TB_LAUNCH_CALL,
	TB_SYNC_CALL,
	TB_PAGEABLE_CALL, /* or any other copy of data that blocks the host */
	TB_ALLOCATION_CALL,
	TB_LOADING_CALL,
	TB_STREAM_WAIT_CALL
};

/* A call of the CUDA or HIP runtime or driver. */
struct tb_call {
	int64_t start, end;
	int64_t correlation;
	uint32_t thread, name;
	enum tb_call_kind kind;
	bool follows_stream_wait, copies_data;
};

/* A TB_OPERATOR is PyTorch's own, such as aten::mm. A TB_RANGE is anything else with a name. */
enum tb_op_kind { TB_OPERATOR, TB_RANGE, TB_BACKWARD, TB_LOADER, TB_STEP };

struct tb_op {
	int64_t start, end;
	uint32_t thread, name;
	enum tb_op_kind kind;
	uint32_t serial; /* of two that start and end together, the lower is around the other */
};

TB_NAMED_VECTOR(tb_works, struct tb_work);

TB_NAMED_VECTOR(tb_ops, struct tb_op);

/* The counts are 0 where they are not known. */
struct tb_traced_gpu {
	int64_t device;
	char *name;
	int64_t multiprocessors, copy_engines;
};

/* A stream, and a time on the host. */
struct tb_stream_moment {
	int64_t stream, time;
};

/* All zeros is an empty trace. */
struct tb_events {
	struct tb_works works;
	TB_VECTOR(struct tb_call) calls;
	struct tb_ops ops;
	TB_VECTOR(struct tb_stream_moment) stream_waits; /* each told a stream to await an event */
	TB_VECTOR(struct tb_stretch) loadings;		 /* of kernels, by the profiler's word */
	TB_VECTOR(int64_t) default_streams, non_blocking_streams;
	struct tb_index names;
	struct tb_index threads;	 /* each as "PID TID" */
	struct tb_strings thread_titles; /* for each of those */
	TB_VECTOR(struct tb_traced_gpu) gpus;
	size_t seen, skipped; /* also the events that are of no use here; and the damaged ones */
	int64_t origin;	      /* what the clock showed at time 0, if the source says */
	int64_t rank, world_size; /* the second is 0 unless the first is known */
	bool is_pytorch, uses_graphs, maps_memory;
	const char *record_less; /* how to make a smaller file of this kind */
};

/* A longer name is cut. */
enum { TB_EVENT_TEXT = 160 };

uint32_t tb_events_thread(struct tb_events *events, const char *process, const char *thread);
void tb_name_thread(struct tb_events *events, const char *process, const char *thread,
		    const char *name);
/* Each finds the kind from the name, as far as that tells, and keeps only what is of use. */
void tb_add_kernel(struct tb_events *events, struct tb_work work, const char *name, double blocks);
/* `bytes` is negative if it is not known. */
void tb_add_copy(struct tb_events *events, struct tb_work work, int64_t bytes);
void tb_add_fill(struct tb_events *events, struct tb_work work);
void tb_add_call(struct tb_events *events, struct tb_call call, const char *name);
void tb_add_range(struct tb_events *events, struct tb_op op, const char *name);

/* False once it holds more than the limit. */
bool tb_events_fit(const struct tb_events *events, struct tb_error *err);
/* Never NULL. */
const struct tb_traced_gpu *tb_traced_gpu(const struct tb_events *events, int64_t device);
void tb_events_free(struct tb_events *events);

static inline const char *tb_event_name(const struct tb_events *events, uint32_t name)
{
	return events->names.keys.items[name];
}
