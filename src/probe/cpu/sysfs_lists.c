#include "probe/cpu/sysfs_lists.h"

#include <math.h>

#include "os/file.h"
#include "util/number.h"

#define CPU_FOLDER "/sys/devices/system/cpu/cpu"
#define NODE_FOLDER "/sys/devices/system/node/node"

hwloc_bitmap_t tb_sysfs_described_cpus(const char *root)
{
	hwloc_bitmap_t cpus = tb_cpuset_new();
	struct tb_strings folders = { 0 };
	tb_root_glob(root, CPU_FOLDER "[0-9]*/topology", &folders);
	TB_EACH(folder, &folders) {
		double id = tb_leading_number(tb_after(*folder, CPU_FOLDER));
		if (id < TB_MAX_CPUS && tb_root_number(root, CPU_FOLDER "%.0f/online", id) != 0)
			hwloc_bitmap_set(cpus, (unsigned)id);
	}
	tb_strings_free(&folders);
	return cpus;
}

/* From the list in one file, or else from the mask in another. NULL if there is neither. */
static hwloc_bitmap_t read_set(const char *root, const char *folder, const char *list_file,
			       const char *mask_file)
{
	hwloc_bitmap_t set =
		tb_cpuset_parse_and_free(tb_root_read(root, "%s/%s", folder, list_file));
	char *text = set ? NULL : tb_root_read(root, "%s/%s", folder, mask_file);
	if (text) {
		set = tb_cpuset_new();
		hwloc_bitmap_sscanf(set, text);
	}
	free(text);
	return set;
}

/* A group of CPUs is known by its first. Frees the set. */
static int first_or(hwloc_bitmap_t set, int otherwise)
{
	int first = set ? hwloc_bitmap_first(set) : -1;
	hwloc_bitmap_free(set);
	return first < 0 ? otherwise : first;
}

static void read_cache(const char *root, const char *folder, struct tb_cpu *cpu,
		       struct tb_topology *topology)
{
	enum { KIB = 1024, DEEPEST = 5 };
	double level = tb_root_number(root, "%s/level", folder);
	if (!(level >= 1 && level <= DEEPEST))
		return;
	char *type = tb_root_read(root, "%s/type", folder);
	struct tb_cache_facts cache = { .level = floor(level),
					.instances = 1,
					.type = TB_UNIFIED_CACHE,
					.bytes = KIB * tb_root_number(root, "%s/size", folder) };
	if (tb_equal(type, "Data") || tb_equal(type, "Instruction"))
		cache.type = tb_equal(type, "Data") ? TB_DATA_CACHE : TB_INSTRUCTION_CACHE;
	free(type);
	int first = first_or(read_set(root, folder, "shared_cpu_list", "shared_cpu_map"), cpu->id);
	if (first == cpu->id && cache.bytes > 0)
		tb_topology_add_cache(topology, cache);
	if (cache.level > cpu->cache_depth) {
		cpu->cache_depth = (unsigned)level;
		cpu->last_cache = first;
	}
}

static void add_cpu(const char *root, int id, struct tb_topology *topology)
{
	struct tb_cpu cpu = { .id = id, .last_cache = -1 };
	char *folder = tb_format(CPU_FOLDER "%d/topology", id);
	int core = first_or(read_set(root, folder, "core_cpus_list", "core_cpus"), id);
	int package = first_or(read_set(root, folder, "package_cpus_list", "package_cpus"), 0);
	/* Older kernels have only these names. */
	cpu.core =
		first_or(read_set(root, folder, "thread_siblings_list", "thread_siblings"), core);
	cpu.package =
		first_or(read_set(root, folder, "core_siblings_list", "core_siblings"), package);
	struct tb_strings caches = { 0 };
	tb_replace(&folder, tb_format(CPU_FOLDER "%d/cache/index[0-9]*", id));
	tb_root_glob(root, folder, &caches);
	TB_EACH(cache, &caches)
		read_cache(root, *cache, &cpu, topology);
	*TB_PUSH(&topology->cpus) = cpu;
	tb_strings_free(&caches);
	free(folder);
}

static void read_nodes(const char *root, struct tb_topology *topology)
{
	struct tb_strings folders = { 0 };
	tb_root_glob(root, NODE_FOLDER "[0-9]*", &folders);
	TB_EACH(folder, &folders) {
		hwloc_bitmap_t cpus = read_set(root, *folder, "cpulist", "cpumap");
		int node =
			(int)fmin(tb_leading_number(tb_after(*folder, NODE_FOLDER)), TB_MAX_CPUS);
		TB_EACH(cpu, &topology->cpus)
			if (cpus && hwloc_bitmap_isset(cpus, (unsigned)cpu->id))
				cpu->node = node;
		hwloc_bitmap_free(cpus);
	}
	topology->nodes = (unsigned)folders.count;
	tb_strings_free(&folders);
}

static int neighbours_together(const void *a, const void *b)
{
	const struct tb_cpu *x = a;
	const struct tb_cpu *y = b;
	const int differences[] = { x->package - y->package, x->node - y->node,
				    x->last_cache - y->last_cache, x->core - y->core };
	for (size_t i = 0; i < TB_COUNT(differences); i++)
		if (differences[i])
			return differences[i];
	return x->id - y->id;
}

/* Numbers them from 0, in place of their first CPUs. */
static void number_cores_and_packages(struct tb_topology *topology)
{
	struct tb_cpu previous = { .core = -1, .package = -1 };
	TB_EACH(cpu, &topology->cpus) {
		if (cpu->core != previous.core)
			topology->cores++;
		if (cpu->package != previous.package)
			topology->packages++;
		previous = *cpu;
		cpu->core = (int)topology->cores - 1;
		cpu->package = (int)topology->packages - 1;
	}
}

void tb_sysfs_read_lists(const char *root, hwloc_const_bitmap_t cpus, struct tb_topology *topology)
{
	TB_EACH_CPU(id, cpus)
		add_cpu(root, id, topology);
	read_nodes(root, topology);
	TB_SORT(&topology->cpus, neighbours_together);
	number_cores_and_packages(topology);
}
