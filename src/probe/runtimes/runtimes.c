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

/*
 * On an Intel hybrid, llama.cpp binds itself to each CPU in turn, and counts every other CPU of the
 * performance cores. If a cpuset keeps it off some CPU, it counts all the cores instead.
 */
static struct count llama_cores(const struct tb_machine *machine)
{
	const struct tb_topology *topology = &machine->topology;
	hwloc_bitmap_t fast = tb_topology_cpus_of_kind(topology, TB_PERFORMANCE);
	unsigned fast_cpus = tb_cpuset_count(fast);
	hwloc_bitmap_free(fast);
	if (topology->is_macos)
		return (struct count){ TB_MIN(fast_cpus, topology->cores),
				       "the performance cores" };
	bool intel = is_x86(topology) && !tb_equal(topology->vendor, "AuthenticAMD");
	bool hybrid = fast_cpus < topology->cpus.count;
	unsigned cpuset = tb_cpuset_count(machine->limits.cpuset.cpus);
	bool confined = cpuset > 0 && cpuset < topology->cpus.count;
	if (intel && hybrid && !confined)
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
		if (is_x86(topology) || topology->is_macos)
			return host_cores(topology);
		return lower_of(mask, ceil(machine->limits.leaf_quota), "the quota");
	case TB_ONE:
		return (struct count){ 1, "its default" };
	case TB_FOUR:
		return (struct count){ 4, "its default" };
	default:
		return mask;
	}
}

static double quota_seen(enum tb_quota_view view, const struct tb_limits *limits)
{
	switch (view) {
	case TB_ANY_LEVEL:
		return limits->quota.value;
	case TB_ANY_V2_LEVEL:
		return limits->quota_is_v2 ? limits->quota.value : NAN;
	case TB_LEAF:
		return limits->leaf_quota;
	case TB_LEAF_OR_ANY_V2:
		return limits->quota_is_v2 ? limits->quota.value : limits->leaf_quota;
	case TB_LEAF_OR_TOP:
		return limits->leaf_has_quota_file ? limits->leaf_quota : limits->top_quota;
	case TB_TOP:
		return limits->top_quota;
	default:
		return NAN;
	}
}

/* It then starts as many threads as it is asked for, or as OpenMP would. */
static bool is_fixed(const struct tb_runtime *runtime, const struct tb_strings *env)
{
	const char *dynamic = runtime->dynamic ? tb_env_get(env, runtime->dynamic) : NULL;
	return dynamic && (strcasecmp(dynamic, "false") == 0 || tb_equal(dynamic, "0"));
}

static bool ignores_quota(const struct tb_runtime *runtime, const struct tb_strings *env)
{
	const char *option = runtime->options.no_quota;
	TB_EACH_NAME(name, runtime->options.variables)
		if (option &&
		    tb_has_word(tb_env_get(env, *name), runtime->options.separator, option))
			return true;
	return false;
}

static struct count default_count(const struct tb_runtime *runtime,
				  const struct tb_machine *machine, const struct tb_strings *env)
{
	bool adapts = !is_fixed(runtime, env);
	struct count count = starting_count(
		runtime->one_under_mpi && !adapts ? TB_MASK : runtime->count, machine);
	double quota = quota_seen(runtime->quota, &machine->limits);
	if (!isnan(quota) && !ignores_quota(runtime, env)) {
		double threads = fmax(runtime->round_quota(quota), TB_MAX(runtime->least, 1));
		count = lower_of(count, threads, "the quota");
	}
	count = lower_of(count, tb_ceiling_in(env, runtime->ceiling.way), "tbench's ceiling");
	if (runtime->least == 1)
		count.value = fmax(count.value, 1);
	if (runtime->most)
		count = lower_of(count, runtime->most, "its default limit");
	if (runtime->one_under_mpi && adapts &&
	    (tb_env_get(env, "OMPI_COMM_WORLD_LOCAL_SIZE") || tb_env_get(env, "MPI_LOCALNRANKS")))
		count = (struct count){ 1, "an MPI launcher's variables" };
	return count;
}

/* The most threads that a variable can ask of the runtime, or NAN for any number. */
static double clamp_of(const struct tb_runtime *runtime, const struct tb_machine *machine,
		       const struct tb_strings *env)
{
	switch (runtime->clamp) {
	case TB_TO_MASK:
		return machine->budget.allowed_cpus;
	case TB_TO_DEFAULT:
		return default_count(runtime, machine, env).value;
	case TB_TO_HOST_CORES:
		return is_fixed(runtime, env) ? NAN : (double)machine->topology.cores;
	case TB_TO_MASK_AND_LEAF:
		return fmin(machine->budget.allowed_cpus, ceil(machine->limits.leaf_quota));
	default:
		return NAN;
	}
}

/*
 * Returns the reading of the first variable that the runtime heeds, or TB_TRY_NEXT for none.
 * Notes that variable in the prediction, and the first weaker one that asks for another count.
 */
