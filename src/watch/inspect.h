/* Closer looks at another process's threads. Each may be refused; none disturbs the process. */
#pragma once

#include "process/tree.h"

/* As it was started; empty if it may not be read. */
struct tb_strings tb_inspect_environment(long pid);
/* NAN where the kernel does not count them. */
double tb_inspect_migrations(long pid, long thread);
/* Reads and writes so far, or NAN. */
double tb_inspect_io_calls(long pid, long thread);
/* How many CPUs the thread's mask has, or 0; and the first of them. */
unsigned tb_inspect_mask(long thread, int *first);

enum tb_sleep { TB_SLEEP_UNKNOWN, TB_SLEEP_ELSEWHERE, TB_SLEEP_IN_OPENMP };
/* Where a thread sleeps. In libgomp *barrier is then the address that its whole team sleeps on. */
enum tb_sleep tb_inspect_sleep(long pid, long thread, const struct tb_mapped_runtimes *runtimes,
			       uint64_t *barrier);

/* Samples where a running thread is, through perf events. NULL where those are not allowed. */
struct tb_perf_sampler *tb_perf_sampler_start(long thread);
/* Adds the samples since the last call to *all, and those inside OpenMP's runtime to *in_openmp. */
void tb_perf_sampler_count(struct tb_perf_sampler *sampler,
			   const struct tb_mapped_runtimes *runtimes, double *all,
			   double *in_openmp);
void tb_perf_sampler_end(struct tb_perf_sampler *sampler);
