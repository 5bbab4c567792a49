#include "probe/runtimes/variables.h"

#include <math.h>

#include "os/environment.h"
#include "probe/runtimes/modules/ceiling.h"
#include "probe/runtimes/runtimes.h"
#include "util/filter.h"
#include "util/number.h"

/* Besides those in the table of runtimes. */
static const char *const other_variables[] = {
	"TBENCH_NUM_THREADS",  "TBENCH_CPU_LIMIT",     TB_CEILING_CPUS,
	TB_CEILING_THREADS,    "SLURM_CPUS_PER_TASK",  "OMP_THREAD_LIMIT",
	"OMP_PROC_BIND",       "OMP_PLACES",	       "GOMP_CPU_AFFINITY",
	"KMP_AFFINITY",	       "OMP_WAIT_POLICY",      "GOMP_SPINCOUNT",
	"KMP_BLOCKTIME",       "OMP_DYNAMIC",	       "MKL_DYNAMIC",
	"MKL_THREADING_LAYER", "OPENBLAS_CORETYPE",    "OPENBLAS_THREAD_TIMEOUT",
	"TBB_NUM_THREADS",     "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_MAX_CONNECTIONS"
};

/* These hold more than a count. The JVM's may hold secrets, so no report copies it. */
static bool is_free_text(const char *name)
{
	return tb_has_word("JAVA_TOOL_OPTIONS MKL_DOMAIN_NUM_THREADS", " ", name);
}

static struct tb_strings count_variables(void)
{
	struct tb_strings names = { 0 };
	for (const struct tb_runtime *runtime = tb_runtimes; runtime->name; runtime++)
		for (size_t i = 0; i < TB_COUNT(runtime->variables) && runtime->variables[i].name;
		     i++)
			if (!is_free_text(runtime->variables[i].name))
				tb_strings_add_once(&names, runtime->variables[i].name);
	return names;
}

static bool is_also_valid(const char *name, const char *value)
{
	bool is_valid = false;
	for (const struct tb_runtime *runtime = tb_runtimes; runtime->name && !is_valid;
	     runtime++) {
		if (!runtime->also_valid || !tb_runtime_reads(runtime, name))
			continue;
		regex_t *pattern = tb_regex_compile(runtime->also_valid, &(struct tb_error){ 0 });
		is_valid = regexec(pattern, value, 0, NULL, 0) == 0;
		tb_regex_free(pattern);
	}
	return is_valid;
}

static bool is_bad(const char *name, const char *value)
{
	if (!value)
		return false;
	if (tb_equal(name, "OMP_NUM_THREADS"))
		return tb_reads_like_gomp(value) <= 0 || tb_reads_like_libomp(value) <= 0;
	return tb_reads_whole(value) <= 0 && !is_also_valid(name, value);
}

static char *effect_of(const char *name, const struct tb_machine *machine)
{
	enum { MOST_NAMED = 4 };
	struct tb_text effect = { 0 };
	size_t named = 0;
	for (const struct tb_runtime *runtime = tb_runtimes; runtime->name && named < MOST_NAMED;
	     runtime++) {
		if (!tb_runtime_reads(runtime, name))
			continue;
		struct tb_prediction prediction = tb_predict(runtime, machine, &machine->env);
		tb_text_separate(&effect, ", ");
		if (isnan(prediction.threads))
			tb_text_add(&effect, "%s can fail", runtime->name);
		else
			tb_text_add(&effect, "%s uses %s", runtime->name,
				    tb_show_exact(prediction.threads).text);
		free(prediction.because);
		named++;
	}
	return tb_text_take(&effect);
}

/* The facts keep `effect`, which is a new string. */
static void add_bad(struct tb_machine_facts *facts, const struct tb_machine *machine,
		    const char *name, char *effect)
{
	*TB_PUSH(&facts->bad_variables) =
		(struct tb_bad_variable){ .name = tb_strdup(name),
					  .value = tb_strdup(tb_env_get(&machine->env, name)),
					  .effect = effect };
}

