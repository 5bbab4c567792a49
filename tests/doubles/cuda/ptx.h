/*
 * An interpreter for the part of PTX that tbench's kernels use. It lets the tests run the real
 * kernels without a GPU.
 */
#pragma once

#include "fake.h"

struct ptx_kernel;

/* The caller frees the kernel. NULL if there is none, or it holds something not understood. */
struct ptx_kernel *ptx_parse(const char *module, const char *name);
/* The size of an argument in bytes, or 0 past the last. */
size_t ptx_argument_size(const struct ptx_kernel *kernel, unsigned index);
/* Runs all blocks as if they started at `start_ns`, and returns when the slowest would end. */
uint64_t ptx_run(const struct ptx_kernel *kernel, const struct fake_op *launch, uint64_t start_ns);
