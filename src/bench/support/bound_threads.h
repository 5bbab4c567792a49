/*
 * A thread set whose members are each bound to one of the case's CPUs. It also measures the peak
 * arithmetic rate of those CPUs, which results are compared with.
 */
#pragma once

#include "bench/support/bench.h"
#include "bench/support/thread_set.h"

/* Binds the calling thread to the case's CPU of that number, where the system allows it. */
void tb_bind_to_nth(const struct tb_trial *trial, unsigned number);
/* NULL on failure. The caller calls tb_thread_set_end(). */
struct tb_thread_set *tb_bound_threads_start(struct tb_trial *trial, const char *name,
					     struct tb_error *err);
/* GFLOP/s in doubles; floats go twice as fast. NAN on a CPU with no known FMA. */
double tb_measure_peak(struct tb_thread_set *set, struct tb_trial *trial);
/* Sets the counters for the peak and for the share of it that `gflops` is. */
void tb_count_peak_share(struct tb_trial *trial, double gflops, double peak_gflops);