static void add_bad_budget_variables(struct tb_machine_facts *facts,
				     const struct tb_machine *machine)
{
	static const struct {
		const char *name;
		double (*read)(const char *value);
		const char *wanted;
	} variables[] = {
		{ "TBENCH_NUM_THREADS", tb_read_num_threads, "a whole number" },
		{ "TBENCH_CPU_LIMIT", tb_read_cpu_limit, "CPUs like 2.5 or 2500m" },
		{ "SLURM_CPUS_PER_TASK", tb_read_num_threads, "a whole number" },
	};
	for (size_t i = 0; i < TB_COUNT(variables); i++) {
		const char *value = tb_env_get(&machine->env, variables[i].name);
		if (value && isnan(variables[i].read(value)))
			add_bad(facts, machine, variables[i].name,
				tb_format("tbench ignores it, and wants %s", variables[i].wanted));
	}
}

/* A new string with what to call, or what to export. */
static char *advice_for(const struct tb_runtime *runtime, unsigned count)
{
	struct tb_text advice = { 0 };
	if (runtime->call) {
		char *call = tb_with_count(runtime->call, count);
		tb_text_add(&advice, "%s", call);
		free(call);
	}
	if (runtime->set_by) {
		char *value = tb_with_count(tb_text_or(runtime->setting, "#"), count);
		tb_text_separate(&advice, " or ");
		tb_text_add(&advice, "%s=%s", runtime->set_by, value);
		free(value);
	}
	return tb_text_take(&advice);
}

static struct tb_runtime_facts runtime_facts(const struct tb_runtime *runtime,
					     const struct tb_machine *machine)
{
	struct tb_prediction prediction = tb_predict(runtime, machine, &machine->env);
	unsigned count =
		tb_count_for(runtime, machine->budget.threads, machine->budget.max_threads);
	return (struct tb_runtime_facts){
		.name = tb_strdup(runtime->name),
		.threads = prediction.threads,
		.because = prediction.because,
		.confirmed = !runtime->unconfirmed,
		.variable = tb_strdup(prediction.variable),
		.overridden = tb_strdup(prediction.overridden),
		.set_by = tb_strdup(runtime->set_by),
		.advice = advice_for(runtime, count),
		.starts_threads = !runtime->only_counts,
		.note = tb_strdup(runtime->note),
	};
}

struct tb_dict tb_thread_variables(const struct tb_strings *env)
{
	struct tb_dict set = { 0 };
	struct tb_strings names = count_variables();
	for (size_t i = 0; i < TB_COUNT(other_variables); i++)
		tb_strings_add(&names, other_variables[i]);
	TB_EACH(name, &names)
		if (tb_env_get(env, *name))
			tb_dict_set_text(&set, *name, tb_env_get(env, *name));
	tb_strings_free(&names);
	return set;
}

struct tb_strings tb_bad_variables(const struct tb_strings *env)
{
	struct tb_strings names = count_variables();
	struct tb_strings bad = { 0 };
	TB_EACH(name, &names)
		if (is_bad(*name, tb_env_get(env, *name)))
			tb_strings_add(&bad, *name);
	tb_strings_free(&names);
	return bad;
}

void tb_describe_variables(struct tb_machine_facts *facts, const struct tb_machine *machine)
{
	struct tb_strings names = tb_bad_variables(&machine->env);
	facts->variables = tb_thread_variables(&machine->env);
	TB_EACH(name, &names)
		add_bad(facts, machine, *name, effect_of(*name, machine));
	add_bad_budget_variables(facts, machine);
	for (const struct tb_runtime *runtime = tb_runtimes; runtime->name; runtime++)
		*TB_PUSH(&facts->runtimes) = runtime_facts(runtime, machine);
	tb_strings_free(&names);
}
