/*
 * A preloaded library that puts a ceiling on the default size of OpenMP and BLAS pools.
 * When one of those runtimes asks for its affinity mask, it is shown only as many CPUs as
 * TBENCH_CEILING_CPUS lists. No thread is bound, and any other caller is told the truth. A runtime
 * that ignores the mask gets a default for OMP_NUM_THREADS, which the program cannot see or pass
 * on.
 *
 * It is loaded into every process of the program, whatever its C library. So it links nothing,
 * allocates nothing, and makes its own system calls.
 */
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe/runtimes/modules/ceiling.h"

/* Before glibc 2.34, a program may lack the library that has it. */
#pragma weak pthread_getcpuclockid

enum { ARGUMENTS = 6, LARGEST_ERRNO = 4095 };
/* Linux's largest configuration. */
enum { MOST_CPUS = 8192, MASK_BYTES = MOST_CPUS / 8 };

static const struct tb_ceiling_rule rules[] = {
#define RUNTIME(...)
#define CAPPED_RUNTIME(name, rule, ...) rule,
#include "probe/runtimes/runtimes.def"
	{ TB_NO_CEILING },
};

struct caller {
	ElfW(Addr) address;
	const char *library;
};

struct mask {
	unsigned char bytes[MASK_BYTES];
};

/* The mask that was last narrowed, and what the runtime was shown of it. */
static struct mask true_mask, shown_mask;

/* Returns a negated errno value on failure. */
static long ask_kernel(long number, const long arguments[ARGUMENTS])
{
#ifdef __x86_64__
	register long r10 __asm__("r10") = arguments[3], r8 __asm__("r8") = arguments[4],
			  r9 __asm__("r9") = arguments[5];
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(r10),
			   "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
#else
	register long x8 __asm__("x8") = number, x0 __asm__("x0") = arguments[0],
			 x1 __asm__("x1") = arguments[1], x2 __asm__("x2") = arguments[2],
			 x3 __asm__("x3") = arguments[3], x4 __asm__("x4") = arguments[4],
			 x5 __asm__("x5") = arguments[5];
	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
	return x0;
#endif
}

static long with_errno(long result)
{
	if (result >= 0 || result < -LARGEST_ERRNO)
		return result;
	errno = (int)-result;
	return -1;
}

static const void *at_address(ElfW(Addr) address)
{
	return (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Not its path: conda's OpenBLAS is loaded as libcblas.so.3. NULL if it has none. */
static const char *soname_of(const struct dl_phdr_info *library, const ElfW(Dyn) * entry)
{
	ElfW(Addr) strings = 0, offset = 0;
	for (; entry && entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_STRTAB)
			strings = entry->d_un.d_ptr;
		else if (entry->d_tag == DT_SONAME)
			offset = entry->d_un.d_val;
	}
	/* glibc has relocated that address, and musl has not. */
	if (strings < library->dlpi_addr)
		strings += library->dlpi_addr;
	return offset ? at_address(strings + offset) : NULL;
}

static int find_library(struct dl_phdr_info *library, size_t size, void *context)
{
	struct caller *caller = context;
	const ElfW(Dyn) *dynamic = NULL;
	bool is_found = false;
	(void)size;
	for (size_t i = 0; i < library->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
		ElfW(Addr) start = library->dlpi_addr + segment->p_vaddr;
		is_found |=
			segment->p_type == PT_LOAD && caller->address - start < segment->p_memsz;
		if (segment->p_type == PT_DYNAMIC)
			dynamic = at_address(start);
	}
	if (is_found)
		caller->library = soname_of(library, dynamic);
	return is_found;
}

/* That of the library whose code is at `address`, if it follows the ceiling that way; else NULL. */
static const struct tb_ceiling_rule *rule_at(const void *address, enum tb_ceiling_way way)
{
	struct caller caller = { (ElfW(Addr))address };
	/* Not dladdr(), whose lock is held while a library's constructor waits for its threads. */
	dl_iterate_phdr(find_library, &caller);
	const char *name = caller.library;
	for (const struct tb_ceiling_rule *rule = rules; name && rule->way != TB_NO_CEILING; rule++)
		for (const char *const *start = rule->callers; rule->way == way && *start; start++)
			if (strncmp(name, *start, strlen(*start)) == 0)
				return rule;
	return NULL;
}

static bool takes_default_from_mask(const void *caller)
{
	const struct tb_ceiling_rule *rule = rule_at(caller, TB_CEILING_BY_MASK);
	return rule && !secure_getenv(TB_OPENMP_THREADS) &&
	       !(rule->unless && secure_getenv(rule->unless));
}

static bool has(const struct mask *mask, size_t cpu)
{
	return CPU_ISSET_S(cpu, sizeof(*mask), (const cpu_set_t *)mask);
}

static void add(struct mask *mask, size_t cpu)
{
	CPU_SET_S(cpu, sizeof(*mask), (cpu_set_t *)mask);
}

/* Not strtoul(), which newer C libraries give a name that older ones lack. */
static size_t take_number(const char **text)
{
	size_t number = 0;
	for (; **text >= '0' && **text <= '9'; ++*text)
		number = 10 * number + (size_t)(**text - '0');
	return number;
}

/* Reads a list such as "0-3,8", and returns how many CPUs it has. */
static size_t parse_cpus(const char *list, struct mask *mask)
{
	size_t count = 0;
	for (; list && *list; list = *list == ',' ? list + 1 : NULL) {
		size_t cpu = take_number(&list);
		size_t last = cpu;
		if (*list == '-') {
			list++;
			last = take_number(&list);
		}
		for (; cpu <= last && cpu < MOST_CPUS; cpu++, count++)
			add(mask, cpu);
	}
	return count;
}

static bool user_binds_threads(void)
{
	static const char *const names[] = { TB_BINDING_VARIABLES };
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		const char *value = secure_getenv(names[i]);
		if (value && *value && strcasecmp(value, "false") != 0)
			return true;
	}
	return false;
}