static double read_variables(const struct tb_runtime *runtime, const struct tb_strings *env,
			     struct tb_prediction *prediction)
{
	double decided = TB_TRY_NEXT;
	for (size_t i = 0; i < TB_COUNT(runtime->variables) && runtime->variables[i].name; i++) {
		const char *name = runtime->variables[i].name;
		const char *value = tb_env_get(env, name);
		if (!value)
			continue;
		double reading = runtime->variables[i].read(value);
		if (decided == TB_TRY_NEXT && reading != TB_TRY_NEXT) {
			decided = reading;
			if (reading != TB_USE_DEFAULT)
				prediction->variable = name;
		} else if (decided > 0 && reading > 0 && reading != decided &&
			   !prediction->overridden) {
			prediction->overridden = name;
		}
	}
	return decided;
}

/* The product of the variables in `names`, or 0 if none of them is set. */
static double product_of(const char *names, const struct tb_strings *env)
{
	char *copy = tb_strdup(names);
	double product = 0;
	for (char *rest = copy; rest;) {
		const char *name = strsep(&rest, " ");
		double factor = tb_reads_whole(tb_env_get(env, name));
		if (factor > 0)
			product = fmax(product, 1) * factor;
	}
	free(copy);
	return product;
}

static void cap(struct tb_prediction *prediction, double bound, const char *by)
{
	bool binds = bound > 0 && bound < prediction->threads; /* false if either is NAN */
	if (!binds)
		return;
	prediction->threads = bound;
	tb_replace(&prediction->because, tb_format("%s, capped by %s", prediction->because, by));
}

static const struct tb_runtime *row_for(const struct tb_runtime *runtime,
					const struct tb_topology *topology)
{
	const struct tb_runtime *off_x86 = tb_runtime_named(runtime->off_x86);
	return off_x86 && !is_x86(topology) ? off_x86 : runtime;
}

/* Its `because` is the variable that chooses the mode, or NULL for its usual one. */
static struct count count_of_mode(const struct tb_runtime *runtime,
				  const struct tb_machine *machine, const struct tb_strings *env)
{
	for (size_t i = 0; i < TB_COUNT(runtime->modes) && runtime->modes[i].variable; i++) {
		const char *variable = runtime->modes[i].variable;
		if (strcasecmp(tb_text_or(tb_env_get(env, variable), ""),
			       runtime->modes[i].value) == 0)
			return (struct count){
				starting_count(runtime->modes[i].count, machine).value, variable
			};
	}
	return (struct count){ 0 };
}

struct tb_prediction tb_predict(const struct tb_runtime *runtime, const struct tb_machine *machine,
				const struct tb_strings *env)
{
	struct tb_prediction prediction = { 0 };
	runtime = row_for(runtime, &machine->topology);
	struct count mode = count_of_mode(runtime, machine, env);
	if (mode.because)
		return (struct tb_prediction){ mode.value, tb_strdup(mode.because) };
	struct count usual = default_count(runtime, machine, env);
	double asked = read_variables(runtime, env, &prediction);
	double product = product_of(runtime->factors, env);
	if (product > 0) {
		prediction.threads = product;
		prediction.because = tb_strdup("its per-loop variables, multiplied");
		prediction.variable = runtime->factors;
		prediction.overridden = NULL;
	} else if (asked == TB_BREAKS) {
		prediction.threads = NAN;
		prediction.because = tb_format("it can fail on this %s", prediction.variable);
	} else if (asked > 0) {
		prediction.threads = asked;
		prediction.because = tb_strdup(prediction.variable);
		cap(&prediction, clamp_of(runtime, machine, env), "the CPUs that it sees");
	} else if (usual.value > 0) {
		prediction.threads = usual.value;
		prediction.because = tb_strdup(usual.because);
	} else {
		prediction.threads = NAN;
		prediction.because = tb_format("it fails: %s is 0", usual.because);
	}
	TB_EACH_NAME(name, runtime->capped_by)
		cap(&prediction, tb_reads_whole(tb_env_get(env, *name)), *name);
	cap(&prediction, runtime->build_limit, "its build");
	return prediction;
}

char *tb_with_count(const char *pattern, unsigned count)
{
	size_t before = strcspn(pattern, "#");
	const char *after = pattern + before;
	if (*after == '#')
		after++;
	return tb_format("%.*s%u%s", (int)before, pattern, count, after);
}

bool tb_runtime_reads(const struct tb_runtime *runtime, const char *name)
{
	for (size_t i = 0; i < TB_COUNT(runtime->variables); i++)
		if (tb_equal(runtime->variables[i].name, name))
			return true;
	return false;
}

bool tb_is_passed_to_workers(const struct tb_runtime *runtime)
{
	return runtime->reaches_workers || tb_equal(runtime->set_by, TB_OPENMP_THREADS);
}

unsigned tb_count_for(const struct tb_runtime *runtime, unsigned threads, unsigned max_threads)
{
	unsigned count = runtime->for_tasks ? max_threads : threads;
	/* numexpr complains of a count above its limit; OpenBLAS builds differ in theirs. */
	return runtime->most ? TB_MIN(count, runtime->build_limit) : count;
}
