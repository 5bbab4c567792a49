/* The machine as the report holds it. Findings and renderers work from this alone. */
#include <math.h>

#include "os/environment.h"
#include "probe/limits/launcher.h"
#include "probe/machine.h"
#include "probe/runtimes/variables.h"

static double known(double count)
{
	return count > 0 ? count : NAN;
}

static void add_kinds(cJSON *kinds, const struct tb_topology *topology)
{
	for (enum tb_core_kind kind = 0; kind < TB_CORE_KINDS; kind++) {
		hwloc_bitmap_t cpus = tb_topology_cpus_of_kind(topology, kind);
		if (!hwloc_bitmap_iszero(cpus)) {
			cJSON *entry = tb_json_push_object(kinds);
			tb_json_set_text(entry, "kind", tb_core_kind_names[kind]);
			tb_json_set_number(entry, "cores", tb_topology_cores_in(topology, cpus));
			tb_json_take_text(entry, "cpus", tb_cpuset_text(cpus));
		}
		hwloc_bitmap_free(cpus);
	}
}

static void add_caches(cJSON *caches, const struct tb_topology *topology)
{
	TB_EACH(cache, &topology->caches) {
		cJSON *entry = tb_json_push_object(caches);
		tb_json_set_number(entry, "level", cache->level);
		tb_json_set_text(entry, "type", cache->type);
		tb_json_set_number(entry, "bytes", cache->bytes);
		tb_json_set_number(entry, "instances", cache->instances);
	}
}

static cJSON *cores_of_node(cJSON *nodes, int id)
{
	TB_EACH_JSON(node, nodes)
		if (tb_json_number(node, "node") == id)
			return tb_json_at(node, "cores");
	cJSON *node = tb_json_push_object(nodes);
	tb_json_set_number(node, "node", id);
	return tb_json_set(node, "cores", cJSON_CreateArray());
}

/* Each node's cores, each as the list of its CPUs. Returns the most CPUs that a core has. */
static unsigned add_layout(cJSON *nodes, const struct tb_topology *topology)
{
	hwloc_bitmap_t siblings = tb_cpuset_new();
	unsigned widest = 0;
	TB_EACH(cpu, &topology->cpus) {
		hwloc_bitmap_set(siblings, (unsigned)cpu->id);
		if (cpu + 1 < topology->cpus.items + topology->cpus.count &&
		    cpu[1].core == cpu->core)
			continue;
		char *list = tb_cpuset_text(siblings);
		cJSON_AddItemToArray(cores_of_node(nodes, cpu->node), cJSON_CreateString(list));
		free(list);
		widest = TB_MAX(widest, tb_cpuset_count(siblings));
		hwloc_bitmap_zero(siblings);
	}
	hwloc_bitmap_free(siblings);
	return widest;
}

static cJSON *cpu_json(const struct tb_machine *machine)
{
	const struct tb_topology *topology = &machine->topology;
	unsigned performance = tb_topology_cores_of_kind(topology, TB_PERFORMANCE);
	cJSON *cpu = cJSON_CreateObject(), *layout = cJSON_CreateArray();
	tb_json_set_text(cpu, "model", topology->model);
	tb_json_set_text(cpu, "vendor", topology->vendor);
	tb_json_set_text(cpu, "architecture", topology->architecture);
	tb_json_set_text(cpu, "microcode", topology->microcode);
	tb_json_set_text(cpu, "governor", machine->governor);
	tb_json_set_text(cpu, "frequency_driver", machine->frequency_driver);
	tb_json_set_strings(cpu, "features", &topology->features);
	tb_json_set_number(cpu, "logical_cpus", (double)topology->cpus.count);
	tb_json_set_number(cpu, "physical_cores", topology->cores);
	tb_json_set_number(cpu, "threads_per_core", add_layout(layout, topology));
	tb_json_set_number(cpu, "packages", known(topology->packages));
	tb_json_set_number(cpu, "numa_nodes", known(topology->nodes));
	tb_json_set_number(cpu, "performance_cores", performance);
	tb_json_set_number(cpu, "efficiency_cores", topology->cores - performance);
	tb_json_set_text(cpu, "kind_signal", topology->kind_signal);
	add_kinds(tb_json_set(cpu, "kinds", cJSON_CreateArray()), topology);
	add_caches(tb_json_set(cpu, "caches", cJSON_CreateArray()), topology);
	tb_json_set(cpu, "layout", layout);
	return cpu;
}

