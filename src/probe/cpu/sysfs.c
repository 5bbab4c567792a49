#include "probe/cpu/sysfs.h"

#include <math.h>

#include "os/file.h"
#include "probe/cpu/hwloc_reader.h"
#include "probe/cpu/sysfs_lists.h"
#include "probe/cpu/x86_identity.h"
#include "probe/cpu/x86_topology.h"

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d/"

/* An Arm design is its implementer's number followed by a part number of this many bits. */
enum { ARM_PART_BITS = 12, ARM_PART_MASK = (1 << ARM_PART_BITS) - 1 };

/* On an Intel hybrid, the kernel lists the CPUs of each kind's performance monitoring unit. */
static bool read_pmu_lists(const char *root, const struct tb_topology *topology,
			   struct tb_kind_signals *signals)
{
	static const char *const pmus[TB_CORE_KINDS] = { "cpu_core", "cpu_atom", "cpu_lowpower" };
	for (int kind = 0; kind < TB_CORE_KINDS; kind++) {
		hwloc_bitmap_t cpus = tb_cpuset_parse_and_free(
			tb_root_read(root, "/sys/devices/%s/cpus", pmus[kind]));
		if (!cpus && kind == TB_PERFORMANCE)
			return false;
		if (!cpus)
			continue;
		for (size_t i = 0; i < topology->cpus.count; i++) {
			signals->cpus[i].typed = true;
			if (hwloc_bitmap_isset(cpus, (unsigned)topology->cpus.items[i].id))
				signals->cpus[i].type = (enum tb_core_kind)kind;
		}
		hwloc_bitmap_free(cpus);
	}
	signals->type_source = "the kernel's cpu_core and cpu_atom lists";
	return true;
}

static uint32_t hex_field(const char *text, const char *key)
{
	const char *value = tb_field(text, key);
	return value ? (uint32_t)strtoul(value, NULL, 16) : 0;
}

static uint32_t arm_design(uint32_t implementer, uint32_t part)
{
	return implementer << ARM_PART_BITS | part;
}

static void read_cpuinfo_block(const char *lines, const struct tb_topology *topology,
			       struct tb_kind_signals *signals)
{
	uint32_t part = hex_field(lines, "CPU part");
	double id = tb_field_number(lines, "processor");
	if (part == 0 || isnan(id) || id < 0 || id >= TB_MAX_CPUS)
		return;
	const struct tb_cpu *cpu = tb_topology_cpu(topology, (int)id);
	if (cpu)
		signals->cpus[cpu - topology->cpus.items].arm_design =
			arm_design(hex_field(lines, "CPU implementer"), part);
}

/*
 * A part number counts only for the processor in its own block. Old kernels list all processors
 * and then one part, which need not be that of the others.
 */
static void read_cpuinfo_designs(const char *cpuinfo, const struct tb_topology *topology,
				 struct tb_kind_signals *signals)
{
	for (const char *block = cpuinfo; block; block = tb_after(strstr(block, "\n\n"), "\n\n")) {
		const char *end = strstr(block, "\n\n");
		char *lines = tb_strndup(block, end ? (size_t)(end - block) : strlen(block));
		read_cpuinfo_block(lines, topology, signals);
		free(lines);
	}
}

static void read_arm_designs(const char *root, const char *cpuinfo,
			     const struct tb_topology *topology, struct tb_kind_signals *signals)
{
	read_cpuinfo_designs(cpuinfo, topology, signals);
	for (size_t i = 0; i < topology->cpus.count; i++) {
		char *text = tb_root_read(root, CPU_FOLDER "regs/identification/midr_el1",
					  topology->cpus.items[i].id);
		if (!text)
			return;
		unsigned long midr = strtoul(text, NULL, 16);
		/* The register has the implementer in bits 31 to 24, and the part in 15 to 4. */
		signals->cpus[i].arm_design =
			arm_design((midr >> 24) & 0xFF, (midr >> 4) & ARM_PART_MASK);
		free(text);
	}
}

