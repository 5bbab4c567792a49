#include "process/proc_stat.h"

#include <math.h>
#include <unistd.h>

/* Reads a whole number, and clamps it to the range in which a double is exact. */
static double read_count(const char *field, char **end)
{
	return fmin(fmax((double)strtoll(field, end, 10), 0), 0x1p53);
}

bool tb_parse_proc_stat(const char *line, struct tb_proc_stat *stat)
{
	/* The fields are numbered as in proc(5). */
	enum {
		PARENT = 4,
		FLAGS = 9,
		MINOR_FAULTS,
		CHILDREN_FAULTS,
		MAJOR_FAULTS,
		USER = 14,
		SYSTEM,
		CHILDREN_USER,
		CHILDREN_SYSTEM,
		THREADS = 20,
		STARTED = 22,
		RSS = 24,
		STACK_START = 28,
		CPU = 39
	};
	enum { FORKED_WITHOUT_EXEC = 0x40 };
	const char *open = line ? strchr(line, '(') : NULL;
	if (!open)
		return false;
	const char *close = strrchr(open, ')');
	if (!close || close[1] != ' ' || !close[2])
		return false;
	double fields[CPU + 1] = { 0 };
	char *at = (char *)close + 3;
	for (int field = PARENT; field <= CPU; field++)
		fields[field] = read_count(at, &at);
	*stat = (struct tb_proc_stat){ .state = close[2],
				       .parent = (long)fields[PARENT],
				       .threads = (long)fields[THREADS],
				       .cpu = (int)fmin(fields[CPU], INT32_MAX),
				       .user_ticks = fields[USER],
				       .system_ticks = fields[SYSTEM],
				       .minor_faults = fields[MINOR_FAULTS],
				       .major_faults = fields[MAJOR_FAULTS],
				       .children_user_ticks = fields[CHILDREN_USER],
				       .children_system_ticks = fields[CHILDREN_SYSTEM],
				       .children_faults = fields[CHILDREN_FAULTS],
				       .stack_start = (uint64_t)fields[STACK_START],
				       .is_forked = (uint64_t)fields[FLAGS] & FORKED_WITHOUT_EXEC,
				       .started_ticks = fields[STARTED],
				       .rss_pages = fields[RSS] };
	size_t name_length = TB_MIN((size_t)(close - open - 1), sizeof(stat->name) - 1);
	memcpy(stat->name, open + 1, name_length);
	return true;
}

double tb_ticks_to_ns(double ticks)
{
	return ticks * 1e9 / (double)sysconf(_SC_CLK_TCK);
}
