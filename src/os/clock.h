/*
 * The clocks that tbench measures with, in nanoseconds. They are inline, so that reading one adds
 * little to what is being timed.
 */
#pragma once

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define TB_NS_PER_SECOND INT64_C(1000000000)

static inline int64_t tb_clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };
	clock_gettime(clock, &now);
	return now.tv_sec * TB_NS_PER_SECOND + now.tv_nsec;
}

static inline int64_t tb_now_ns(void)
{
	return tb_clock_ns(CLOCK_MONOTONIC);
}

static inline int64_t tb_process_cpu_ns(void)
{
	return tb_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static inline int64_t tb_thread_cpu_ns(void)
{
	return tb_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static inline double tb_timeval_seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* A signal ends the sleep early. */
static inline void tb_sleep_ns(int64_t ns)
{
	struct timespec pause = { .tv_sec = ns / TB_NS_PER_SECOND,
				  .tv_nsec = ns % TB_NS_PER_SECOND };
	nanosleep(&pause, NULL);
}
