#include "probe/cpu/sysctl.h"

#include <math.h>
#include <stdio.h>

#include "util/number.h"

struct source {
	tb_sysctl_fn *get;
	const void *context;
};

/* Of "hw.NAME", or of "hw.perflevelN.NAME" for a level that is not negative. */
static char *text_of(const struct source *source, int level, const char *name)
{
	char *full =
		level < 0 ? tb_format("hw.%s", name) : tb_format("hw.perflevel%d.%s", level, name);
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

/* Level 0 is the fastest, but a slower level need not be of efficiency cores: its name says. */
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
				      (struct tb_cache){ level, instances,
							 level == 1 ? "data" : "unified", bytes });
}

static void add_level(const struct source *source, int level, struct tb_topology *topology)
{
	unsigned cores = (unsigned)fmin(number_of(source, level, "physicalcpu"), TB_MAX_CPUS);
	unsigned cpus = (unsigned)fmin(number_of(source, level, "logicalcpu"), TB_MAX_CPUS);
	if (cores == 0 || cpus < cores)
		return;
	unsigned per_l2 = (unsigned)fmin(
		fmax(number_of(source, level, "cpusperl2"), floor((double)cpus / cores)), cpus);
	int first = (int)topology->cpus.count;
	double l3 = number_of(source, level, "l3cachesize");
	enum tb_core_kind kind = kind_of(source, level);
	for (unsigned i = 0; i < cpus; i++)
		*TB_PUSH(&topology->cpus) =
			(struct tb_cpu){ .id = first + (int)i,
					 .core = (int)(topology->cores + i * cores / cpus),
					 .last_cache = first + (l3 > 0 ? 0 : (int)(i - i % per_l2)),
					 .kind = kind };
	topology->cores += cores;
	add_cache(topology, 1, number_of(source, level, "l1dcachesize"), cores);
	add_cache(topology, 2, number_of(source, level, "l2cachesize"),
		  (cpus + per_l2 - 1) / per_l2);
	add_cache(topology, 3, l3, 1);
}

static void add_features(const struct source *source, struct tb_topology *topology)
{
	static const char *const features[][2] = {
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
		if (number_of(source, -1, features[i][0]) > 0)
			tb_strings_add(&topology->features, features[i][1]);
}

bool tb_sysctl_topology(tb_sysctl_fn *get, const void *context, struct tb_topology *topology,
			struct tb_error *err)
{
	const struct source source = { get, context };
	int levels = (int)fmin(number_of(&source, -1, "nperflevels"), 16);
	/* macOS numbers the slowest cores first. Before macOS 12 there are no levels. */
	for (int level = levels - 1; level >= (levels ? 0 : -1); level--)
		add_level(&source, level, topology);
	topology->is_macos = true;
	topology->packages = (unsigned)fmin(number_of(&source, -1, "packages"), TB_MAX_CPUS);
	topology->nodes = 1;
	topology->memory_bytes = number_of(&source, -1, "memsize");
	topology->kind_signal = tb_strdup(levels ? "hw.perflevel" : "no hw.perflevel values");
	topology->model = get("machdep.cpu.brand_string", context);
	topology->architecture = get("hw.machine", context);
	topology->hostname = get("kern.hostname", context);
	topology->kernel = get("kern.osrelease", context);
	add_features(&source, topology);
	return topology->cpus.count > 0 || tb_fail(err, "sysctl gives no count of CPUs");
}
