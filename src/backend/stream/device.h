/*
 * A device runs kernels in streams. It is a GPU, or the CPU with a thread for each stream, and
 * both have the same operations.
 */
#pragma once

#include "backend/blas/blas.h"
#include "backend/blas/matrices.h"
#include "backend/stream/kernel.h"

enum tb_memory { TB_DEVICE_MEMORY, TB_PINNED_MEMORY };
enum tb_direction { TB_TO_DEVICE, TB_TO_HOST };
enum tb_handle_kind { TB_BLAS_HANDLE, TB_DNN_HANDLE, TB_HANDLE_KINDS };
enum tb_wait_mode { TB_WAIT_SPIN, TB_WAIT_YIELD, TB_WAIT_BLOCK };

struct tb_product {
	int size;
	enum tb_dtype dtype;
	const void *a, *b;
	void *c;
	struct tb_stamp *stamp; /* may be NULL; cuBLAS cannot fill it */
};

/* The first member of each back end's own struct. */
struct tb_device {
	const struct tb_device_ops *ops;
	unsigned full_blocks; /* how many blocks it can run at once */
	double timer_step_ns; /* of the clock in its stamps */
	/* A GPU's; NAN if unknown. The capability 8.6 is 86. */
	double peak_bytes_per_second, last_cache_bytes, capability;
	/* A GPU's, which the device frees. Each is NULL if unknown, or if cuBLAS was not needed. */
	char *name, *cuda_version, *cublas_version;
};

/*
 * Streams, events, handles and graphs are opaque. The caller destroys those that it made, and
 * releases its memory, before it closes the device. Submitting returns before the work is done.
 */
struct tb_device_ops {
	/* Every thread calls this before anything else. */
	bool (*attach)(struct tb_device *device, struct tb_error *err);
	/* Frees the device. */
	void (*close)(struct tb_device *device);

	bool (*create_stream)(struct tb_device *device, bool high_priority, void **stream,
			      struct tb_error *err);
	bool (*synchronize)(struct tb_device *device, void *stream, struct tb_error *err);
	void (*destroy_stream)(struct tb_device *device, void *stream);

	bool (*create_event)(struct tb_device *device, void **event, struct tb_error *err);
	/* Makes the later work of stream `waiter` wait for the work that `source` has so far. */
	bool (*depend)(struct tb_device *device, void *waiter, void *source, void *event,
		       struct tb_error *err);
	void (*destroy_event)(struct tb_device *device, void *event);

	bool (*create_handle)(struct tb_device *device, enum tb_handle_kind kind, void *stream,
			      void **handle, struct tb_error *err);
	void (*destroy_handle)(struct tb_device *device, enum tb_handle_kind kind, void *handle);

	bool (*allocate)(struct tb_device *device, enum tb_memory kind, size_t bytes, void **memory,
			 struct tb_error *err);
	void (*release)(struct tb_device *device, enum tb_memory kind, void *memory);
	/* These two have finished when they return. Synchronise the streams that write first. */
	bool (*fill)(struct tb_device *device, void *memory, uint32_t word, size_t words,
		     struct tb_error *err);
	bool (*transfer)(struct tb_device *device, enum tb_direction direction, void *to,
			 const void *from, size_t bytes, struct tb_error *err);
	double (*memory_in_use)(struct tb_device *device);

	bool (*step)(struct tb_device *device, void *stream, const struct tb_step *step,
		     struct tb_error *err);
	/* Between pinned and device memory. */
	bool (*copy)(struct tb_device *device, void *stream, enum tb_direction direction, void *to,
		     const void *from, size_t bytes, struct tb_error *err);
	bool (*gemm)(struct tb_device *device, void *handle, const struct tb_product *product,
		     struct tb_error *err);

	/* The rest is CUDA's only. */
	bool (*triad)(struct tb_device *device, void *stream, double *a, const double *b,
		      const double *c, uint64_t count, struct tb_error *err);
	bool (*begin_capture)(struct tb_device *device, void *stream, struct tb_error *err);
	bool (*end_capture)(struct tb_device *device, void *stream, void **graph,
			    struct tb_error *err);
	bool (*launch_graph)(struct tb_device *device, void *stream, void *graph,
			     struct tb_error *err);
	void (*destroy_graph)(struct tb_device *device, void *graph);
};

/*
 * `blas` may be NULL if no product is asked for; each product gets `blas_threads`. The caller
 * closes the device, and keeps `blas` until then.
 */
struct tb_device *tb_cpu_device_open(const struct tb_blas *blas, unsigned blas_threads,
				     unsigned cpus);

/* Queues tb_blas_warm_up(). */
void tb_cpu_device_warm_up(struct tb_device *device, void *stream, enum tb_dtype dtype);

struct tb_cuda_options {
	int index;
	enum tb_wait_mode wait;
	bool needs_cublas;
};

/* The caller closes the device. NULL on failure; *absent then says if it is just not installed. */
struct tb_device *tb_cuda_device_open(const struct tb_cuda_options *options, bool *absent,
				      struct tb_error *err);
