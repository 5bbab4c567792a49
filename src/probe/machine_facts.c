/* The machine as the report holds it. */
#include <math.h>

#include "os/environment.h"
#include "probe/limits/launcher.h"
#include "probe/machine.h"
#include "probe/runtimes/variables.h"

static double known(double count)
{
	return count > 0 ? count : NAN;
}

static void add_kinds(struct tb_cpu_facts *facts, const struct tb_topology *topology)
{
	for (enum tb_core_kind kind = 0; kind < TB_CORE_KINDS; kind++) {
		hwloc_bitmap_t cpus = tb_topology_cpus_of_kind(topology, kind);
		if (!hwloc_bitmap_iszero(cpus))
			*TB_PUSH(&facts->kinds) =
				(struct tb_kind_facts){ .kind = kind,
							.cores = tb_topology_cores_in(topology,
										      cpus),
							.cpus = tb_cpuset_text(cpus) };
		hwloc_bitmap_free(cpus);
	}
}

static struct tb_node_facts *node_numbered(struct tb_cpu_facts *facts, int number)
{
	TB_EACH(node, &facts->layout)
		if (node->node == number)
			return node;
	struct tb_node_facts *node = TB_PUSH(&facts->layout);
	node->node = number;
	return node;
}

/* A core's CPUs are neighbours in the topology's list. */
static void add_layout(struct tb_cpu_facts *facts, const struct tb_topology *topology)
{
	hwloc_bitmap_t siblings = tb_cpuset_new();
	TB_EACH(cpu, &topology->cpus) {
		hwloc_bitmap_set(siblings, (unsigned)cpu->id);
		if (cpu + 1 < topology->cpus.items + topology->cpus.count &&
		    cpu[1].core == cpu->core)
			continue;
		tb_strings_take(&node_numbered(facts, cpu->node)->cores, tb_cpuset_text(siblings));
		facts->threads_per_core = fmax(facts->threads_per_core, tb_cpuset_count(siblings));
		hwloc_bitmap_zero(siblings);
	}
	hwloc_bitmap_free(siblings);
}

static struct tb_cpu_facts cpu_facts(const struct tb_machine *machine)
{
	const struct tb_topology *topology = &machine->topology;
	unsigned performance = tb_topology_cores_of_kind(topology, TB_PERFORMANCE);
	struct tb_cpu_facts facts = {
		.model = tb_strdup(topology->model),
		.vendor = tb_strdup(topology->vendor),
		.architecture = tb_strdup(topology->architecture),
		.family = tb_strdup(topology->family),
		.microcode = tb_strdup(topology->microcode),
		.governor = tb_strdup(machine->governor),
		.frequency_driver = tb_strdup(machine->frequency_driver),
		.features = tb_strings_copy(&topology->features),
		.logical_cpus = (double)topology->cpus.count,
		.physical_cores = topology->cores,
		.packages = known(topology->packages),
		.numa_nodes = known(topology->nodes),
		.performance_cores = performance,
		.efficiency_cores = topology->cores - performance,
		.kind_signal = tb_strdup(topology->kind_signal),
		.is_virtual = topology->is_virtual,
	};
	add_kinds(&facts, topology);
	TB_EACH(cache, &topology->caches)
		*TB_PUSH(&facts.caches) = *cache;
	add_layout(&facts, topology);
	return facts;
}

static double allowed_packages(const struct tb_machine *machine)
{
	double count = 0;
	int counted = -1; /* a package's CPUs are neighbours in the list */
	TB_EACH(cpu, &machine->topology.cpus) {
		if (cpu->package != counted &&
		    hwloc_bitmap_isset(machine->budget.allowed, (unsigned)cpu->id)) {
			counted = cpu->package;
			count++;
		}
	}
	return count;
}

