#include "probe/cpu/hwloc_reader.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/environment.h"
#include "os/input.h"
#include "probe/cpu/kinds.h"
#include "util/number.h"

enum { XML_LIMIT = 64 << 20 };
/* The measures of speed that an XML file may hold, the more trusted first. */
enum { RANK_BY_CAPACITY, RANK_BY_FREQUENCY };

/*
 * Variables such as HWLOC_XMLFILE make hwloc describe another machine without saying so. This
 * unsets them all, and returns them as NAME=VALUE strings.
 */
static struct tb_strings hide_hwloc_variables(void)
{
	struct tb_strings env = tb_env_of_this_process();
	struct tb_strings hidden = { 0 };
	TB_EACH(entry, &env) {
		char *equals = strchr(*entry, '=');
		if (!equals || !tb_after(*entry, "HWLOC_"))
			continue;
		tb_strings_add(&hidden, *entry);
		*equals = '\0';
		unsetenv(*entry);
	}
	tb_strings_free(&env);
	return hidden;
}

/* Unsets tbench's own settings for hwloc, restores the user's, and frees `hidden`. */
static void restore_and_free_variables(struct tb_strings *hidden)
{
	struct tb_strings ours = hide_hwloc_variables();
	tb_strings_free(&ours);
	TB_EACH(entry, hidden) {
		char *equals = strchr(*entry, '=');
		*equals = '\0';
		setenv(*entry, equals + 1, 1);
	}
	tb_strings_free(hidden);
}

static bool configure_and_load(hwloc_topology_t tree, const char *xml)
{
	unsigned long flags = HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
#if HWLOC_API_VERSION >= 0x20500
	flags |= HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
#endif
#if HWLOC_API_VERSION >= 0x20800
	flags |= HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS;
	if (!xml)
		flags |= HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS;
#endif
	hwloc_topology_set_flags(tree, flags);
	hwloc_topology_set_icache_types_filter(tree, HWLOC_TYPE_FILTER_KEEP_ALL);
	if (xml && hwloc_topology_set_xmlbuffer(tree, xml, (int)strlen(xml) + 1) != 0)
		return false;
	return hwloc_topology_load(tree) == 0;
}

/* From the files below `root`, or from `xml`; the other is NULL. Returns NULL on failure. */
static hwloc_topology_t load(const char *root, const char *xml)
{
	struct tb_strings hidden = hide_hwloc_variables();
	hwloc_topology_t tree;
	setenv("HWLOC_HIDE_ERRORS", "2", 1);
	/* The plugins look for GPUs and displays, slowly. */
	setenv("HWLOC_PLUGINS_PATH", "", 1);
	if (root && *root)
		setenv("HWLOC_FSROOT", root, 1);
	/* The x86 component would merge the host's own CPUID into a replay. */
	if (root)
		setenv("HWLOC_COMPONENTS", *root ? "linux,stop" : "-x86", 1);
	if (hwloc_topology_init(&tree) != 0)
		tb_out_of_memory();
	if (!configure_and_load(tree, xml)) {
		hwloc_topology_destroy(tree);
		tree = NULL;
	}
	restore_and_free_variables(&hidden);
	return tree;
}

/* hwloc trusts its XML, and crashes on some damage. So a throwaway process loads it first. */
static bool loads_safely(const char *xml)
{
	int ends[2];
	char survived = 0;
	if (pipe(ends) != 0)
		return false;
	pid_t child = fork();
	if (child == 0) {
		close(STDERR_FILENO);
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
		hwloc_topology_t tree = load(NULL, xml);
		if (tree)
			hwloc_topology_destroy(tree);
		_exit(write(ends[1], tree ? "y" : "n", 1) != 1);
	}
	close(ends[1]);
	bool answered = read(ends[0], &survived, 1) == 1;
	close(ends[0]);
	if (child > 0)
		waitpid(child, NULL, 0);
	return answered && survived == 'y';
}

