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

static double cpu_in(const char *stat)
{
	enum { NAME_FIELD = 2, PROCESSOR_FIELD = 39 };
	const char *at = strrchr(stat, ')');
	for (int field = NAME_FIELD; at && field < PROCESSOR_FIELD; field++)
		at = strchr(at + 1, ' ');
	return tb_leading_number(at);
}

static void add_thread(struct tb_usage *usage, long id)
{
	char *stat = tb_root_read("", "/proc/self/task/%ld/stat", id);
	if (!stat || !strstr(stat, "(" TB_UNCOUNTED_THREAD ")")) {
		char *schedstat = tb_root_read("", "/proc/self/task/%ld/schedstat", id);
		*TB_PUSH(&usage->threads) = (struct tb_thread_usage){
			.id = id,
			.cpu_ns = (double)tb_clock_ns(cpu_clock_of(id)),
			.waiting_ns = schedstat ? tb_leading_number(strchr(schedstat, ' ')) : NAN,
			.runnable = stat && tb_after(strrchr(stat, ')'), ") R"),
			.cpu = stat ? cpu_in(stat) : NAN,
		};
		free(schedstat);
	}
	free(stat);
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
			add_thread(&usage, (long)id);
	}
	closedir(tasks);
	return usage;
}
