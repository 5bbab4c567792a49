#include "process/usage.h"

#include <dirent.h>
#include <math.h>

#include "os/clock.h"
#include "os/file.h"
#include "util/number.h"

/* The kernel's id for a thread's CPU clock, which unlike /proc is exact between ticks. */
static clockid_t cpu_clock_of(long thread)
{
	/* From MAKE_THREAD_CPUCLOCK() in the kernel's posix-timers.h. */
	enum { SCHEDULER_CLOCK = 2, PER_THREAD = 4, FLAG_BITS = 3 };
	return (clockid_t)(~(unsigned)thread << FLAG_BITS | PER_THREAD | SCHEDULER_CLOCK);
}

static struct tb_thread_usage read_thread(long id)
{
	char *schedstat = tb_root_read("", "/proc/self/task/%ld/schedstat", id);
	char *stat = tb_root_read("", "/proc/self/task/%ld/stat", id);
	struct tb_thread_usage thread = {
		.id = id,
		.cpu_ns = (double)tb_clock_ns(cpu_clock_of(id)),
		.waiting_ns = schedstat ? tb_leading_number(strchr(schedstat, ' ')) : NAN,
		.runnable = stat && tb_after(strrchr(stat, ')'), ") R"),
	};
	free(stat);
	free(schedstat);
	return thread;
}

struct tb_usage tb_usage_now(void)
{
	/* Not getrusage(): its peak survives exec, so it can be the parent's. */
	char *status = tb_root_read("", "/proc/self/status");
	struct tb_usage usage = { .rss_bytes = 1024 * tb_field_number(status, "VmRSS"),
				  .peak_rss_bytes = 1024 * tb_field_number(status, "VmHWM") };
	free(status);
	DIR *tasks = opendir("/proc/self/task");
	if (!tasks)
		return usage;
	for (const struct dirent *entry = readdir(tasks); entry; entry = readdir(tasks)) {
		uint64_t id;
		if (tb_parse_whole(entry->d_name, &id))
			*TB_PUSH(&usage.threads) = read_thread((long)id);
	}
	closedir(tasks);
	return usage;
}
