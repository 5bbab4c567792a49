#include "probe/machine.h"

#include <math.h>

#include "os/environment.h"
#include "os/file.h"
#include "probe/cpu/hwloc_reader.h"
#include "probe/cpu/sysfs.h"
#include "probe/cpu/x86_topology.h"
#include "probe/gpus.h"
#include "probe/save.h"
#include "util/number.h"

enum { CPUID_DUMP_LIMIT = 64 << 20, GPU_TIMEOUT_SECONDS = 60 };

/* /proc/loadavg is "0.20 0.18 0.12 RUNNABLE/ALL LAST_PID". */
static void read_load(struct tb_machine *machine, const char *root)
{
	char *text = tb_root_read(root, "/proc/loadavg");
	const char *runnable = text;
	for (int field = 0; runnable && field < 3; field++)
		runnable = tb_after(strchr(runnable, ' '), " ");
	machine->load_average = tb_leading_number(text);
	machine->other_runnable = tb_leading_number(runnable) - 1;
	free(text);
}

bool tb_tree_read(struct tb_machine *machine, const char *root, struct tb_error *err)
{
	if (!tb_sysfs_topology(root, &machine->topology, err))
		return false;
	machine->root = root;
	machine->limits = tb_limits_read(root, "/proc/self");
	machine->governor =
		tb_root_read(root, "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor",
			     machine->topology.cpus.items[0].id);
	machine->frequency_driver =
		tb_root_read(root, "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_driver",
			     machine->topology.cpus.items[0].id);
	read_load(machine, root);
	return true;
}

static bool read_xml(struct tb_machine *machine, const char *path, struct tb_error *err)
{
	if (!tb_hwloc_read_xml(path, &machine->topology, err))
		return false;
	machine->limits.cpuset.cpus = hwloc_bitmap_dup(machine->topology.recorded_allowed);
	machine->limits.cpuset.source = tb_strdup("allowed_cpuset");
	return true;
}

static bool read_cpuid_dump(struct tb_machine *machine, const char *path, struct tb_error *err)
{
	struct tb_cpuid_dump dump = { 0 };
	char *text = tb_read_text_file(path, CPUID_DUMP_LIMIT, err);
	bool read = text && tb_cpuid_parse(text, &dump, err);
	if (read)
		tb_x86_topology(&dump, &machine->topology);
	tb_cpuid_free(&dump);
	free(text);
	return read;
}

static bool read_source(struct tb_machine *machine, const struct tb_machine_source *source,
			struct tb_error *err)
{
	if (source->sysroot)
		return (tb_check_saved_version(source->sysroot, err) &&
			tb_tree_read(machine, source->sysroot, err)) ||
		       tb_fail_in(err, "%s", source->sysroot);
	if (source->topology)
		return read_xml(machine, source->topology, err) ||
		       tb_fail_in(err, "%s", source->topology);
	if (source->cpuid)
		return read_cpuid_dump(machine, source->cpuid, err) ||
		       tb_fail_in(err, "%s", source->cpuid);
	machine->live = true;
	return tb_host_read(machine, err);
}

bool tb_machine_read(struct tb_machine *machine, const struct tb_machine_source *source,
		     struct tb_error *err)
{
	*machine = (struct tb_machine){ .limits = tb_limits_none(),
					.env = tb_env_of_this_process(),
					.load_average = NAN,
					.other_runnable = NAN };
	if (!read_source(machine, source, err))
		return false;
	machine->budget = tb_budget_of(&machine->topology, &machine->limits, &machine->env);
	return true;
}

void tb_machine_find_gpus(struct tb_machine *machine, double timeout_seconds)
{
	if (machine->live)
		machine->cuda = tb_gpus_of_this_machine(
			&machine->env, timeout_seconds > 0 ? timeout_seconds : GPU_TIMEOUT_SECONDS);
	else
		machine->cuda = tb_gpus_of_saved_machine(machine->root);
}

double tb_machine_memory(const struct tb_machine *machine)
{
	double installed = machine->topology.memory_bytes;
	return fmin(installed > 0 ? installed : NAN, machine->limits.memory.value);
}

void tb_machine_free(struct tb_machine *machine)
{
	tb_topology_free(&machine->topology);
	tb_limits_free(&machine->limits);
	tb_budget_free(&machine->budget);
	tb_strings_free(&machine->env);
	free(machine->governor);
	free(machine->frequency_driver);
	cJSON_Delete(machine->cuda);
}
