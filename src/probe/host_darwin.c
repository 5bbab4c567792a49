#include <stdint.h>
#include <sys/sysctl.h>

#include "probe/cpu/sysctl.h"
#include "probe/machine.h"

/* Of the names that tbench asks for, those under "hw." are numbers, with two exceptions. */
static bool is_text(const char *name)
{
	return !tb_after(name, "hw.") || tb_ends_with(name, ".name") ||
	       tb_equal(name, "hw.machine");
}

static char *ask_kernel(const char *name, const void *unused)
{
	(void)unused;
	union {
		char text[256];
		int32_t narrow;
		int64_t wide;
	} value = { "" };
	size_t size = sizeof(value) - 1;
	if (sysctlbyname(name, &value, &size, NULL, 0) != 0)
		return NULL;
	if (is_text(name))
		return tb_strdup(value.text);
	return tb_format("%lld", size == sizeof(value.wide) ? (long long)value.wide : value.narrow);
}

/* macOS has no masks and no quotas. */
bool tb_host_read(struct tb_machine *machine, struct tb_error *err)
{
	double load;
	if (getloadavg(&load, 1) == 1)
		machine->load_average = load;
	return tb_sysctl_topology(ask_kernel, NULL, &machine->topology, err);
}
