/* What the benchmarks with a `backend` axis share. */
#pragma once

#include "backend/stream/device.h"
#include "bench/support/bench.h"

#define TB_BACKEND_AXIS                                                              \
	{                                                                            \
		.name = TB_BACKEND, .help = "where it runs", .defaults = "cpu,cuda", \
		.words = "cpu,cuda", .describe = tb_describe_backend                 \
	}
#define TB_DEVICE_AXIS                                                                     \
	{                                                                                  \
		.name = TB_DEVICE, .help = "which GPU", .defaults = "all", .neutral = "0", \
		.max = 255, .words = "all", .each_word = "all", .each = TB_EACH_GPU,       \
		.only_when = "backend=cuda"                                                \
	}
/* For work that one submitting thread is enough for. */
#define TB_ONE_SUBMITTER_AXIS                                                                \
	{                                                                                    \
		.name = TB_THREADS, .help = "submitting threads", .defaults = "1", .min = 1, \
		.max = TB_MAX_THREADS, .words = "auto,max", .only_when = "backend=cuda"      \
	}

/* For the `describe` of the axes that choose the back end and count the streams. */
tb_describe_fn tb_describe_backend, tb_describe_streams;

struct tb_device_buffer {
	enum tb_memory kind;
	void *memory;
};

/* An open device, and the memory to give back when it closes. */
struct tb_device_lease {
	struct tb_device *device;
	TB_VECTOR(struct tb_device_buffer) buffers;
};

/* Opens the case's GPU. No driver, GPU or cuBLAS is a skip. */
bool tb_use_gpu(struct tb_device_lease *lease, struct tb_trial *trial, bool needs_cublas,
		struct tb_error *err);
/* Sets the pointer at `slot` to new memory, full of `word`. */
bool tb_lease_memory(struct tb_device_lease *lease, enum tb_memory kind, size_t bytes,
		     uint32_t word, void *slot, struct tb_error *err);
void tb_lease_end(struct tb_device_lease *lease);
