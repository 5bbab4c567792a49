/*
 * These are the calls that may differ between operating systems. Each system has one os_SYSTEM.c,
 * and os_posix.c holds what they share.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "os/cpuset.h"

const char *tb_os_hostname(void);
/* The path of this executable, or NULL. The caller frees it. */
char *tb_os_executable(void);
/* A path that starts this very program, even once its file has been replaced. Likewise. */
char *tb_os_own_program(void);
/* Asks for `signal` when the parent process dies. */
void tb_os_signal_on_parent_death(int signal);

/* A new file in `folder` that has no name, or -1 where that is not possible. */
int tb_os_open_unnamed(const char *folder);
/* Gives such a file a name. False, with errno, on failure. */
bool tb_os_name_file(int fd, const char *path);

/* That thread's affinity mask, or the caller's for 0. The caller frees it. NULL if it has none. */
hwloc_bitmap_t tb_os_affinity(long thread);
/* Of that thread, or of the caller for 0. Threads and processes that it starts later inherit it. */
bool tb_os_bind_thread(long thread, hwloc_const_bitmap_t cpus);

static inline bool tb_os_bind(hwloc_const_bitmap_t cpus)
{
	return tb_os_bind_thread(0, cpus);
}

/* The CPU that the calling thread is on, or -1. */
int tb_os_current_cpu(void);
/* Asks that the calling thread, whenever it wakes, take its CPU from a thread that is running. */
void tb_os_prefer_short_slices(void);
/* Names the calling thread; at most 15 bytes are kept. */
void tb_os_name_thread(const char *name);

/* Sleeps while *word is `expected`. May return early. */
void tb_os_wait(atomic_uint *word, unsigned expected);
void tb_os_wake_one(atomic_uint *word);
void tb_os_wake_many(atomic_uint *word, unsigned count);

/* Whether tb_os_fence_all_threads() may be used. */
bool tb_os_enable_process_fence(void);
/* Acts as a full memory fence on every thread of this process. */
void tb_os_fence_all_threads(void);