static void read_ranks(const char *root, const struct tb_topology *topology,
		       struct tb_kind_signals *signals)
{
	static const char *const files[TB_KIND_RANKINGS] = { "cpu_capacity",
							     "acpi_cppc/highest_perf",
							     "cpufreq/cpuinfo_max_freq" };
	for (int ranking = 0; ranking < TB_KIND_RANKINGS; ranking++) {
		signals->rank_sources[ranking] = tb_base_name(files[ranking]);
		for (size_t i = 0; i < topology->cpus.count; i++) {
			double rank = tb_root_number(root, CPU_FOLDER "%s",
						     topology->cpus.items[i].id, files[ranking]);
			if (isnan(rank))
				break;
			signals->cpus[i].ranks[ranking] = rank;
		}
	}
}

static bool all_typed(const struct tb_topology *topology, const struct tb_kind_signals *signals)
{
	for (size_t i = 0; i < topology->cpus.count; i++)
		if (!signals->cpus[i].typed)
			return false;
	return true;
}

static void classify(const char *root, const char *cpuinfo, const struct tb_cpuid_dump *cpuid,
		     struct tb_topology *topology)
{
	struct tb_kind_signals signals = { .cpus = tb_alloc(topology->cpus.count,
							    sizeof(*signals.cpus)) };
	if (!read_pmu_lists(root, topology, &signals) && cpuid->cpus.count)
		tb_x86_core_types(cpuid, topology, &signals);
	if (!all_typed(topology, &signals)) {
		read_arm_designs(root, cpuinfo, topology, &signals);
		read_ranks(root, topology, &signals);
	}
	/* Arm servers give no name, and the part number still tells one from another. */
	if (!topology->model && signals.cpus[0].arm_design)
		topology->model = tb_format("Arm implementer 0x%02x part 0x%03x",
					    signals.cpus[0].arm_design >> ARM_PART_BITS,
					    signals.cpus[0].arm_design & ARM_PART_MASK);
	tb_classify_cores(topology, &signals);
	free(signals.cpus);
}

static void read_features(const char *cpuinfo, struct tb_topology *topology)
{
	/* The field's name on x86, on Arm and on s390. */
	static const char *const keys[] = { "flags", "Features", "features" };
	char *flags = NULL;
	for (size_t i = 0; i < TB_COUNT(keys) && !flags; i++)
		flags = tb_field_text(cpuinfo, keys[i]);
	topology->is_virtual = tb_has_word(flags, " ", "hypervisor");
	for (const char *const *feature = tb_notable_features; *feature; feature++)
		if (tb_has_word(flags, " ", *feature))
			tb_strings_add(&topology->features, *feature);
	free(flags);
}

/* A new string, or NULL. */
static char *family_in(const char *cpuinfo)
{
	double family = tb_field_number(cpuinfo, "cpu family"),
	       model = tb_field_number(cpuinfo, "model");
	if (!isnan(family + model))
		return tb_format("family %.0f, model %.0f", family, model);
	char *part = tb_field_text(cpuinfo, "CPU part");
	if (part)
		tb_replace(&part, tb_format("part %s", part));
	return part;
}

static void read_identity(const char *root, const char *cpuinfo, struct tb_topology *topology)
{
	read_features(cpuinfo, topology);
	if (!topology->model)
		topology->model = tb_field_text(cpuinfo, "model name");
	topology->family = family_in(cpuinfo);
	topology->microcode = tb_field_text(cpuinfo, "microcode");
	topology->hostname = tb_root_read(root, "/proc/sys/kernel/hostname");
	topology->kernel = tb_root_read(root, "/proc/sys/kernel/osrelease");
	topology->architecture = tb_root_read(root, "/proc/sys/kernel/arch");
	if (!topology->architecture && tb_field(cpuinfo, "CPU implementer"))
		topology->architecture =
			tb_strdup(tb_strings_has(&topology->features, "asimd") ? "aarch64" : "arm");
	char *meminfo = tb_root_read(root, "/proc/meminfo");
	topology->memory_bytes = fmax(0, 1024 * tb_field_number(meminfo, "MemTotal"));
	free(meminfo);
}

