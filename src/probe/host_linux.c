#include <sys/utsname.h>

#include "os/os.h"
#include "probe/machine.h"

bool tb_host_read(struct tb_machine *machine, struct tb_error *err)
{
	struct utsname system;
	if (!tb_tree_read(machine, "", err))
		return false;
	if (uname(&system) == 0) {
		tb_replace(&machine->topology.architecture, tb_strdup(system.machine));
		tb_replace(&machine->topology.hostname, tb_strdup(system.nodename));
		tb_replace(&machine->topology.kernel, tb_strdup(system.release));
	}
	/* Some sandboxes show a wrong mask in /proc, so the system call has the last word. */
	hwloc_bitmap_t mask = tb_os_affinity(0);
	if (mask) {
		hwloc_bitmap_free(machine->limits.mask.cpus);
		machine->limits.mask.cpus = mask;
		tb_replace(&machine->limits.mask.source, tb_strdup("/proc/self/status"));
	}
	return true;
}
