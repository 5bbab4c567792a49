/* An interpreter for the part of PTX that tbench's kernels use. */
#pragma once

#include "fake.h"

struct ptx_kernel;

/* NULL if the module has no such kernel, or it holds something that is not understood. */
struct ptx_kernel *ptx_parse(const char *module, const char *name);
/* The size of an argument in bytes, or 0 past the last. */
size_t ptx_argument_size(const struct ptx_kernel *kernel, unsigned index);
/* Runs all blocks as if they started at `start_ns`, and returns when the slowest would end. */
uint64_t ptx_run(const struct ptx_kernel *kernel, const struct fake_op *launch, uint64_t start_ns);