/* The listed CPUs come first, since they are on different cores, which is what MKL counts. */
static struct mask narrowed(const struct mask *mask)
{
	struct mask listed = { 0 }, shown = { 0 };
	size_t room = parse_cpus(secure_getenv(TB_CEILING_CPUS), &listed);
	if (room == 0 || user_binds_threads())
		return *mask;
	for (int pass = 0; pass < 2; pass++) {
		for (size_t cpu = 0; room > 0 && cpu < MOST_CPUS; cpu++) {
			if (has(mask, cpu) && has(&listed, cpu) == (pass == 0)) {
				add(&shown, cpu);
				room--;
			}
		}
	}
	return shown;
}

/* As the kernel's call, it returns how many bytes it wrote. */
static long get_affinity(void *caller, long thread, size_t size, void *bytes)
{
	long written = ask_kernel(SYS_sched_getaffinity,
				  (long[ARGUMENTS]){ thread, (long)size, (long)bytes });
	if (written <= 0 || written > MASK_BYTES || !takes_default_from_mask(caller))
		return written;
	struct mask mask = { 0 };
	memcpy(&mask, bytes, (size_t)written);
	struct mask shown = narrowed(&mask);
	if (memcmp(&shown, &mask, sizeof(mask)) != 0) {
		true_mask = mask;
		shown_mask = shown;
		memcpy(bytes, &shown, (size_t)written);
	}
	return written;
}

/* libomp gives each thread the mask that it was shown, which must not bind them. */
static long set_affinity(void *caller, long thread, size_t size, const void *bytes)
{
	static const struct mask empty;
	struct mask wanted = { 0 };
	bool was_shown = memcmp(&shown_mask, &empty, sizeof(empty)) != 0;
	if (was_shown && bytes && rule_at(caller, TB_CEILING_BY_MASK)) {
		memcpy(&wanted, bytes, size < sizeof(wanted) ? size : sizeof(wanted));
		if (memcmp(&wanted, &shown_mask, sizeof(wanted)) == 0) {
			bytes = &true_mask;
			size = sizeof(true_mask);
		}
	}
	return ask_kernel(SYS_sched_setaffinity,
			  (long[ARGUMENTS]){ thread, (long)size, (long)bytes });
}

/* As the C library's calls, it clears the rest of the set. Returns 0 or a negated errno value. */
static long get_whole_set(void *caller, long thread, size_t size, cpu_set_t *set)
{
	long written = get_affinity(caller, thread, size, set);
	if (written < 0)
		return written;
	memset((char *)set + written, 0, size - (size_t)written);
	return 0;
}

/* The parameters of these four are named as the C library names them. */
int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set)
{
	return (int)with_errno(get_whole_set(__builtin_return_address(0), pid, size, set));
}

int sched_setaffinity(pid_t pid, size_t size, const cpu_set_t *set)
{
	return (int)with_errno(set_affinity(__builtin_return_address(0), pid, size, set));
}

int pthread_getaffinity_np(pthread_t th, size_t size, cpu_set_t *set)
{
	/* Linux makes a thread's clock from its id, as ~id << 3 with the clock's kind below. */
	enum { CLOCK_KIND_BITS = 3 };
	clockid_t clock = ~0;
	int error = pthread_getcpuclockid ? pthread_getcpuclockid(th, &clock) : 0;
	if (error)
		return error;
	return (int)-get_whole_set(__builtin_return_address(0), ~(clock >> CLOCK_KIND_BITS), size,
				   set);
}

/* libomp and MKL ask this way. */
long syscall(long sysno, ...)
{
	long arguments[ARGUMENTS];
	va_list list;
	va_start(list, sysno);
	for (int i = 0; i < ARGUMENTS; i++)
		arguments[i] = va_arg(list, long);
	va_end(list);
	void *caller = __builtin_return_address(0);
	void *mask;
	memcpy(&mask, &arguments[2], sizeof(mask));
	/* The size is an int for the kernel, and a caller may leave the upper half undefined. */
	size_t size = (unsigned)arguments[1];
	if (sysno == SYS_sched_getaffinity)
		return with_errno(get_affinity(caller, arguments[0], size, mask));
	if (sysno == SYS_sched_setaffinity)
		return with_errno(set_affinity(caller, arguments[0], size, mask));
	return with_errno(ask_kernel(sysno, arguments));
}

char *getenv(const char *name)
{
	/* This differs only in a set-user-id program, which preloads nothing. */
	char *value = secure_getenv(name);
	if (!value && strcmp(name, TB_OPENMP_THREADS) == 0 &&
	    rule_at(__builtin_return_address(0), TB_CEILING_BY_DEFAULT))
		return secure_getenv(TB_CEILING_THREADS);
	return value;
}

/* AddressSanitizer would otherwise refuse to start behind a preloaded library. */
const char *__asan_default_options(void); /* NOLINT(*-reserved-identifier,cert-dcl*) */
const char *__asan_default_options(void)  /* NOLINT(*-reserved-identifier,cert-dcl*) */
{
	return "verify_asan_link_order=0";
}
