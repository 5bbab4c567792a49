/* The uses of libcpuid: reading registers, and naming the CPU and its features. */
#include "probe/cpu/x86.h"

#ifdef TB_HAVE_LIBCPUID
#include <libcpuid.h>

#include "os/os.h"
#include "os/thread.h"

static void capture_here(struct tb_cpuid_dump *dump, int id)
{
	/* Only these, since a hypervisor takes tens of microseconds over each. */
	static const uint32_t leaves[] = { 0,	       1,	   7,	       0x1A,
					   0x80000000, 0x80000001, 0x80000002, 0x80000003,
					   0x80000004, 0x80000026 };
	struct tb_cpuid_cpu *cpu = TB_PUSH(&dump->cpus);
	cpu->id = id;
	for (size_t i = 0; i < TB_COUNT(leaves); i++) {
		uint32_t first = leaves[i] & 0x80000000;
		if (leaves[i] != first && leaves[i] > tb_cpuid_get(cpu, first, 0)[TB_EAX])
			continue;
		struct tb_cpuid_leaf *leaf = TB_PUSH(&cpu->leaves);
		leaf->leaf = leaves[i];
		cpu_exec_cpuid(leaves[i], leaf->registers);
	}
}

struct tour {
	hwloc_const_bitmap_t online;
	struct tb_cpuid_dump dump;
};

static void visit_each_cpu(void *argument)
{
	struct tour *tour = argument;
	hwloc_bitmap_t one = tb_cpuset_new();
	TB_EACH_CPU(id, tour->online) {
		hwloc_bitmap_only(one, (unsigned)id);
		if (tb_os_bind(one))
			capture_here(&tour->dump, id);
	}
	hwloc_bitmap_free(one);
}

void tb_x86_capture(hwloc_const_bitmap_t online, struct tb_cpuid_dump *dump)
{
	struct tour tour = { .online = online };
	pthread_t thread;
	if (!cpuid_present())
		return;
	capture_here(dump, 0);
	/* On a throwaway thread, so that the caller's own mask stays as it is. */
	if (!tb_x86_is_hybrid(dump->cpus.items) ||
	    tb_thread_start(&thread, "tb-cpuid", 0, visit_each_cpu, &tour) != 0)
		return;
	pthread_join(thread, NULL);
	if (tour.dump.cpus.count) {
		tb_cpuid_free(dump);
		*dump = tour.dump;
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

void tb_x86_identify(const struct tb_cpuid_cpu *cpu, struct tb_topology *topology)
{
	struct cpu_raw_data_t raw = { 0 };
	struct cpu_id_t id;
	/* The identity and the features only: libcpuid trusts the counts in the other leaves. */
	for (uint32_t leaf = 0; leaf <= 7; leaf++) {
		if (leaf <= 1 || leaf == 7)
			memcpy(raw.basic_cpuid[leaf], tb_cpuid_get(cpu, leaf, 0),
			       sizeof(raw.basic_cpuid[0]));
		if (leaf <= 4)
			memcpy(raw.ext_cpuid[leaf], tb_cpuid_get(cpu, 0x80000000 + leaf, 0),
			       sizeof(raw.ext_cpuid[0]));
	}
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
	(void)online, (void)dump;
}

void tb_x86_identify(const struct tb_cpuid_cpu *cpu, struct tb_topology *topology)
{
	(void)cpu, (void)topology;
}

#endif
