#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OWN_EXECUTABLE "/proc/self/exe"

/* When the loader is run as a program, as the bundle may do, /proc names the loader. */
static bool was_started_by_loader(void)
{
	return getauxval(AT_BASE) == 0;
}

char *tb_os_executable(void)
{
	if (was_started_by_loader())
		return realpath(program_invocation_name, NULL);
	/* Not realpath(), which fails once the file has been replaced. */
	char path[PATH_MAX] = "";
	return readlink(OWN_EXECUTABLE, path, sizeof(path) - 1) > 0 ? strdup(path) : NULL;
}

char *tb_os_own_program(void)
{
	return was_started_by_loader() ? tb_os_executable() : strdup(OWN_EXECUTABLE);
}

void tb_os_signal_on_parent_death(int signal)
{
	prctl(PR_SET_PDEATHSIG, signal);
}

int tb_os_open_unnamed(const char *folder)
{
	/* Naming the file later goes through /proc. */
	if (access("/proc/self/fd", X_OK) != 0)
		return -1;
	return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
}

bool tb_os_name_file(int fd, const char *path)
{
	char source[64];
	snprintf(source, sizeof(source), "/proc/self/fd/%d", fd);
	return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static hwloc_bitmap_t cpus_in_mask(const cpu_set_t *mask, unsigned capacity)
{
	hwloc_bitmap_t cpus = tb_cpuset_new();
	for (unsigned cpu = 0; cpu < capacity; cpu++)
		if (CPU_ISSET_S(cpu, CPU_ALLOC_SIZE(capacity), mask))
			hwloc_bitmap_set(cpus, cpu);
	return cpus;
}

hwloc_bitmap_t tb_os_affinity(long thread)
{
	/* The call fails while our mask is smaller than the kernel's. */
	for (unsigned capacity = CPU_SETSIZE; capacity <= TB_MAX_CPUS; capacity *= 2) {
		cpu_set_t *mask = tb_must(CPU_ALLOC(capacity));
		hwloc_bitmap_t cpus = NULL;
		if (sched_getaffinity((pid_t)thread, CPU_ALLOC_SIZE(capacity), mask) == 0)
			cpus = cpus_in_mask(mask, capacity);
		bool too_small = !cpus && errno == EINVAL;
		CPU_FREE(mask);
		if (!too_small)
			return cpus;
	}
	return NULL;
}

bool tb_os_bind_thread(long thread, hwloc_const_bitmap_t cpus)
{
	/* On the stack, for threads that must not allocate. */
	cpu_set_t mask[TB_MAX_CPUS / CPU_SETSIZE] = { 0 };
	TB_EACH_CPU(cpu, cpus)
		CPU_SET_S(cpu, sizeof(mask), mask);
	return sched_setaffinity((pid_t)thread, sizeof(mask), mask) == 0;
}

int tb_os_current_cpu(void)
{
	return sched_getcpu();
}

/* From Linux 6.12 on, the shorter slice wins. Before 6.6, a thread that has slept wins anyway. */
void tb_os_prefer_short_slices(void)
{
	enum { SHORTEST_SLICE_NS = 100000 };
	/* struct sched_attr, which only the newest C libraries declare. */
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime, deadline, period;
	} attributes = { 0 };
	if (syscall(SYS_sched_getattr, 0, &attributes, sizeof(attributes), 0) != 0 ||
	    attributes.policy != SCHED_OTHER)
		return;
	attributes.runtime = SHORTEST_SLICE_NS;
	syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void tb_os_name_thread(const char *name)
{
	prctl(PR_SET_NAME, name);
}

void tb_os_wait(atomic_uint *word, unsigned expected)
{
	syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, NULL, NULL, 0);
}

void tb_os_wake_one(atomic_uint *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

void tb_os_wake_many(atomic_uint *word, unsigned count)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

bool tb_os_enable_process_fence(void)
{
	return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0 &&
	       syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
}

void tb_os_fence_all_threads(void)
{
	/* Once enabled, it can fail only while the kernel is short of memory. */
	while (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0)
		sched_yield();
}
