/*
 * A case's GPU. It stays open from one case to the next, since a context takes a second or more to
 * make, and the cases that share a process all have the same GPU.
 */
#pragma once

#include "bench/support/gpu_monitor.h"
#include "bench/support/use_device.h"

/* A missing driver, GPU or cuBLAS is a skip, and so is a GPU that others have taken. */
bool tb_use_gpu(struct tb_used_device *used, struct tb_trial *trial, bool needs_cublas,
		struct tb_error *err);
/* The GPU after the case's own, which is not kept. */
bool tb_use_peer_gpu(struct tb_used_device *used, struct tb_trial *trial, struct tb_error *err);
/* Before the process ends. */
void tb_close_kept_gpu(void);

/* Makes the case a skip if the GPU lacks that much memory. `axis` is the one to lower. */
bool tb_gpu_has_room(struct tb_device *device, struct tb_trial *trial, double bytes,
		     const char *axis, struct tb_error *err);
