/*
 * These functions start threads with names, which show in top and in tbench watch. A latch lets one
 * thread sleep until another signals it.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "util/error.h"

/* Names the thread "NAME-INDEX". Returns 0, or the errno value that stopped it. */
int tb_thread_start(pthread_t *thread, const char *name, unsigned index, void (*body)(void *),
		    void *argument);
/* Explains such a failure in `err`, and returns false. */
bool tb_fail_threads(struct tb_error *err, unsigned started, unsigned wanted, int code);

/* Tells the core that this is a spin loop. */
static inline void tb_cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("isb" ::: "memory");
#endif
}

/* One thread waits until another signals. All zeros is a latch that is not signalled. */
struct tb_latch {
	atomic_uint state;
};

void tb_latch_signal(struct tb_latch *latch);
/* Sleeps until the signal, and then clears it, so that the latch can be used again. */
void tb_latch_wait(struct tb_latch *latch);

/* How many CPUs the calling thread may run on. */
unsigned tb_usable_cpus(void);
/* Binds the calling thread to one CPU. False where that cannot be done. */
bool tb_bind_to(unsigned cpu);
