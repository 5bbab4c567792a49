/*
 * What is kept of a profiler's trace: the GPUs' work, the host's calls into CUDA, and the operators
 * around those calls. Each is a small struct, since a trace can have millions. Times are exact
 * nanoseconds, because microseconds since the epoch do not fit a double.
 */
#pragma once

#include <stdint.h>

#include "util/index.h"

enum tb_work_kind { TB_KERNEL, TB_COMMUNICATION, TB_COPY, TB_FILL };

/* Something that ran on a GPU. */
struct tb_work {
	int64_t start, end;
	int64_t correlation; /* with its launch, or -1 */
	int64_t stream;
	int32_t device;
	uint8_t kind; /* an enum tb_work_kind */
	bool is_pageable;
	bool is_read_back; /* a few bytes for the host, as .item() copies */
};

enum tb_call_kind {
	TB_OTHER_CALL,
	TB_LAUNCH_CALL,
	TB_SYNC_CALL,
	TB_PAGEABLE_CALL,
	TB_ALLOCATION_CALL,
	TB_STREAM_WAIT_CALL
};

/* A call of the CUDA or HIP runtime or driver. */
struct tb_call {
	int64_t start, end;
	int64_t correlation;
	uint32_t thread, name;
	enum tb_call_kind kind;
	bool follows_stream_wait;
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

struct tb_device_name {
	int64_t device;
	char *name;
};

/* All zeros is an empty trace. */
struct tb_events {
	struct tb_works works;
	TB_VECTOR(struct tb_call) calls;
	struct tb_ops ops;
	struct tb_index names;
	struct tb_index threads;	 /* each as "PID TID" */
	struct tb_strings thread_titles; /* for each of those */
	TB_VECTOR(struct tb_device_name) device_names;
	size_t seen; /* also the events that are of no use here */
};

enum { TB_EVENT_TEXT = 160 };

/* An event as the file gives it. A longer text is cut, and a number that it lacks is -1. */
struct tb_raw_event {
	char phase[TB_EVENT_TEXT], category[TB_EVENT_TEXT], name[TB_EVENT_TEXT];
	char pid[TB_EVENT_TEXT], tid[TB_EVENT_TEXT];
	char given_name[TB_EVENT_TEXT]; /* of a thread */
	int64_t start, duration, device, stream, correlation, bytes, serial;
};

/* Keeps what is of use. */
void tb_events_add(struct tb_events *events, const struct tb_raw_event *raw);
size_t tb_events_kept(const struct tb_events *events);
void tb_events_free(struct tb_events *events);
