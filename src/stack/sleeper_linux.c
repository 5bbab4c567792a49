/* Reads another process's memory, and the system call in which one of its threads sleeps. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "stack/snapshot.h"
#include "util/alloc.h"

/* Newer architectures have only the later form of these calls, and older headers lack the last. */
#ifndef SYS_poll
enum { SYS_poll = -2, SYS_select = -3, SYS_epoll_wait = -4 };
#endif
#ifndef SYS_epoll_pwait2
enum { SYS_epoll_pwait2 = 441 };
#endif

size_t tb_read_memory(long pid, uint64_t address, void *into, size_t size)
{
	struct iovec ours = { into, size };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process */
	struct iovec theirs = { (void *)(uintptr_t)address, size };
	ssize_t length = process_vm_readv((pid_t)pid, &ours, 1, &theirs, 1, 0);
	return length > 0 ? (size_t)length : 0;
}

uint64_t tb_read_word(long pid, uint64_t address)
{
	uint64_t word = 0;
	return tb_read_memory(pid, address, &word, sizeof(word)) == sizeof(word) ? word : 0;
}

long tb_thread_of_pthread(long pid, uint64_t pthread)
{
#ifdef __aarch64__
	enum { IN_GLIBC = 208, IN_MUSL = 32 };
#else
	enum { IN_GLIBC = 720, IN_MUSL = 48 };
#endif
	enum { MOST_IDS = 1 << 22 };
	/* Where musl has the id, glibc has a pointer or its guard for pointers. */
	uint64_t word = tb_read_word(pid, pthread + IN_MUSL);
	uint32_t id = (uint32_t)word > 0 && (uint32_t)word < MOST_IDS && word >> 32 < MOST_IDS
			      ? (uint32_t)word
			      : (uint32_t)tb_read_word(pid, pthread + IN_GLIBC);
	return id < MOST_IDS ? (long)id : 0;
}

/* glibc tells the kernel of a list that it keeps there. */
uint64_t tb_thread_record(long thread)
{
	uintptr_t list = 0;
	size_t length;
	return syscall(SYS_get_robust_list, (int)thread, &list, &length) == 0 ? list : 0;
}

static bool is_write(long number)
{
	return number == SYS_write || number == SYS_writev || number == SYS_sendto ||
	       number == SYS_sendmsg || number == SYS_sendfile;
}

static enum tb_call_class class_of(long number)
{
	switch (number) {
	case -1:
		return TB_FAULT_SLEEP;
	case SYS_futex:
		return TB_FUTEX_SLEEP;
	case SYS_read:
	case SYS_readv:
	case SYS_write:
	case SYS_writev:
	case SYS_recvfrom:
	case SYS_recvmsg:
	case SYS_sendto:
	case SYS_sendmsg:
	case SYS_sendfile:
	case SYS_connect:
		return TB_DESCRIPTOR_SLEEP;
	case SYS_pread64:
	case SYS_pwrite64:
	case SYS_preadv:
	case SYS_pwritev:
	case SYS_fsync:
	case SYS_fdatasync:
	case SYS_sync:
	case SYS_syncfs:
	case SYS_msync:
	case SYS_fallocate:
	case SYS_ftruncate:
	case SYS_copy_file_range:
	case SYS_io_getevents:
	case SYS_openat:
	case SYS_close:
	case SYS_getdents64:
	case SYS_newfstatat:
	case SYS_statx:
	case SYS_unlinkat:
		return TB_FILE_SLEEP;
	case SYS_flock:
	case SYS_fcntl:
		return TB_FILE_LOCK_SLEEP;
	case SYS_mmap:
	case SYS_munmap:
	case SYS_mremap:
	case SYS_mprotect:
	case SYS_madvise:
	case SYS_brk:
		return TB_MEMORY_SLEEP;
	case SYS_nanosleep:
	case SYS_clock_nanosleep:
		return TB_TIMER_SLEEP;
	case SYS_wait4:
	case SYS_waitid:
		return TB_CHILD_SLEEP;
	case SYS_poll:
	case SYS_ppoll:
		return TB_POLL_SLEEP;
	case SYS_select:
	case SYS_pselect6:
		return TB_SELECT_SLEEP;
	case SYS_epoll_wait:
	case SYS_epoll_pwait:
	case SYS_epoll_pwait2:
		return TB_EPOLL_SLEEP;
	default:
		return TB_OTHER_SLEEP;
	}
}

/* The file is "running", or the call's number, its arguments, the stack pointer and the address. */
enum tb_call_state tb_read_system_call(long pid, long thread, struct tb_system_call *call)
{
	char text[256];
	snprintf(text, sizeof(text), "/proc/%ld/task/%ld/syscall", pid, thread);
	int fd = open(text, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);
	bool has_ended = length <= 0 && (errno == ENOENT || errno == ESRCH);
	if (fd >= 0)
		close(fd);
	if (length <= 0)
		return has_ended ? TB_CALL_ENDED : TB_CALL_REFUSED;
	if (text[0] == 'r')
		return TB_CALL_RUNNING;
	text[length] = '\0';
	char *at;
	long number = strtol(text, &at, 10);
	*call = (struct tb_system_call){ class_of(number), is_write(number) };
	for (size_t i = 0; call->class != TB_FAULT_SLEEP && i < TB_COUNT(call->arguments); i++)
		call->arguments[i] = strtoull(at, &at, 0);
	call->stack_pointer = strtoull(at, &at, 0);
	call->pc = strtoull(at, &at, 0);
	return call->pc ? TB_CALL_ASLEEP : TB_CALL_ENDED;
}
