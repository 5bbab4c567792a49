#include "probe/runtimes/runtimes.h"

#include <math.h>
#include <strings.h>

#include "os/environment.h"

struct count {
	double value;
	const char *because;
};

static bool is_x86(const struct tb_topology *topology)
{
	const char *architecture = topology->architecture;
	return !architecture || strstr(architecture, "86");
}

/* On an Intel hybrid it probes each CPU in turn and skips every other P-core thread. */
static struct count llama_cores(const struct tb_machine *machine)
{
	const struct tb_topology *topology = &machine->topology;
	hwloc_bitmap_t fast = tb_topology_cpus_of_kind(topology, TB_PERFORMANCE);
	unsigned fast_cpus = tb_cpuset_count(fast),
		 cpuset = tb_cpuset_count(machine->limits.cpuset.cpus);
	hwloc_bitmap_free(fast);
	bool intel = is_x86(topology) && !tb_equal(topology->vendor, "AuthenticAMD");
	if (topology->is_macos)
		return (struct count){ fast_cpus > topology->cores ? topology->cores : fast_cpus,
				       "the performance cores" };
	if (intel && fast_cpus < topology->cpus.count &&
	    (cpuset == 0 || cpuset >= topology->cpus.count))
		return (struct count){ ceil(fast_cpus / 2.0), "half the performance cores' CPUs" };
	return (struct count){ topology->cores, "all the machine's cores" };
}

static struct count host_cores(const struct tb_topology *topology)
{
	if (topology->is_macos)
		return (struct count){ tb_topology_cores_of_kind(topology, TB_PERFORMANCE),
				       "the performance cores" };
	return (struct count){ topology->cores, "all the machine's cores" };
}

static struct count lower_of(struct count count, double bound, const char *because)
{
	return bound < count.value ? (struct count){ bound, because } : count;
}

static struct count starting_count(enum tb_default_count rule, const struct tb_machine *machine)
{
	const struct tb_topology *topology = &machine->topology;
	struct count mask = { machine->budget.allowed_cpus, "the CPUs in the mask" };
	switch (rule) {
	case TB_HALF_MASK:
		return (struct count){ floor(mask.value / 2), "half the mask" };
	case TB_MASK_CORES:
		return (struct count){ machine->budget.allowed_cores, "the cores in the mask" };
	case TB_ONLINE:
		return (struct count){ (double)topology->cpus.count, "all the machine's CPUs" };
	case TB_HOST_CORES:
		return (struct count){ topology->cores, "all the machine's cores" };
	case TB_HOST_CORES_IN_MASK:
		return lower_of(host_cores(topology), mask.value, mask.because);
	case TB_LLAMA_CORES:
		return llama_cores(machine);
	case TB_RTEN_CORES:
		return is_x86(topology) || topology->is_macos
			       ? host_cores(topology)
			       : lower_of(mask, ceil(machine->limits.leaf_quota), "the quota");
	case TB_ONE:
		return (struct count){ 1, "its default" };
	default:
		return mask;
	}
}

static double quota_seen(enum tb_quota_view view, const struct tb_limits *limits)
{
	const double seen[] = {
		[TB_NO_QUOTA] = NAN,
		[TB_ANY_LEVEL] = limits->quota.value,
		[TB_ANY_V2_LEVEL] = limits->quota_is_v2 ? limits->quota.value : NAN,
		[TB_LEAF] = limits->leaf_quota,
		[TB_LEAF_OR_TOP] =
			limits->leaf_has_quota_file ? limits->leaf_quota : limits->top_quota,
		[TB_TOP] = limits->top_quota,
	};
	return seen[view];
}

static struct count default_count(const struct tb_runtime *runtime,
				  const struct tb_machine *machine, const struct tb_strings *env)
{
	struct count count = starting_count(runtime->count, machine);
	double quota = quota_seen(runtime->quota, &machine->limits);
	bool blinded = tb_equal(runtime->name, "go") &&
		       tb_has_word(tb_env_get(env, "GODEBUG"), ",", "containermaxprocs=0");
	if (!isnan(quota) && !blinded)
		count = lower_of(count,
				 fmax(runtime->round_quota(quota), TB_MAX(runtime->least, 1)),
				 "the quota");
	if (runtime->most)
		count = lower_of(count, runtime->most, "its default limit");
	if (runtime->one_under_mpi &&
	    (tb_env_get(env, "OMPI_COMM_WORLD_LOCAL_SIZE") || tb_env_get(env, "MPI_LOCALNRANKS")))
		count = (struct count){ 1, "an MPI launcher's variables" };
	return count;
}

