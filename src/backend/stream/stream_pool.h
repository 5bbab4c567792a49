/*
 * A device's stream pool, modelled on c10 and Caffe2. It has a fixed size and hands out streams
 * round robin, so it wraps. Each thread has its own current stream, its own map from logical ids
 * to pool streams, and its own library handles, which end with the thread.
 */
#pragma once

#include "backend/stream/device.h"

enum tb_priorities { TB_ALL_NORMAL, TB_ALL_HIGH, TB_EVERY_OTHER_HIGH };

struct tb_stream_pool_options {
	unsigned size;
	enum tb_priorities priorities;
	bool legacy; /* the first stream is CUDA's legacy stream, and the others are blocking */
};

struct tb_stream {
	void *real;
	unsigned index; /* in the pool */
};

struct tb_stream_pool;

struct tb_stream_pool *tb_stream_pool_create(struct tb_device *device,
					     const struct tb_stream_pool_options *options,
					     struct tb_error *err);
/* Every other thread that used it must have ended. Accepts NULL. */
void tb_stream_pool_destroy(struct tb_stream_pool *pool);
/* Destroys the caller's handles now. At its exit, a library's own state may already be gone. */
void tb_stream_pool_leave(struct tb_stream_pool *pool);
/* How many distinct streams it has handed out: those with the lowest indices. */
unsigned tb_stream_pool_used(struct tb_stream_pool *pool);
unsigned tb_stream_pool_handles_made(struct tb_stream_pool *pool);
const struct tb_stream *tb_stream_pool_at(struct tb_stream_pool *pool, unsigned index);

/* Makes this logical stream the caller's current one. An id's first use takes a pool stream. */
const struct tb_stream *tb_stream_select(struct tb_stream_pool *pool, unsigned logical);
/* Logical stream 0 until another is selected. */
const struct tb_stream *tb_stream_current(struct tb_stream_pool *pool);
/* The caller's handle for its current stream, made on first use, or NULL. The pool owns it. */
void *tb_stream_handle(struct tb_stream_pool *pool, enum tb_handle_kind kind, struct tb_error *err);
