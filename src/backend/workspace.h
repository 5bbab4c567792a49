/*
 * One thread's bump arena, modelled on ND4J's workspaces. It is reset at the end of each cycle. A
 * request that does not fit spills to the heap until then; in a cyclic workspace it is pinned
 * instead, and freed once it is more than two cycles old.
 */
#pragma once

#include "backend/stream/device.h"

enum { TB_WORKSPACE_ALIGNMENT = 256 }; /* as CUDA aligns its own allocations */

/* With these, glibc keeps the memory that is freed. 32 MiB is the most that it takes. */
#define TB_MALLOC_SETTINGS "MALLOC_TRIM_THRESHOLD_=1073741824 MALLOC_MMAP_THRESHOLD_=33554432"

enum tb_bytes_kind { TB_IN_ARENA, TB_SPILLED, TB_PINNED, TB_BYTES_KINDS };

struct tb_workspace_options {
	size_t capacity; /* with 0, everything comes from the heap */
	bool cyclic;
	bool in_file; /* the arena is a mapped temporary file */
	/* Where the heap is, and the arena unless it is in a file. With no device, malloc. */
	struct tb_device *device;
	enum tb_memory memory;
};

struct tb_heap_block {
	void *memory;
	size_t bytes;
	uint64_t cycle;
};

struct tb_workspace {
	struct tb_workspace_options options;
	char *arena;
	size_t used, asked; /* in this cycle */
	uint64_t cycle;
	TB_VECTOR(struct tb_heap_block) blocks; /* the oldest first */
	/* The tracker: what is held now, and the most that ever was. */
	size_t held[TB_BYTES_KINDS], most_held[TB_BYTES_KINDS];
	uint64_t spills;
	size_t capacity_needed; /* the capacity with which nothing would have spilled */
};

/* Does for this process what TB_MALLOC_SETTINGS would. False with another C library. */
bool tb_tune_malloc(void);
/* Whether temporary files of this size together are small enough to write. */
bool tb_workspace_files_fit(double bytes, struct tb_error *err);
/* What a request takes of an arena. */
size_t tb_workspace_padded(size_t bytes);

bool tb_workspace_open(struct tb_workspace *workspace, const struct tb_workspace_options *options,
		       struct tb_error *err);
/* The workspace owns the memory, which lasts at least until the cycle ends. NULL on failure. */
void *tb_workspace_allocate(struct tb_workspace *workspace, size_t bytes, struct tb_error *err);
void tb_workspace_end_cycle(struct tb_workspace *workspace);
/* Gives everything back. The tracker can still be read, and closing again does nothing. */
void tb_workspace_close(struct tb_workspace *workspace);
