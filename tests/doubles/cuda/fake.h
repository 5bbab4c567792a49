/*
 * A strict, asynchronous stand-in for the CUDA driver, cuBLAS, cuDNN and NVML. Each stream is a
 * thread, and kernels run by interpreting tbench's real PTX. Misuse fails the call and prints why;
 * a leak or any misuse also fails the process at exit. Variables steer it:
 *
 *   FAKE_CUDA_FAIL=CALL:N:STATUS   the Nth call and all later ones return STATUS
 *   FAKE_CUDA_HANG=CALL            that call never returns
 *   FAKE_CUDA_ABORT=CALL           that call aborts the process
 *   FAKE_CUDA_BREAK=order|waits|product|last-product|copy|address   it silently does that wrong
 *   FAKE_CUDA_GPUS, _MODELS, _VERSION, _MAJOR, _MEMORY, _MIG, _MODE, _INTEGRATED, _PEERS   what it
 * has FAKE_CUDA_INSTRUCTION_NS, _LAUNCH_NS, _LOCK_NS, _PRODUCT_NS, _COPY_NS   how slow it is
 *   FAKE_CUDA_LOG=FILE             gets a line for each call: the process, its GPUs and the call
 *   FAKE_NVML_REASONS, _CLOCK, _OTHERS, _WIDTH, _GENERATION, _LIMIT   what NVML says
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "backend/stream/nvml_api.h"

enum { FAKE_SMS = 2, FAKE_THREADS_PER_SM = 512, FAKE_RESIDENT_BLOCKS = 8, FAKE_ARGUMENTS = 8 };
enum { FAKE_HIGHEST_PRIORITY = -5 }; /* lower numbers run first */
enum { FAKE_LIBRARY_BYTES = 48 << 20, FAKE_HANDLE_BYTES = 4 << 20 };

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FAKE_DECLARE(name, parameters) int name parameters;
/* clang-format off */
TB_CUDA_FUNCTIONS(FAKE_DECLARE)
TB_CUBLAS_FUNCTIONS(FAKE_DECLARE)
TB_CUDNN_FUNCTIONS(FAKE_DECLARE)
TB_NVML_FUNCTIONS(FAKE_DECLARE)
size_t cudnnGetVersion(void);
/* clang-format on */

/* driver.c */
long fake_setting(const char *name, long fallback);
bool fake_breaks(const char *what);
/* The status with which the call must fail, or 0. */
int fake_enter(const char *call, bool needs_context);
int fake_misuse(const char *what);
void fake_count_objects(int change);
unsigned fake_context_flags(void);
bool fake_has_context(void);
/* For the calls that need no driver. */
void fake_note_call(const char *call);
/* Sleeps for as long as that variable says. */
void fake_pause(const char *name);

#define FAKE_ENTER(needs_context)                                  \
	do {                                                       \
		int entered = fake_enter(__func__, needs_context); \
		if (entered)                                       \
			return entered;                            \
	} while (0)

/* memory.c: device addresses cannot be dereferenced. NULL if the range is not allocated. */
void *fake_resolve(tb_cuda_address address, size_t bytes);
bool fake_reserve(long bytes);

/* streams.c */
struct fake_stream;

struct fake_op {
	void (*run)(const struct fake_op *op);
	const void *subject;
	uint64_t arguments[FAKE_ARGUMENTS];
	unsigned blocks, threads;
	tb_cuda_address written; /* somewhere in the allocation that it writes, or 0 */
};

int fake_enqueue(void *handle, const struct fake_op *op);
bool fake_stream_exists(void *stream);
bool fake_is_capturing(void *stream);
/* Whether the host has waited for every operation that writes into this range. */
bool fake_is_settled(tb_cuda_address start, size_t bytes);
void fake_end_streams(void);