static cJSON *budget_json(const struct tb_machine *machine)
{
	const struct tb_budget *budget = &machine->budget;
	cJSON *json = cJSON_CreateObject();
	tb_json_set_number(json, "allowed_cpus", budget->allowed_cpus);
	tb_json_set_number(json, "allowed_cores", budget->allowed_cores);
	tb_json_set_number(json, "preferred_cores", budget->preferred_cores);
	tb_json_take_text(json, "cpus", tb_cpuset_text(budget->allowed));
	tb_json_set_number(json, "quota", machine->limits.quota.value);
	tb_json_set_number(json, "cap", budget->cap);
	tb_json_set_number(json, "threads", budget->threads);
	tb_json_set_number(json, "max_threads", budget->max_threads);
	cJSON *list = tb_json_set(json, "evidence", cJSON_CreateArray());
	TB_EACH(evidence, &budget->evidence) {
		cJSON *entry = tb_json_push_object(list);
		tb_json_set_text(entry, "limit", evidence->limit);
		tb_json_set_text(entry, "source", evidence->source);
		tb_json_set_number(entry, "value", evidence->value);
		tb_json_set_text(entry, "text", evidence->text);
	}
	return json;
}

static cJSON *limits_json(const struct tb_machine *machine)
{
	const struct tb_limits *limits = &machine->limits;
	struct tb_throttling throttling = tb_throttling_read(machine->root, limits);
	cJSON *json = cJSON_CreateObject();
	tb_json_set_number(json, "memory_bytes", limits->memory.value);
	tb_json_set_text(json, "memory_source", limits->memory.source);
	tb_json_set_number(json, "task_room", limits->task_room.value);
	tb_json_set_text(json, "task_source", limits->task_room.source);
	tb_json_set_number(json, "quota_periods", throttling.periods);
	tb_json_set_number(json, "throttled_periods", throttling.throttled_periods);
	tb_json_set_number(json, "throttled_seconds", throttling.throttled_seconds);
	tb_json_set_bool(json, "kubernetes",
			 limits->in_kubernetes ||
				 tb_env_get(&machine->env, "KUBERNETES_SERVICE_HOST"));
	return json;
}

static cJSON *launcher_json(const struct tb_strings *env)
{
	struct tb_launcher launcher = tb_launcher_of(env);
	if (!launcher.name)
		return NULL;
	cJSON *json = cJSON_CreateObject();
	tb_json_set_text(json, "name", launcher.name);
	tb_json_set_number(json, "rank", launcher.rank);
	tb_json_set_number(json, "ranks", launcher.ranks);
	tb_json_set_number(json, "local_rank", launcher.local_rank);
	tb_json_set_number(json, "local_ranks", launcher.local_ranks);
	return json;
}

cJSON *tb_machine_json(const struct tb_machine *machine)
{
	cJSON *json = cJSON_CreateObject();
	tb_json_set_text(json, "hostname", machine->topology.hostname);
	tb_json_set_text(json, "kernel", machine->topology.kernel);
	tb_json_set_number(json, "memory_bytes", known(machine->topology.memory_bytes));
	tb_json_set_number(json, "load_average", machine->load_average);
	tb_json_set_number(json, "other_runnable", machine->other_runnable);
	tb_json_set(json, "cpu", cpu_json(machine));
	tb_json_set(json, "budget", budget_json(machine));
	tb_json_set(json, "limits", limits_json(machine));
	tb_json_set_copy(json, "cuda", machine->cuda);
	tb_json_set(json, "launcher", launcher_json(&machine->env));
	tb_describe_variables(json, machine);
	return json;
}
