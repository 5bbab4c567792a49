#include "probe/machine.h"

#include <math.h>

#include "os/environment.h"
#include "os/input.h"
#include "probe/cpu/hwloc_reader.h"
#include "probe/cpu/x86_topology.h"
#include "probe/gpus.h"
#include "probe/save.h"

enum { CPUID_DUMP_LIMIT = 64 << 20 };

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
	read = read && tb_x86_check_whole(&dump, &machine->topology, err);
	tb_cpuid_free(&dump);
	free(text);
	return read;
}

static bool read_source(struct tb_machine *machine, const struct tb_machine_source *source,
			struct tb_error *err)
{
	if (source->sysroot && !(tb_check_saved_version(source->sysroot, err) &&
				 tb_tree_read(machine, source->sysroot, err)))
		return tb_fail_in(err, "%s", source->sysroot);
	if (source->topology && !read_xml(machine, source->topology, err))
		return tb_fail_in(err, "%s", source->topology);
	if (source->cpuid && !read_cpuid_dump(machine, source->cpuid, err))
		return tb_fail_in(err, "%s", source->cpuid);
	if (source->sysroot || source->topology || source->cpuid)
		return true;
	machine->live = true;
	return tb_host_read(machine, err);
}

bool tb_machine_read(struct tb_machine *machine, const struct tb_machine_source *source,
		     struct tb_error *err)
{
	*machine = (struct tb_machine){ .limits = tb_limits_none(),
					.env = tb_env_of_this_process(),
					.load_average = NAN,
					.other_runnable = NAN,
					.cuda.record.absent = true };
	if (!read_source(machine, source, err))
		return false;
	machine->budget = tb_budget_of(&machine->topology, &machine->limits, &machine->env);
	return true;
}

void tb_machine_find_gpus(struct tb_machine *machine, double timeout_seconds)
{
	if (machine->live)
		machine->cuda = tb_gpus_of_this_machine(&machine->env, timeout_seconds);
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
	tb_record_free(&tb_cuda_type, &machine->cuda);
}
