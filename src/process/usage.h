/*
 * The CPU time and memory that this process has used so far, thread by thread. A figure that the
 * system does not give is NAN.
 */
#pragma once

#include "util/alloc.h"

/* Bytes in one unit of getrusage()'s ru_maxrss. */
#ifdef __APPLE__
#define TB_MAXRSS_UNIT 1
#else
#define TB_MAXRSS_UNIT 1024
#endif

/* Threads of this name are left out, since they only observe the others. */
#define TB_UNCOUNTED_THREAD "tb-sensor"

struct tb_thread_usage {
	long id;
	double cpu_ns;
	double waiting_ns; /* runnable, but without a CPU */
	bool runnable;
	double cpu; /* on which it ran last */
};

struct tb_usage {
	TB_VECTOR(struct tb_thread_usage) threads;
	double rss_bytes, peak_rss_bytes;
};

/* The caller frees it with tb_usage_free(). */
struct tb_usage tb_usage_now(void);
void tb_usage_free(struct tb_usage *usage);
/* What the thread `after` has used since `before` was taken. */
struct tb_thread_usage tb_usage_since(const struct tb_usage *before,
				      const struct tb_thread_usage *after);