static hwloc_topology_t load_xml(const char *xml)
{
	static const char version_3[] = "<topology version=\"3.";
	char *plain = tb_strdup(xml);
	/* hwloc's own XML parser rejects carriage returns. */
	for (char *at = strchr(plain, '\r'); at; at = strchr(at, '\r'))
		*at = at[1] == '\n' ? ' ' : '\n';
	/* An older hwloc refuses version 3, although it passes over all that is new there. */
	char *version = strstr(plain, version_3);
	if (version)
		version[strlen(version_3) - strlen("3.")] = '2';
	hwloc_topology_t tree = loads_safely(plain) ? load(NULL, plain) : NULL;
	free(plain);
	return tree;
}

static int nearest_node(hwloc_obj_t object)
{
	while (object && object->memory_arity == 0)
		object = object->parent;
	while (object && object->type != HWLOC_OBJ_NUMANODE)
		object = object->memory_first_child;
	return object ? (int)object->os_index : 0;
}

static void add_cpu(struct tb_topology *topology, hwloc_obj_t pu, hwloc_obj_t *last_core)
{
	struct tb_cpu cpu = { .id = (int)pu->os_index, .node = nearest_node(pu), .last_cache = -1 };
	hwloc_obj_t core = pu;
	for (hwloc_obj_t above = pu->parent; above; above = above->parent) {
		if (above->type == HWLOC_OBJ_CORE)
			core = above;
		if (above->type == HWLOC_OBJ_PACKAGE)
			cpu.package = (int)above->logical_index;
		if (hwloc_obj_type_is_dcache(above->type)) {
			cpu.last_cache = hwloc_bitmap_first(above->cpuset);
			cpu.cache_depth = above->attr->cache.depth;
		}
	}
	if (core != *last_core)
		topology->cores++;
	*last_core = core;
	cpu.core = (int)topology->cores - 1;
	*TB_PUSH(&topology->cpus) = cpu;
}

static void add_cache(struct tb_topology *topology, const struct hwloc_cache_attr_s *cache)
{
	static const enum tb_cache_type types[] = { [HWLOC_OBJ_CACHE_UNIFIED] = TB_UNIFIED_CACHE,
						    [HWLOC_OBJ_CACHE_DATA] = TB_DATA_CACHE,
						    [HWLOC_OBJ_CACHE_INSTRUCTION] =
							    TB_INSTRUCTION_CACHE };
	if (cache->size == 0 || (unsigned)cache->type >= TB_COUNT(types))
		return;
	tb_topology_add_cache(topology, (struct tb_cache_facts){ .level = cache->depth,
								 .instances = 1,
								 .type = types[cache->type],
								 .bytes = (double)cache->size });
}

static void add_caches(struct tb_topology *topology, hwloc_topology_t tree)
{
	for (int depth = hwloc_topology_get_depth(tree) - 1; depth > 0; depth--) {
		hwloc_obj_t cache = hwloc_get_obj_by_depth(tree, depth, 0);
		for (; cache && hwloc_obj_type_is_cache(cache->type); cache = cache->next_cousin)
			add_cache(topology, &cache->attr->cache);
	}
}

static char *copy_info(hwloc_topology_t tree, const char *name)
{
	hwloc_obj_t package = hwloc_get_obj_by_type(tree, HWLOC_OBJ_PACKAGE, 0);
	const char *value = package ? hwloc_obj_get_info_by_name(package, name) : NULL;
	if (!value)
		value = hwloc_obj_get_info_by_name(hwloc_get_root_obj(tree), name);
	return tb_strdup(value);
}

static unsigned count_of(hwloc_topology_t tree, hwloc_obj_type_t type)
{
	int count = hwloc_get_nbobjs_by_type(tree, type);
	return (unsigned)TB_MAX(count, 0);
}

