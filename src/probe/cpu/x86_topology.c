#include "probe/cpu/x86_topology.h"

#include "probe/cpu/x86_identity.h"

/* Far above any real CPU; they bound the work on a damaged dump. */
enum { MAX_CACHES_OF_ONE_CPU = 8, MAX_DISTINCT_CACHES = 64 };

/* How many bits it takes to give each of `count` things a number. */
static unsigned bits_needed(uint32_t count)
{
	unsigned width = 0;
	while (width < 31 && (UINT32_C(1) << width) < count)
		width++;
	return width;
}

/* CPUID stores most counts less one. */
static uint32_t count_in(uint32_t word, unsigned high, unsigned low)
{
	return tb_cpuid_bits(word, high, low) + 1;
}

static int by_id(const void *id, const void *cpu)
{
	return *(const int *)id - ((const struct tb_cpuid_cpu *)cpu)->id;
}

/* The registers that describe CPU `id`, or NULL. */
static const struct tb_cpuid_cpu *registers_of(const struct tb_cpuid_dump *dump, int id)
{
	if (!dump->cpus.items)
		return NULL;
	/* Where all cores are alike, one CPU's registers serve for all. */
	if (dump->cpus.count == 1 && !tb_x86_is_hybrid(dump->cpus.items))
		return dump->cpus.items;
	return bsearch(&id, dump->cpus.items, dump->cpus.count, sizeof(*dump->cpus.items), by_id);
}

void tb_x86_core_types(const struct tb_cpuid_dump *dump, const struct tb_topology *topology,
		       struct tb_kind_signals *signals)
{
	signals->type_source = "CPUID core types";
	for (size_t i = 0; i < topology->cpus.count; i++) {
		const struct tb_cpuid_cpu *cpu = registers_of(dump, topology->cpus.items[i].id);
		signals->cpus[i].typed = cpu != NULL;
		signals->cpus[i].type = cpu ? tb_x86_stated_type(cpu) : TB_PERFORMANCE;
	}
}

/* An APIC id holds the thread in its lowest bits, then the core, then the package. */
struct position {
	const struct tb_cpuid_cpu *cpu;
	uint32_t apic;
	unsigned core_shift, package_shift;
};

/* For CPUs that are too old to have the topology leaf. */
static struct position position_from_old_leaves(const struct tb_cpuid_cpu *cpu)
{
	const uint32_t *version = tb_cpuid_get(cpu, TB_LEAF_VERSION, 0);
	uint32_t ids_in_package = tb_cpuid_bits(version[TB_EBX], 23, 16);
	struct position at = { .cpu = cpu,
			       .apic = tb_cpuid_bits(version[TB_EBX], 31, 24),
			       .package_shift = bits_needed(ids_in_package) };
	if (tb_x86_is_intel(cpu)) {
		const uint32_t *cache = tb_cpuid_get(cpu, TB_LEAF_INTEL_CACHES, 0);
		uint32_t cores_in_package = count_in(cache[TB_EAX], 31, 26);
		unsigned core_bits = bits_needed(cores_in_package);
		at.core_shift = at.package_shift - TB_MIN(core_bits, at.package_shift);
		return at;
	}
	const uint32_t *amd = tb_cpuid_get(cpu, TB_LEAF_AMD_TOPOLOGY, 0);
	if (amd[TB_EAX])
		at.apic = amd[TB_EAX];
	uint32_t threads_in_core = count_in(amd[TB_EBX], 15, 8);
	at.core_shift = bits_needed(threads_in_core);
	const uint32_t *sizes = tb_cpuid_get(cpu, TB_LEAF_AMD_SIZES, 0);
	unsigned stated_shift = tb_cpuid_bits(sizes[TB_ECX], 15, 12);
	if (stated_shift)
		at.package_shift = stated_shift;
	return at;
}

static struct position position_of(const struct tb_cpuid_cpu *cpu)
{
	const uint32_t *threads = tb_cpuid_get(cpu, TB_LEAF_TOPOLOGY, 0);
	const uint32_t *cores = tb_cpuid_get(cpu, TB_LEAF_TOPOLOGY, 1);
	if (!threads[TB_EBX] || !cores[TB_EBX])
		return position_from_old_leaves(cpu);
	return (struct position){ .cpu = cpu,
				  .apic = threads[TB_EDX],
				  .core_shift = tb_cpuid_bits(threads[TB_EAX], 4, 0),
				  .package_shift = tb_cpuid_bits(cores[TB_EAX], 4, 0) };
}

static int by_apic(const void *a, const void *b)
{
	const struct position *x = a, *y = b;
	return x->apic != y->apic ? TB_ORDER(x->apic, y->apic) : x->cpu->id - y->cpu->id;
}

