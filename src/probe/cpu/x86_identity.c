#include "probe/cpu/x86_identity.h"

/* The start of "GenuineIntel", as a little-endian word. */
enum { GENU = 0x756E6547 };
/* Values of the core type fields in TB_LEAF_INTEL_CORE_TYPE and TB_LEAF_AMD_CORE_TYPE. */
enum { INTEL_ATOM = 0x20, AMD_DENSE = 1, AMD_LOW_POWER = 2 };

bool tb_x86_is_intel(const struct tb_cpuid_cpu *cpu)
{
	return tb_cpuid_get(cpu, TB_LEAF_VENDOR, 0)[TB_EBX] == GENU;
}

bool tb_x86_is_hybrid(const struct tb_cpuid_cpu *cpu)
{
	if (tb_x86_is_intel(cpu))
		return tb_cpuid_bits(tb_cpuid_get(cpu, TB_LEAF_FEATURES, 0)[TB_EDX], 15, 15) != 0;
	return tb_cpuid_bits(tb_cpuid_get(cpu, TB_LEAF_AMD_CORE_TYPE, 0)[TB_EAX], 30, 30) != 0;
}

enum tb_core_kind tb_x86_stated_type(const struct tb_cpuid_cpu *cpu)
{
	if (tb_x86_is_intel(cpu)) {
		const uint32_t *intel = tb_cpuid_get(cpu, TB_LEAF_INTEL_CORE_TYPE, 0);
		uint32_t type = tb_cpuid_bits(intel[TB_EAX], 31, 24);
		return type == INTEL_ATOM ? TB_EFFICIENCY : TB_PERFORMANCE;
	}
	const uint32_t *amd = tb_cpuid_get(cpu, TB_LEAF_AMD_CORE_TYPE, 0);
	switch (tb_cpuid_bits(amd[TB_EBX], 31, 28)) {
	case AMD_DENSE:
		return TB_EFFICIENCY;
	case AMD_LOW_POWER:
		return TB_LOW_POWER;
	default:
		return TB_PERFORMANCE;
	}
}

#ifdef TB_HAVE_LIBCPUID
#include <libcpuid.h>

#include "os/os.h"
#include "os/thread.h"

/* The first leaf of the basic range, and of the extended one, gives the last of that range. */
static bool has_leaf(const struct tb_cpuid_cpu *cpu, uint32_t leaf)
{
	uint32_t first = leaf >= TB_LEAF_EXTENDED ? TB_LEAF_EXTENDED : TB_LEAF_VENDOR;
	return leaf == first || leaf <= tb_cpuid_get(cpu, first, 0)[TB_EAX];
}

static void capture_here(struct tb_cpuid_dump *dump, int id)
{
	/* Only these, since a hypervisor takes tens of microseconds over each. */
	static const uint32_t leaves[] = {
		TB_LEAF_VENDOR,		 TB_LEAF_VERSION,  TB_LEAF_FEATURES,
		TB_LEAF_INTEL_CORE_TYPE, TB_LEAF_EXTENDED, TB_LEAF_EXTENDED_FEATURES,
		TB_LEAF_BRAND_1,	 TB_LEAF_BRAND_2,  TB_LEAF_BRAND_3,
		TB_LEAF_AMD_CORE_TYPE,
	};
	struct tb_cpuid_cpu *cpu = TB_PUSH(&dump->cpus);
	cpu->id = id;
	for (size_t i = 0; i < TB_COUNT(leaves); i++) {
		if (!has_leaf(cpu, leaves[i]))
			continue;
		struct tb_cpuid_leaf *leaf = TB_PUSH(&cpu->leaves);
		leaf->leaf = leaves[i];
		cpu_exec_cpuid(leaves[i], leaf->registers);
	}
}

struct capture {
	hwloc_const_bitmap_t online;
	struct tb_cpuid_dump dump;
};

