/*
 * What the files of the CUDA back end share. cuda_device.c opens and closes a GPU, cuda_ops.c runs
 * work on it, and cuda_libraries.c does so through cuBLAS and cuDNN.
 */
#pragma once

#include "backend/stream/cuda_identity.h"
#include "backend/stream/device.h"

enum { TB_CUDA_BLOCK_THREADS = 128 };

struct tb_cuda_device {
	struct tb_device base;
	struct tb_cuda cuda;
	struct tb_cublas cublas;
	struct tb_cudnn cudnn; /* loaded when its first handle is asked for */
	struct tb_gpu_identity identity;
	int gpu, highest_priority;
	void *context, *module, *step, *timer_step, *hold, *triad;
};

extern const struct tb_device_ops tb_cuda_ops;
/* The text of kernels.ptx. */
extern const char tb_cuda_kernels[];

static inline struct tb_cuda_device *tb_as_cuda(struct tb_device *device)
{
	return (struct tb_cuda_device *)device;
}

/* Operations that tb_cuda_ops lists. */
void tb_cuda_device_close(struct tb_device *base);
bool tb_cuda_create_handle(struct tb_device *device, enum tb_handle_kind kind, void *stream,
			   void **handle, struct tb_error *err);
void tb_cuda_destroy_handle(struct tb_device *device, enum tb_handle_kind kind, void *handle);
bool tb_cuda_set_workspace(struct tb_device *device, void *handle, void *memory,
			   struct tb_error *err);
bool tb_cuda_gemm(struct tb_device *device, void *handle, const struct tb_product *product,
		  struct tb_error *err);
