/* Cores, packages, caches and core types, decoded from CPUID registers. */
#include "probe/cpu/x86.h"

static const uint32_t INTEL_TYPE_LEAF = 0x1A, TOPOLOGY_LEAF = 0xB, AMD_TYPE_LEAF = 0x80000026;

static uint32_t bits(uint32_t word, unsigned high, unsigned low)
{
	return word >> low & (uint32_t)((UINT64_C(2) << (high - low)) - 1);
}

static unsigned bits_to_number(uint32_t count)
{
	unsigned width = 0;
	while (width < 31 && (UINT32_C(1) << width) < count)
		width++;
	return width;
}

static bool is_intel(const struct tb_cpuid_cpu *cpu)
{
	return tb_cpuid_get(cpu, 0, 0)[TB_EBX] == 0x756E6547; /* "Genu" */
}

bool tb_x86_is_hybrid(const struct tb_cpuid_cpu *cpu)
{
	if (is_intel(cpu))
		return bits(tb_cpuid_get(cpu, 7, 0)[TB_EDX], 15, 15);
	return bits(tb_cpuid_get(cpu, AMD_TYPE_LEAF, 0)[TB_EAX], 30, 30);
}

static enum tb_core_kind stated_type(const struct tb_cpuid_cpu *cpu)
{
	enum { INTEL_ATOM = 0x20, AMD_DENSE = 1, AMD_LOW_POWER = 2 };
	if (is_intel(cpu))
		return bits(tb_cpuid_get(cpu, INTEL_TYPE_LEAF, 0)[TB_EAX], 31, 24) == INTEL_ATOM
			       ? TB_EFFICIENCY
			       : TB_PERFORMANCE;
	uint32_t type = bits(tb_cpuid_get(cpu, AMD_TYPE_LEAF, 0)[TB_EBX], 31, 28);
	return type == AMD_DENSE       ? TB_EFFICIENCY
	       : type == AMD_LOW_POWER ? TB_LOW_POWER
				       : TB_PERFORMANCE;
}

static int by_id(const void *id, const void *cpu)
{
	return *(const int *)id - ((const struct tb_cpuid_cpu *)cpu)->id;
}

void tb_x86_core_types(const struct tb_cpuid_dump *dump, const struct tb_topology *topology,
		       struct tb_kind_signals *signals)
{
	bool one_for_all = dump->cpus.count == 1 && !tb_x86_is_hybrid(dump->cpus.items);
	signals->type_source = "CPUID core types";
	for (size_t i = 0; i < topology->cpus.count; i++) {
		const struct tb_cpuid_cpu *cpu =
			one_for_all ? dump->cpus.items
				    : bsearch(&topology->cpus.items[i].id, dump->cpus.items,
					      dump->cpus.count, sizeof(*cpu), by_id);
		signals->cpus[i].typed = cpu != NULL;
		signals->cpus[i].type = cpu ? stated_type(cpu) : TB_PERFORMANCE;
	}
}

/* An APIC id holds the thread in its lowest bits, then the core, then the package. */
struct position {
	const struct tb_cpuid_cpu *cpu;
	uint32_t apic;
	unsigned core_shift, package_shift;
};

static struct position position_from_old_leaves(const struct tb_cpuid_cpu *cpu)
{
	const uint32_t *basic = tb_cpuid_get(cpu, 1, 0), *amd = tb_cpuid_get(cpu, 0x8000001E, 0);
	struct position at = { .cpu = cpu,
			       .apic = bits(basic[TB_EBX], 31, 24),
			       .package_shift = bits_to_number(bits(basic[TB_EBX], 23, 16)) };
	if (is_intel(cpu)) {
		unsigned core_bits =
			bits_to_number(bits(tb_cpuid_get(cpu, 4, 0)[TB_EAX], 31, 26) + 1);
		at.core_shift = at.package_shift - TB_MIN(core_bits, at.package_shift);
		return at;
	}
	unsigned stated_shift = bits(tb_cpuid_get(cpu, 0x80000008, 0)[TB_ECX], 15, 12);
	at.apic = amd[TB_EAX] ? amd[TB_EAX] : at.apic;
	at.core_shift = bits_to_number(bits(amd[TB_EBX], 15, 8) + 1);
	at.package_shift = stated_shift ? stated_shift : at.package_shift;
	return at;
}

