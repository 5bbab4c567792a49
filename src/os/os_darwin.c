#include "os/os.h"

#include <errno.h>
#include <limits.h>
#include <mach-o/dyld.h>
#include <pthread.h>

/* macOS lacks much of this, and then ignores the arguments. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* The kernel's futex, which libc++ uses too. Its public name came only with macOS 14.4. */
enum { COMPARE_AND_WAIT = 1 };
int __ulock_wait(uint32_t operation, void *word, uint64_t expected, uint32_t timeout_us);
int __ulock_wake(uint32_t operation, void *word, uint64_t unused);

char *tb_os_executable(void)
{
	char path[PATH_MAX];
	uint32_t size = sizeof(path);
	return _NSGetExecutablePath(path, &size) == 0 ? realpath(path, NULL) : NULL;
}

char *tb_os_own_program(void)
{
	return tb_os_executable();
}

/* macOS has no such signal, so a child process outlives a killed parent by one observation. */
void tb_os_signal_on_parent_death(int signal)
{
}

int tb_os_open_unnamed(const char *folder)
{
	return -1;
}

bool tb_os_name_file(int fd, const char *path)
{
	errno = ENOTSUP;
	return false;
}

hwloc_bitmap_t tb_os_affinity(long thread)
{
	(void)thread;
	return NULL;
}

bool tb_os_bind_thread(long thread, hwloc_const_bitmap_t cpus)
{
	errno = ENOTSUP;
	return false;
}

int tb_os_current_cpu(void)
{
	return -1;
}

void tb_os_prefer_short_slices(void)
{
}

void tb_os_name_thread(const char *name)
{
	pthread_setname_np(name);
}

void tb_os_wait(atomic_uint *word, unsigned expected)
{
	__ulock_wait(COMPARE_AND_WAIT, (void *)word, expected, 0);
}

void tb_os_wake_one(atomic_uint *word)
{
	__ulock_wake(COMPARE_AND_WAIT, (void *)word, 0);
}

void tb_os_wake_many(atomic_uint *word, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		tb_os_wake_one(word);
}

/* The pools then keep their own fences. */
bool tb_os_enable_process_fence(void)
{
	return false;
}

void tb_os_fence_all_threads(void)
{
	abort();
}
