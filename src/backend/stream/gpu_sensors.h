/*
 * What NVML knows of a GPU: how it is set up, who else uses it, and what slows its clocks. None of
 * this takes a CUDA context. A figure that cannot be read is NAN, as all are without NVML.
 */
#pragma once

#include <stdbool.h>

/* All zeros is a GPU that NVML does not know. There is nothing to free. */
struct tb_gpu_sensors {
	void *card;
	void *instance; /* the part that CUDA sees: the card itself, unless MIG divides it */
	bool is_under_mps;
};

/* What changes with its load. */
struct tb_gpu_state {
	double clock_mhz; /* of the SMs */
	double watts, link_width, link_generation;
	/* Each of these is 1 or 0. */
	double is_capped;      /* by its power limit, which is usual under heavy work */
	double is_slowed;      /* by heat or by its power supply, which is not */
	const char *slowed_by; /* one of those three in words, or NULL */
};

struct tb_gpu_setup {
	double top_clock_mhz, limit_watts, default_limit_watts;
	double top_link_width, top_link_generation; /* that the GPU and its slot allow */
	double is_persistent, has_mig;		    /* 1 or 0 */
	double mig_instances;
};

/* `pci_address` may be NULL. */
struct tb_gpu_sensors tb_gpu_sensors_of(const char *pci_address, bool is_under_mps);
/* For a GPU that MIG divides. `uuid` may be NULL. */
void tb_gpu_sensors_choose_instance(struct tb_gpu_sensors *sensors, const char *uuid);
struct tb_gpu_state tb_gpu_state_now(const struct tb_gpu_sensors *sensors);
struct tb_gpu_setup tb_gpu_setup_of(const struct tb_gpu_sensors *sensors);
/* Those that have a context on it. Under MPS, the clients of the server. */
double tb_gpu_processes(const struct tb_gpu_sensors *sensors);
