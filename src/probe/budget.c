#include "probe/budget.h"

#include <math.h>

#include "os/environment.h"
#include "util/number.h"

double tb_read_num_threads(const char *value)
{
	if (!value)
		return NAN;
	char *text = tb_trim(tb_strdup(value));
	const char *digits = *text == '-' || *text == '+' ? text + 1 : text;
	bool whole = *digits && digits[strspn(digits, "0123456789")] == '\0';
	double count = whole ? strtod(text, NULL) : NAN;
	free(text);
	return count;
}

double tb_read_cpu_limit(const char *value)
{
	if (!value)
		return NAN;
	char *text = tb_trim(tb_strdup(value));
	bool thousandths = tb_ends_with(text, "m");
	double cpus;
	if (thousandths)
		text[strlen(text) - 1] = '\0';
	bool valid = tb_parse_real(text, &cpus) && cpus > 0;
	free(text);
	if (!valid)
		return NAN;
	return thousandths ? cpus / 1000 : cpus;
}

/* The budget keeps `text`, which is a new string. */
static void note(struct tb_budget *budget, enum tb_limited_by limit, const char *source,
		 double value, char *text)
{
	*TB_PUSH(&budget->evidence) = (struct tb_evidence){
		.limit = limit, .source = tb_strdup(source), .value = value, .text = text
	};
}

static void narrow(struct tb_budget *budget, hwloc_const_bitmap_t online,
		   const struct tb_cpu_limit *limit, enum tb_limited_by kind)
{
	/* A process runs somewhere, so a set that would leave it no CPU is a stale one. */
	if (!limit->cpus || !hwloc_bitmap_intersects(budget->allowed, limit->cpus))
		return;
	hwloc_bitmap_and(budget->allowed, budget->allowed, limit->cpus);
	hwloc_bitmap_t cpus = tb_cpuset_new();
	hwloc_bitmap_and(cpus, online, limit->cpus);
	char *list = tb_cpuset_text(cpus);
	if (kind == TB_BY_AFFINITY || !hwloc_bitmap_isequal(cpus, online))
		note(budget, kind, limit->source, tb_cpuset_count(cpus),
		     tb_format("the %s allows %u of %u CPUs: %s",
			       kind == TB_BY_AFFINITY ? "affinity mask" : "cpuset",
			       tb_cpuset_count(cpus), tb_cpuset_count(online), list));
	free(list);
	hwloc_bitmap_free(cpus);
}

static void choose_cores(struct tb_budget *budget, const struct tb_topology *topology)
{
	budget->preferred = tb_topology_cpus_of_kind(topology, TB_PERFORMANCE);
	hwloc_bitmap_and(budget->preferred, budget->preferred, budget->allowed);
	const char *kind = tb_topology_cores_of_kind(topology, TB_PERFORMANCE) == topology->cores
				   ? "physical"
				   : "performance";
	if (hwloc_bitmap_iszero(budget->preferred)) {
		hwloc_bitmap_copy(budget->preferred, budget->allowed);
		kind = "efficiency";
	}
	budget->allowed_cpus = tb_cpuset_count(budget->allowed);
	budget->allowed_cores = tb_topology_cores_in(topology, budget->allowed);
	budget->preferred_cores = tb_topology_cores_in(topology, budget->preferred);
	unsigned cores = budget->preferred_cores;
	note(budget, TB_BY_CORES, "topology", cores,
	     tb_format("the allowed CPUs include %u %s core%s", cores, kind, tb_plural(cores)));
}

static void cap(struct tb_budget *budget, enum tb_limited_by limit, const char *source, double cpus,
		const char *wording)
{
	if (!(cpus > 0))
		return;
	budget->cap = fmin(budget->cap, cpus);
	note(budget, limit, source, cpus, tb_format("%s %g CPU%s", wording, cpus, tb_plural(cpus)));
}

static unsigned clamp(double count, unsigned most)
{
	return (unsigned)fmax(1, fmin(count, most));
}

struct tb_budget tb_budget_of(const struct tb_topology *topology, const struct tb_limits *limits,
			      const struct tb_strings *env)
{
	hwloc_bitmap_t online = tb_topology_online(topology);
	struct tb_budget budget = { .allowed = hwloc_bitmap_dup(online), .cap = NAN };
	narrow(&budget, online, &limits->mask, TB_BY_AFFINITY);
	narrow(&budget, online, &limits->cpuset, TB_BY_CPUSET);
	hwloc_bitmap_free(online);
	choose_cores(&budget, topology);
	cap(&budget, TB_BY_QUOTA, limits->quota.source, limits->quota.value, "the cgroup quota is");
	cap(&budget, TB_BY_SLURM, "SLURM_CPUS_PER_TASK",
	    tb_read_num_threads(tb_env_get(env, "SLURM_CPUS_PER_TASK")), "Slurm granted");
	cap(&budget, TB_BY_CPU_LIMIT, "TBENCH_CPU_LIMIT",
	    tb_read_cpu_limit(tb_env_get(env, "TBENCH_CPU_LIMIT")), "the declared limit is");
	/* fmin() passes over a NAN, so no cap leaves the counts as they are. */
	budget.threads = clamp(floor(budget.cap), budget.preferred_cores);
	budget.max_threads = clamp(ceil(budget.cap), budget.allowed_cpus);
	double asked = tb_read_num_threads(tb_env_get(env, "TBENCH_NUM_THREADS"));
	if (!isnan(asked)) {
		budget.threads = clamp(asked, budget.allowed_cpus);
		note(&budget, TB_BY_OVERRIDE, "TBENCH_NUM_THREADS", budget.threads,
		     asked == budget.threads ? tb_format("threads is set to %g", asked)
					     : tb_format("threads is set to %g, and clamped to %u",
							 asked, budget.threads));
	}
	return budget;
}

void tb_budget_free(struct tb_budget *budget)
{
	hwloc_bitmap_free(budget->allowed);
	hwloc_bitmap_free(budget->preferred);
	TB_EACH(evidence, &budget->evidence)
		tb_record_free(&tb_evidence_type, evidence);
	free(budget->evidence.items);
}