/* Whether `at` is the first CPU of the group of 2^shift APIC ids that it lies in. */
static bool opens_group(const struct position *at, const struct position *previous, unsigned shift)
{
	return !previous || at->apic >> shift != previous->apic >> shift;
}

static double cache_bytes(const uint32_t *cache)
{
	double ways = count_in(cache[TB_EBX], 31, 22);
	double partitions = count_in(cache[TB_EBX], 21, 12);
	double line_bytes = count_in(cache[TB_EBX], 11, 0);
	double sets = cache[TB_ECX] + 1.0;
	return ways * partitions * line_bytes * sets;
}

static void add_caches(const struct position *at, const struct position *previous,
		       struct tb_topology *topology, struct tb_cpu *cpu)
{
	static const enum tb_cache_type types[] = { TB_OTHER_CACHE, TB_DATA_CACHE,
						    TB_INSTRUCTION_CACHE, TB_UNIFIED_CACHE };
	uint32_t leaf = tb_x86_is_intel(at->cpu) ? TB_LEAF_INTEL_CACHES : TB_LEAF_AMD_CACHES;
	for (uint32_t subleaf = 0; subleaf < MAX_CACHES_OF_ONE_CPU; subleaf++) {
		const uint32_t *cache = tb_cpuid_get(at->cpu, leaf, subleaf);
		enum tb_cache_type type = types[tb_cpuid_bits(cache[TB_EAX], 1, 0)];
		if (type == TB_OTHER_CACHE)
			return;
		uint32_t ids_sharing = count_in(cache[TB_EAX], 25, 14);
		unsigned shift = bits_needed(ids_sharing);
		cpu->cache_depth = tb_cpuid_bits(cache[TB_EAX], 7, 5);
		cpu->last_cache = (int)(at->apic >> shift << shift & INT32_MAX);
		struct tb_cache_facts found = { .level = cpu->cache_depth,
						.instances = 1,
						.type = type,
						.bytes = cache_bytes(cache) };
		if (opens_group(at, previous, shift) &&
		    topology->caches.count < MAX_DISTINCT_CACHES)
			tb_topology_add_cache(topology, found);
	}
}

static void add_cpu(const struct position *at, const struct position *previous,
		    struct tb_topology *topology)
{
	if (opens_group(at, previous, at->core_shift))
		topology->cores++;
	if (opens_group(at, previous, at->package_shift))
		topology->packages++;
	struct tb_cpu cpu = { .id = at->cpu->id,
			      .core = (int)topology->cores - 1,
			      .package = (int)topology->packages - 1,
			      .last_cache = -1 };
	add_caches(at, previous, topology, &cpu);
	*TB_PUSH(&topology->cpus) = cpu;
}

void tb_x86_topology(const struct tb_cpuid_dump *dump, struct tb_topology *topology)
{
	size_t count = dump->cpus.count;
	struct position *order = tb_alloc(count, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i] = position_of(&dump->cpus.items[i]);
	qsort(order, count, sizeof(*order), by_apic);
	for (size_t i = 0; i < count; i++)
		add_cpu(&order[i], i > 0 ? &order[i - 1] : NULL, topology);
	free(order);
	struct tb_kind_signals signals = { .cpus = tb_alloc(count, sizeof(*signals.cpus)) };
	tb_x86_core_types(dump, topology, &signals);
	tb_classify_cores(topology, &signals);
	free(signals.cpus);
	tb_x86_identify(dump->cpus.items, topology);
}

/* The topology leaf counts a package's CPUs as it was shipped, so also with SMT turned off. */
bool tb_x86_check_whole(const struct tb_cpuid_dump *dump, const struct tb_topology *topology,
			struct tb_error *err)
{
	const struct tb_cpuid_cpu *first = dump->cpus.items;
	size_t in_core = tb_cpuid_bits(tb_cpuid_get(first, TB_LEAF_TOPOLOGY, 0)[TB_EBX], 15, 0);
	size_t stated = tb_cpuid_bits(tb_cpuid_get(first, TB_LEAF_TOPOLOGY, 1)[TB_EBX], 15, 0);
	size_t count = dump->cpus.count;
	bool lacks_smt = count == topology->cores;
	if (!stated)
		stated = count_in(tb_cpuid_get(first, TB_LEAF_AMD_SIZES, 0)[TB_ECX], 7, 0);
	if (count * (lacks_smt && count > 1 ? TB_MAX(in_core, 1) : 1) >= stated)
		return true;
	tb_error_cause(err,
		       "it is partial: it has %zu CPU%s, and its registers say that there are %zu",
		       count, tb_plural((double)count), stated);
	return tb_fail_fix(err,
			   "give a dump of every CPU, or use tbench probe --save on that machine");
}