static void capture_each_cpu(void *argument)
{
	struct capture *capture = argument;
	hwloc_bitmap_t one = tb_cpuset_new();
	TB_EACH_CPU(id, capture->online) {
		hwloc_bitmap_only(one, (unsigned)id);
		if (tb_os_bind(one))
			capture_here(&capture->dump, id);
	}
	hwloc_bitmap_free(one);
}

void tb_x86_capture(hwloc_const_bitmap_t online, struct tb_cpuid_dump *dump)
{
	if (!cpuid_present())
		return;
	capture_here(dump, 0);
	if (!tb_x86_is_hybrid(dump->cpus.items))
		return;
	/* On a throwaway thread, so that the caller's own mask stays as it is. */
	struct capture capture = { .online = online };
	pthread_t thread;
	if (tb_thread_start(&thread, "tb-cpuid", 0, capture_each_cpu, &capture) != 0)
		return;
	pthread_join(thread, NULL);
	if (capture.dump.cpus.count) {
		tb_cpuid_free(dump);
		*dump = capture.dump;
	}
}

static void add_features(const struct cpu_id_t *id, struct tb_topology *topology)
{
	static const struct {
		cpu_feature_t flag;
		const char *name;
	} features[] = {
		{ CPU_FEATURE_SSE2, "sse2" },	      { CPU_FEATURE_SSE4_2, "sse4_2" },
		{ CPU_FEATURE_AVX, "avx" },	      { CPU_FEATURE_AVX2, "avx2" },
		{ CPU_FEATURE_FMA3, "fma" },	      { CPU_FEATURE_F16C, "f16c" },
		{ CPU_FEATURE_AVX512F, "avx512f" },   { CPU_FEATURE_AVX512BW, "avx512bw" },
		{ CPU_FEATURE_AVX512VL, "avx512vl" }, { CPU_FEATURE_AVX512VNNI, "avx512_vnni" },
	};
	for (size_t i = 0; i < TB_COUNT(features); i++)
		if (id->flags[features[i].flag])
			tb_strings_add(&topology->features, features[i].name);
}

/* The identity and the features only: libcpuid would trust the counts in the other leaves. */
static void copy_identity_leaves(const struct tb_cpuid_cpu *cpu, struct cpu_raw_data_t *raw)
{
	static const uint32_t basic[] = { TB_LEAF_VENDOR, TB_LEAF_VERSION, TB_LEAF_FEATURES };
	for (size_t i = 0; i < TB_COUNT(basic); i++)
		memcpy(raw->basic_cpuid[basic[i]], tb_cpuid_get(cpu, basic[i], 0),
		       sizeof(raw->basic_cpuid[0]));
	for (uint32_t leaf = TB_LEAF_EXTENDED; leaf <= TB_LEAF_BRAND_3; leaf++)
		memcpy(raw->ext_cpuid[leaf - TB_LEAF_EXTENDED], tb_cpuid_get(cpu, leaf, 0),
		       sizeof(raw->ext_cpuid[0]));
}

void tb_x86_identify(const struct tb_cpuid_cpu *cpu, struct tb_topology *topology)
{
	struct cpu_raw_data_t raw = { 0 };
	struct cpu_id_t id;
	copy_identity_leaves(cpu, &raw);
	cpuid_set_warn_function(NULL);
	if (cpu_identify(&raw, &id) != 0)
		return;
	if (id.brand_str[0])
		tb_replace(&topology->model,
			   tb_trim(tb_strndup(id.brand_str, sizeof(id.brand_str))));
	tb_replace(&topology->vendor, tb_strndup(id.vendor_str, sizeof(id.vendor_str)));
	if (topology->features.count == 0)
		add_features(&id, topology);
}

#else

void tb_x86_capture(hwloc_const_bitmap_t online, struct tb_cpuid_dump *dump)
{
	(void)online;
	(void)dump;
}

void tb_x86_identify(const struct tb_cpuid_cpu *cpu, struct tb_topology *topology)
{
	(void)cpu;
	(void)topology;
}

#endif