static struct position position_of(const struct tb_cpuid_cpu *cpu)
{
	const uint32_t *threads = tb_cpuid_get(cpu, TOPOLOGY_LEAF, 0),
		       *cores = tb_cpuid_get(cpu, TOPOLOGY_LEAF, 1);
	if (!threads[TB_EBX] || !cores[TB_EBX])
		return position_from_old_leaves(cpu);
	return (struct position){ cpu, threads[TB_EDX], bits(threads[TB_EAX], 4, 0),
				  bits(cores[TB_EAX], 4, 0) };
}

static int by_apic(const void *a, const void *b)
{
	const struct position *x = a, *y = b;
	return x->apic != y->apic ? (x->apic > y->apic) - (x->apic < y->apic)
				  : x->cpu->id - y->cpu->id;
}

/* Whether `at` is the first CPU of the group of 2^shift APIC ids that it lies in. */
static bool opens_group(const struct position *at, const struct position *previous, unsigned shift)
{
	return !previous || at->apic >> shift != previous->apic >> shift;
}

static void add_caches(const struct position *at, const struct position *previous,
		       struct tb_topology *topology, struct tb_cpu *cpu)
{
	static const char *const types[] = { NULL, "data", "instruction", "unified" };
	for (uint32_t subleaf = 0; subleaf < 8; subleaf++) {
		const uint32_t *cache =
			tb_cpuid_get(at->cpu, is_intel(at->cpu) ? 4 : 0x8000001D, subleaf);
		const char *type = types[bits(cache[TB_EAX], 1, 0)];
		if (!type)
			return;
		unsigned shift = bits_to_number(bits(cache[TB_EAX], 25, 14) + 1);
		double bytes = (bits(cache[TB_EBX], 31, 22) + 1.0) *
			       (bits(cache[TB_EBX], 21, 12) + 1.0) *
			       (bits(cache[TB_EBX], 11, 0) + 1.0) * (cache[TB_ECX] + 1.0);
		cpu->cache_depth = bits(cache[TB_EAX], 7, 5);
		cpu->last_cache = (int)(at->apic >> shift << shift & INT32_MAX);
		if (opens_group(at, previous, shift) && topology->caches.count < 64)
			tb_topology_add_cache(
				topology, (struct tb_cache){ cpu->cache_depth, 1, type, bytes });
	}
}

void tb_x86_topology(const struct tb_cpuid_dump *dump, struct tb_topology *topology)
{
	size_t count = dump->cpus.count;
	struct position *order = tb_alloc(count, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i] = position_of(&dump->cpus.items[i]);
	qsort(order, count, sizeof(*order), by_apic);
	for (size_t i = 0; i < count; i++) {
		const struct position *at = &order[i], *previous = i ? at - 1 : NULL;
		topology->cores += opens_group(at, previous, at->core_shift);
		topology->packages += opens_group(at, previous, at->package_shift);
		struct tb_cpu cpu = { .id = at->cpu->id,
				      .core = (int)topology->cores - 1,
				      .package = (int)topology->packages - 1,
				      .last_cache = -1 };
		add_caches(at, previous, topology, &cpu);
		*TB_PUSH(&topology->cpus) = cpu;
	}
	free(order);
	struct tb_kind_signals signals = { .cpus = tb_alloc(count, sizeof(*signals.cpus)) };
	tb_x86_core_types(dump, topology, &signals);
	tb_classify_cores(topology, &signals);
	free(signals.cpus);
	tb_x86_identify(dump->cpus.items, topology);
}
