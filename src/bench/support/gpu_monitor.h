/* Reads a GPU's sensors from a thread of its own while a case's work runs. */
#pragma once

#include "backend/stream/device.h"
#include "bench/support/trial.h"

struct tb_gpu_monitor;

/* NULL for no device, and for one without sensors. */
struct tb_gpu_monitor *tb_start_gpu_monitor(const struct tb_device *device);
/* Sets the counters of the GPU's state in most readings, and frees it. Accepts NULL. */
void tb_end_gpu_monitor(struct tb_gpu_monitor *monitor, struct tb_trial *trial);