static bool read_cpuid(const char *root, const struct tb_topology *topology,
		       struct tb_cpuid_dump *cpuid, struct tb_error *err)
{
	if (!*root) {
		hwloc_bitmap_t online = tb_topology_online(topology);
		tb_x86_capture(online, cpuid);
		hwloc_bitmap_free(online);
		return true;
	}
	char *saved = tb_root_read(root, TB_SAVED_CPUID);
	bool read = !saved || tb_cpuid_parse(saved, cpuid, err) || tb_fail_in(err, TB_SAVED_CPUID);
	free(saved);
	return read;
}

/* Without these files hwloc would fall back on the host's own CPU count. */
static bool has_cpu_files(const char *root, struct tb_error *err)
{
	struct tb_strings found = { 0 };
	tb_root_glob(root, "/sys/devices/system/cpu/cpu[0-9]*/topology/*", &found);
	bool any = found.count > 0;
	tb_strings_free(&found);
	if (any)
		return true;
	tb_error_cause(err, "it has no sys/devices/system/cpu/cpu*/topology");
	return tb_fail_fix(err,
			   "name a folder from tbench probe --save, or unpack the archive first");
}

/*
 * lxcfs shows a container's N CPUs as 0 to N-1, while the mask keeps their true numbers. A mask
 * from /proc can also name CPUs that are merely offline, but those have no folder.
 */
static bool is_renumbered(hwloc_const_bitmap_t online, hwloc_const_bitmap_t described,
			  hwloc_const_bitmap_t mask)
{
	if (!mask || hwloc_bitmap_last(online) + 1 != (int)tb_cpuset_count(online) ||
	    hwloc_bitmap_isincluded(mask, online))
		return false;
	return hwloc_bitmap_isincluded(mask, described) || !hwloc_bitmap_intersects(mask, online) ||
	       tb_cpuset_count(mask) == tb_cpuset_count(online);
}

static bool has_only_lists(const char *root, hwloc_const_bitmap_t described)
{
	int cpu = hwloc_bitmap_first(described);
	char *mask = tb_root_read(root, CPU_FOLDER "topology/thread_siblings", cpu);
	if (!mask)
		mask = tb_root_read(root, CPU_FOLDER "topology/core_cpus", cpu);
	bool lacks_masks = cpu >= 0 && !mask;
	free(mask);
	return lacks_masks;
}

static bool read_cpus(const char *root, hwloc_const_bitmap_t mask, struct tb_topology *topology,
		      struct tb_error *err)
{
	char *list = tb_root_read(root, "/sys/devices/system/cpu/online");
	hwloc_bitmap_t online = tb_cpuset_parse(list);
	hwloc_bitmap_t described = tb_sysfs_described_cpus(root);
	bool read = true;
	if (online && is_renumbered(online, described, mask)) {
		hwloc_bitmap_or(described, described, mask);
		tb_sysfs_read_lists(root, described, topology);
	} else if (*root && online && !hwloc_bitmap_isincluded(online, described)) {
		tb_error_cause(err,
			       "it is only part of a machine: CPUs %.100s are online, but not all "
			       "of them have a topology folder",
			       list);
		read = tb_fail_fix(err, "save the machine again, with tbench probe --save");
	} else if (has_only_lists(root, described)) {
		tb_sysfs_read_lists(root, online ? online : described, topology);
	} else {
		read = tb_hwloc_read_root(root, topology, err);
	}
	hwloc_bitmap_free(described);
	hwloc_bitmap_free(online);
	free(list);
	return read;
}

bool tb_sysfs_topology(const char *root, hwloc_const_bitmap_t mask, struct tb_topology *topology,
		       struct tb_error *err)
{
	if ((*root && !has_cpu_files(root, err)) || !read_cpus(root, mask, topology, err))
		return false;
	struct tb_cpuid_dump cpuid = { 0 };
	bool read = read_cpuid(root, topology, &cpuid, err);
	if (read) {
		char *cpuinfo = tb_root_read(root, "/proc/cpuinfo");
		read_identity(root, cpuinfo, topology);
		if (cpuid.cpus.count)
			tb_x86_identify(cpuid.cpus.items, topology);
		classify(root, cpuinfo, &cpuid, topology);
		free(cpuinfo);
	}
	tb_cpuid_free(&cpuid);
	return read;
}