static bool flatten(hwloc_topology_t tree, struct tb_topology *topology)
{
	hwloc_obj_t last_core = NULL;
	for (hwloc_obj_t pu = hwloc_get_obj_by_type(tree, HWLOC_OBJ_PU, 0); pu;
	     pu = pu->next_cousin)
		if (pu->os_index < TB_MAX_CPUS)
			add_cpu(topology, pu, &last_core);
	add_caches(topology, tree);
	topology->packages = count_of(tree, HWLOC_OBJ_PACKAGE);
	topology->nodes = count_of(tree, HWLOC_OBJ_NUMANODE);
	topology->model = copy_info(tree, "CPUModel");
	topology->vendor = copy_info(tree, "CPUVendor");
	return topology->cpus.count > 0;
}

bool tb_hwloc_read_root(const char *root, struct tb_topology *topology, struct tb_error *err)
{
	hwloc_topology_t tree = load(root, NULL);
	bool read = tree && flatten(tree, topology);
	if (tree)
		hwloc_topology_destroy(tree);
	return read || tb_fail(err, "hwloc found no CPUs");
}

static enum tb_core_kind kind_named(const char *core_type)
{
	if (tb_equal(core_type, "IntelCore") || tb_equal(core_type, "AMDPerformance"))
		return TB_PERFORMANCE;
	if (tb_equal(core_type, "IntelLowPower"))
		return TB_LOW_POWER;
	return TB_EFFICIENCY;
}

static void read_kind_info(const struct hwloc_info_s *item, struct tb_cpu_signals *signals)
{
	if (tb_equal(item->name, "CoreType")) {
		signals->typed = true;
		signals->type = kind_named(item->value);
	} else if (tb_equal(item->name, "LinuxCapacity")) {
		signals->ranks[RANK_BY_CAPACITY] = tb_leading_number(item->value);
	} else if (tb_equal(item->name, "FrequencyMaxMHz")) {
		signals->ranks[RANK_BY_FREQUENCY] = tb_leading_number(item->value);
	}
}

static void classify_from_xml(hwloc_topology_t tree, struct tb_topology *topology)
{
	struct tb_kind_signals signals = {
		.cpus = tb_alloc(topology->cpus.count, sizeof(*signals.cpus)),
		.type_source = "hwloc's CoreType",
		.rank_sources = { [RANK_BY_CAPACITY] = "LinuxCapacity",
				  [RANK_BY_FREQUENCY] = "FrequencyMaxMHz" },
	};
	hwloc_bitmap_t members = tb_cpuset_new();
	struct hwloc_info_s *infos;
	unsigned info_count;
	for (unsigned kind = 0;
	     hwloc_cpukinds_get_info(tree, kind, members, NULL, &info_count, &infos, 0) == 0;
	     kind++) {
		struct tb_cpu_signals of_kind = { 0 };
		for (unsigned i = 0; i < info_count; i++)
			read_kind_info(&infos[i], &of_kind);
		for (size_t i = 0; i < topology->cpus.count; i++)
			if (hwloc_bitmap_isset(members, (unsigned)topology->cpus.items[i].id))
				signals.cpus[i] = of_kind;
	}
	tb_classify_cores(topology, &signals);
	hwloc_bitmap_free(members);
	free(signals.cpus);
}

bool tb_hwloc_read_xml(const char *path, struct tb_topology *topology, struct tb_error *err)
{
	char *xml = tb_read_text_file(path, XML_LIMIT, err);
	if (!xml)
		return false;
	hwloc_topology_t tree = NULL;
	if (strstr(xml, "</topology>"))
		tree = load_xml(xml);
	bool read = tree && flatten(tree, topology);
	if (read) {
		topology->recorded_allowed =
			hwloc_bitmap_dup(hwloc_topology_get_allowed_cpuset(tree));
		topology->memory_bytes = (double)hwloc_get_root_obj(tree)->total_memory;
		topology->architecture = copy_info(tree, "Architecture");
		topology->hostname = copy_info(tree, "HostName");
		topology->kernel = copy_info(tree, "OSRelease");
		classify_from_xml(tree, topology);
	} else {
		tb_error_cause(err, "hwloc cannot load it as a topology");
		tb_error_fix(err, "write it again, with lstopo FILE.xml");
	}
	if (tree)
		hwloc_topology_destroy(tree);
	free(xml);
	return read;
}
