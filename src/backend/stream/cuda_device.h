/*
 * What the two files of the CUDA back end share. cuda_device.c opens and closes a GPU, and
 * cuda_ops.c runs work on it.
 */
#pragma once

#include "backend/stream/cuda_load.h"
#include "backend/stream/device.h"

enum { TB_CUDA_BLOCK_THREADS = 128 };

struct tb_cuda_device {
	struct tb_device base;
	struct tb_cuda cuda;
	struct tb_cublas cublas;
	struct tb_cudnn cudnn; /* loaded when its first handle is asked for */
	int gpu, highest_priority;
	void *context, *module, *step, *timer_step, *triad;
};

extern const struct tb_device_ops tb_cuda_ops;
/* The text of kernels.ptx. */
extern const char tb_cuda_kernels[];

void tb_cuda_device_close(struct tb_device *base);