static double clamp_of(const struct tb_runtime *runtime, const struct tb_machine *machine,
		       const struct tb_strings *env)
{
	const char *dynamic = tb_env_get(env, "MKL_DYNAMIC");
	bool mkl_is_fixed =
		dynamic && (strcasecmp(dynamic, "false") == 0 || tb_equal(dynamic, "0"));
	const double bounds[] = {
		[TB_UNCLAMPED] = NAN,
		[TB_TO_MASK] = machine->budget.allowed_cpus,
		[TB_TO_DEFAULT] = default_count(runtime, machine, env).value,
		[TB_TO_MASK_CORES] = mkl_is_fixed ? NAN : (double)machine->budget.allowed_cores,
		[TB_TO_MASK_AND_LEAF] =
			fmin(machine->budget.allowed_cpus, ceil(machine->limits.leaf_quota)),
	};
	return bounds[runtime->clamp];
}

/* The first variable that it heeds. Returns what its reader made of it, or TB_TRY_NEXT for none. */
static double read_variables(const struct tb_runtime *runtime, const struct tb_strings *env,
			     struct tb_prediction *prediction)
{
	double decided = TB_TRY_NEXT;
	for (size_t i = 0; i < TB_COUNT(runtime->variables) && runtime->variables[i].name; i++) {
		const char *name = runtime->variables[i].name, *value = tb_env_get(env, name);
		double reading = value ? runtime->variables[i].read(value) : TB_TRY_NEXT;
		if (decided == TB_TRY_NEXT && reading != TB_TRY_NEXT) {
			decided = reading;
			prediction->variable = reading == TB_USE_DEFAULT ? NULL : name;
		} else if (decided > 0 && reading > 0 && reading != decided &&
			   !prediction->overridden) {
			prediction->overridden = name;
		}
	}
	return decided;
}

/* 0 if none of them is set. */
static double product_of(const char *names, const struct tb_strings *env)
{
	char *copy = tb_strdup(names), *rest = copy;
	double product = 0;
	for (const char *name; (name = strsep(&rest, " "));) {
		double factor = tb_reads_whole(tb_env_get(env, name));
		product = factor > 0 ? fmax(product, 1) * factor : product;
	}
	free(copy);
	return product;
}

static void cap(struct tb_prediction *prediction, double bound, const char *by)
{
	if (!(bound > 0 && bound < prediction->threads))
		return;
	prediction->threads = bound;
	tb_replace(&prediction->because, tb_format("%s, capped by %s", prediction->because, by));
}

static const struct tb_runtime *row_for(const struct tb_runtime *runtime,
					const struct tb_topology *topology)
{
	for (const struct tb_runtime *other = tb_runtimes; other->name && !is_x86(topology);
	     other++)
		if (tb_equal(other->name, runtime->off_x86))
			return other;
	return runtime;
}

struct tb_prediction tb_predict(const struct tb_runtime *runtime, const struct tb_machine *machine,
				const struct tb_strings *env)
{
	struct tb_prediction prediction = { 0 };
	runtime = row_for(runtime, &machine->topology);
	struct count usual = default_count(runtime, machine, env);
	double asked = read_variables(runtime, env, &prediction),
	       product = product_of(runtime->factors, env);
	if (product > 0) {
		prediction =
			(struct tb_prediction){ product,
						tb_strdup("its per-loop variables, multiplied"),
						runtime->factors, NULL };
	} else if (asked == TB_BREAKS) {
		prediction.threads = NAN;
		prediction.because = tb_format("it can fail on this %s", prediction.variable);
	} else if (asked > 0) {
		prediction.threads = asked;
		prediction.because = tb_strdup(prediction.variable);
		cap(&prediction, clamp_of(runtime, machine, env), "the CPUs that it sees");
	} else {
		prediction.threads = usual.value > 0 ? usual.value : NAN;
		prediction.because = usual.value > 0
					     ? tb_strdup(usual.because)
					     : tb_format("it fails: %s is 0", usual.because);
	}
	if (runtime->limit_variable)
		cap(&prediction, tb_reads_whole(tb_env_get(env, runtime->limit_variable)),
		    runtime->limit_variable);
	cap(&prediction, runtime->ceiling, "its build");
	return prediction;
}

char *tb_with_count(const char *pattern, unsigned count)
{
	size_t before = strcspn(pattern, "#");
	return tb_format("%.*s%u%s", (int)before, pattern, count,
			 pattern + before + (pattern[before] != '\0'));
}