static double most_cores_in_a_package(const struct tb_machine *machine)
{
	hwloc_bitmap_t cpus = tb_cpuset_new();
	unsigned most = 0;
	TB_EACH(cpu, &machine->topology.cpus) {
		if (hwloc_bitmap_isset(machine->budget.preferred, (unsigned)cpu->id))
			hwloc_bitmap_set(cpus, (unsigned)cpu->id);
		const struct tb_cpu *next = cpu + 1;
		if (next < machine->topology.cpus.items + machine->topology.cpus.count &&
		    next->package == cpu->package)
			continue;
		most = TB_MAX(most, tb_topology_cores_in(&machine->topology, cpus));
		hwloc_bitmap_zero(cpus);
	}
	hwloc_bitmap_free(cpus);
	return most;
}

static struct tb_budget_facts budget_facts(const struct tb_machine *machine)
{
	const struct tb_budget *budget = &machine->budget;
	struct tb_budget_facts facts = {
		.allowed_cpus = budget->allowed_cpus,
		.allowed_cores = budget->allowed_cores,
		.preferred_cores = budget->preferred_cores,
		.allowed_packages = allowed_packages(machine),
		.package_cores = most_cores_in_a_package(machine),
		.cpus = tb_cpuset_text(budget->allowed),
		.quota = machine->limits.quota.value,
		.cap = budget->cap,
		.threads = budget->threads,
		.max_threads = budget->max_threads,
	};
	TB_EACH(evidence, &budget->evidence)
		tb_record_copy(&tb_evidence_type, TB_PUSH(&facts.evidence), evidence);
	return facts;
}

/* A new string, or NULL. */
static char *isolated_cpus(const struct tb_machine *machine)
{
	hwloc_bitmap_t cpus = tb_cpuset_new();
	if (machine->limits.isolated)
		hwloc_bitmap_and(cpus, machine->limits.isolated, machine->budget.allowed);
	char *list = hwloc_bitmap_iszero(cpus) ? NULL : tb_cpuset_text(cpus);
	hwloc_bitmap_free(cpus);
	return list;
}

static struct tb_limit_facts limit_facts(const struct tb_machine *machine)
{
	const struct tb_limits *limits = &machine->limits;
	struct tb_throttling throttling = tb_throttling_read(machine->root, limits);
	return (struct tb_limit_facts){
		.memory_bytes = limits->memory.value,
		.memory_source = tb_strdup(limits->memory.source),
		.task_room = limits->task_room.value,
		.task_source = tb_strdup(limits->task_room.source),
		.quota_periods = throttling.periods,
		.throttled_periods = throttling.throttled_periods,
		.throttled_seconds = throttling.throttled_seconds,
		.hidden_ancestors = limits->has_hidden_ancestors,
		.cpu_shares = limits->cpu_shares,
		.cpu_weight = limits->cpu_weight,
		.address_space_bytes = limits->address_space,
		.isolated_cpus = isolated_cpus(machine),
		.kubernetes = limits->in_kubernetes ||
			      tb_env_get(&machine->env, "KUBERNETES_SERVICE_HOST"),
	};
}

static struct tb_launcher_facts launcher_facts(const struct tb_strings *env)
{
	struct tb_launcher launcher = tb_launcher_of(env);
	return (struct tb_launcher_facts){
		.record.absent = !launcher.name,
		.name = tb_strdup(launcher.name),
		.rank = launcher.rank,
		.ranks = launcher.ranks,
		.local_rank = launcher.local_rank,
		.local_ranks = launcher.local_ranks,
	};
}

struct tb_machine_facts tb_machine_facts_of(const struct tb_machine *machine)
{
	struct tb_machine_facts facts = {
		.hostname = tb_strdup(machine->topology.hostname),
		.kernel = tb_strdup(machine->topology.kernel),
		.memory_bytes = known(machine->topology.memory_bytes),
		.load_average = machine->load_average,
		.other_runnable = machine->other_runnable,
		.cpu = cpu_facts(machine),
		.budget = budget_facts(machine),
		.limits = limit_facts(machine),
		.launcher = launcher_facts(&machine->env),
	};
	tb_record_copy(&tb_cuda_type, &facts.cuda, &machine->cuda);
	tb_describe_variables(&facts, machine);
	return facts;
}
