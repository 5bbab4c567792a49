#include "probe/cpu/sysctl.h"

#include <math.h>

#include "util/number.h"

/* A level is one kind of core. NO_LEVEL stands for the whole machine. */
enum { NO_LEVEL = -1, MAX_LEVELS = 16 };

struct source {
	tb_sysctl_fn *get;
	const void *context;
};

/* The value of "hw.perflevelN.NAME", or of "hw.NAME" for NO_LEVEL. The caller frees it. */
static char *text_of(const struct source *source, int level, const char *name)
{
	char *full;
	if (level == NO_LEVEL)
		full = tb_format("hw.%s", name);
	else
		full = tb_format("hw.perflevel%d.%s", level, name);
	char *text = source->get(full, source->context);
	free(full);
	return text;
}

/* 0 if there is none. */
static double number_of(const struct source *source, int level, const char *name)
{
	char *text = text_of(source, level, name);
	double number = fmax(0, tb_leading_number(text));
	free(text);
	return number;
}

static unsigned count_of(const struct source *source, int level, const char *name)
{
	return (unsigned)fmin(number_of(source, level, name), TB_MAX_CPUS);
}

/* Level 0 is the fastest. A slower level holds efficiency cores unless its name says otherwise. */
static enum tb_core_kind kind_of(const struct source *source, int level)
{
	char *name = text_of(source, level, "name");
	bool efficiency = level > 0 && (!name || tb_equal(name, "Efficiency"));
	free(name);
	return efficiency ? TB_EFFICIENCY : TB_PERFORMANCE;
}

static void add_cache(struct tb_topology *topology, unsigned level, double bytes,
		      unsigned instances)
{
	if (bytes > 0)
		tb_topology_add_cache(topology,
				      (struct tb_cache_facts){
					      .level = level,
					      .instances = instances,
					      .type = level == 1 ? TB_DATA_CACHE : TB_UNIFIED_CACHE,
					      .bytes = bytes });
}

static void add_level(const struct source *source, int level, struct tb_topology *topology)
{
	unsigned cores = count_of(source, level, "physicalcpu");
	unsigned cpus = count_of(source, level, "logicalcpu");
	if (cores == 0 || cpus < cores)
		return;
	/* An L2 cache serves at least one whole core, and at most the whole level. */
	unsigned per_l2 = count_of(source, level, "cpusperl2");
	per_l2 = TB_MAX(per_l2, cpus / cores);
	per_l2 = TB_MIN(per_l2, cpus);
	int first = (int)topology->cpus.count;
	double l3 = number_of(source, level, "l3cachesize");
	enum tb_core_kind kind = kind_of(source, level);
	for (unsigned i = 0; i < cpus; i++) {
		int first_of_l2 = first + (int)(i - i % per_l2);
		*TB_PUSH(&topology->cpus) =
			(struct tb_cpu){ .id = first + (int)i,
					 .core = (int)(topology->cores + i * cores / cpus),
					 .last_cache = l3 > 0 ? first : first_of_l2,
					 .kind = kind };
	}
	topology->cores += cores;
	add_cache(topology, 1, number_of(source, level, "l1dcachesize"), cores);
	add_cache(topology, 2, number_of(source, level, "l2cachesize"),
		  (cpus + per_l2 - 1) / per_l2);
	add_cache(topology, 3, l3, 1);
}

static void add_features(const struct source *source, struct tb_topology *topology)
{
	static const struct {
		const char *sysctl, *name;
	} features[] = {
		{ "optional.sse4_2", "sse4_2" },
		{ "optional.avx1_0", "avx" },
		{ "optional.avx2_0", "avx2" },
		{ "optional.fma", "fma" },
		{ "optional.avx512f", "avx512f" },
		{ "optional.neon", "asimd" },
		{ "optional.arm.FEAT_DotProd", "asimddp" },
		{ "optional.arm.FEAT_I8MM", "i8mm" },
		{ "optional.arm.FEAT_BF16", "bf16" },
		{ "optional.arm.FEAT_SME", "sme" },
	};
	for (size_t i = 0; i < TB_COUNT(features); i++)
		if (number_of(source, NO_LEVEL, features[i].sysctl) > 0)
			tb_strings_add(&topology->features, features[i].name);
}

bool tb_sysctl_topology(tb_sysctl_fn *get, const void *context, struct tb_topology *topology,
			struct tb_error *err)
{
	const struct source source = { get, context };
	int levels = (int)fmin(number_of(&source, NO_LEVEL, "nperflevels"), MAX_LEVELS);
	/* Before macOS 12 there are no levels. */
	if (levels == 0)
		add_level(&source, NO_LEVEL, topology);
	/* macOS gives the lowest CPU numbers to the slowest cores. */
	for (int level = levels - 1; level >= 0; level--)
		add_level(&source, level, topology);
	topology->is_macos = true;
	topology->packages = count_of(&source, NO_LEVEL, "packages");
	topology->nodes = 1;
	topology->memory_bytes = number_of(&source, NO_LEVEL, "memsize");
	topology->kind_signal = tb_strdup(levels ? "hw.perflevel" : "no hw.perflevel values");
	topology->model = get("machdep.cpu.brand_string", context);
	topology->architecture = get("hw.machine", context);
	topology->hostname = get("kern.hostname", context);
	topology->kernel = get("kern.osrelease", context);
	add_features(&source, topology);
	if (topology->cpus.count == 0)
		return tb_fail(err, "sysctl gives no count of CPUs");
	return true;
}
