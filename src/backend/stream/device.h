/*
 * A device runs kernels in streams. It is a GPU, or the CPU with a thread for each stream, and
 * both have the same operations.
 */
#pragma once

#include "backend/blas/blas.h"
#include "backend/blas/matrices.h"
#include "backend/stream/gpu_sensors.h"
#include "backend/stream/kernel.h"
#include "backend/traits.h"

/* Pooled memory is the device's, from CUDA's stream-ordered allocator. */
enum tb_memory { TB_DEVICE_MEMORY, TB_PINNED_MEMORY, TB_POOLED_MEMORY };
/* A blocking stream and CUDA's legacy stream each wait for the other's earlier work. */
enum tb_stream_kind { TB_NORMAL_STREAM, TB_HIGH_PRIORITY_STREAM, TB_BLOCKING_STREAM };
enum tb_direction { TB_TO_DEVICE, TB_TO_HOST };
enum tb_handle_kind { TB_BLAS_HANDLE, TB_DNN_HANDLE, TB_HANDLE_KINDS };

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
	double peak_bytes_per_second, last_cache_bytes, capability, priority_levels;

	/* The rest is a GPU's only. */
	bool has_memory_pools;
	size_t blas_workspace_bytes; /* that each handle takes */
	struct tb_gpu_sensors sensors;
	double own_processes; /* how many NVML counts because this one has a context */
	/* The device frees these. Each is NULL if unknown, or if cuBLAS is not loaded. */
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

	bool (*create_stream)(struct tb_device *device, enum tb_stream_kind kind, void **stream,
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
	/* Between host and device memory. Unless the first is pinned, it may block. */
	bool (*copy)(struct tb_device *device, void *stream, enum tb_direction direction, void *to,
		     const void *from, size_t bytes, struct tb_error *err);
	bool (*gemm)(struct tb_device *device, void *handle, const struct tb_product *product,
		     struct tb_error *err);

	/* The rest is CUDA's only. */
	/* Waits for all streams. */
	bool (*finish)(struct tb_device *device, struct tb_error *err);
	double (*memory_free)(struct tb_device *device);
	/* Keeps the stream busy for that long, with one thread. */
	bool (*hold)(struct tb_device *device, void *stream, uint64_t ns, struct tb_error *err);
	/* A mark is an event that keeps the time at which a stream reaches it. */
	bool (*create_mark)(struct tb_device *device, void **mark, struct tb_error *err);
	bool (*set_mark)(struct tb_device *device, void *mark, void *stream, struct tb_error *err);
	/* The caller has waited for both. */
	bool (*time_between)(struct tb_device *device, void *from, void *to, double *ns,
			     struct tb_error *err);
	/* Gives a BLAS handle `blas_workspace_bytes`, since a graph cannot use its own memory. */
	bool (*set_workspace)(struct tb_device *device, void *handle, void *memory,
			      struct tb_error *err);
	/* Sets *is_direct to whether copies to that GPU can avoid the host's memory. */
	bool (*connect)(struct tb_device *device, struct tb_device *peer, bool *is_direct,
			struct tb_error *err);
	bool (*copy_to_peer)(struct tb_device *device, void *stream, struct tb_device *peer,
			     void *to, const void *from, size_t bytes, struct tb_error *err);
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

/* Why a GPU did not open. */
enum tb_gpu_refusal { TB_GPU_BROKEN, TB_GPU_ABSENT, TB_GPU_TAKEN };

/* The caller closes the device. NULL on failure. */
struct tb_device *tb_cuda_device_open(int index, enum tb_wait_mode wait,
				      enum tb_gpu_refusal *refusal, struct tb_error *err);
/* Does nothing if it is loaded. */
bool tb_cuda_device_load_cublas(struct tb_device *device, struct tb_error *err);
/* Keeps the thread of one of its streams on that CPU. */
void tb_cpu_stream_bind(void *stream, unsigned cpu);
