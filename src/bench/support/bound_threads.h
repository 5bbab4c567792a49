/* A thread set with each member bound to one of the case's CPUs, and the arithmetic peak that it
 * has. */
#pragma once

#include "bench/support/bench.h"
#include "bench/support/thread_set.h"

/* Binds the calling thread to the case's CPU of that number. Where that cannot be, it stays free.
 */
void tb_bind_to_nth(const struct tb_trial *trial, unsigned number);
struct tb_thread_set *tb_bound_threads_start(struct tb_trial *trial, const char *name,
					     struct tb_error *err);
/* GFLOP/s in doubles; floats go twice as fast. NAN on a CPU with no known FMA. */
double tb_measure_peak(struct tb_thread_set *thread_set, struct tb_trial *trial);
/* Sets the counters for the peak and for the share of it that `gflops` is. */
void tb_count_peak_share(struct tb_trial *trial, double gflops, double peak_gflops);
