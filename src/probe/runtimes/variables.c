#include "probe/runtimes/variables.h"

#include <math.h>

#include "os/environment.h"
#include "probe/runtimes/runtimes.h"
#include "util/filter.h"
#include "util/number.h"

/* Besides those in the table of runtimes. */
static const char *const other_variables[] = { "TBENCH_NUM_THREADS",
					       "TBENCH_CPU_LIMIT",
					       TB_CEILING_CPUS,
					       TB_CEILING_THREADS,
					       "SLURM_CPUS_PER_TASK",
					       "CUDA_VISIBLE_DEVICES",
					       "CUDA_DEVICE_MAX_CONNECTIONS",
					       NULL };

static struct tb_strings count_variables(void)
{
	struct tb_strings names = { 0 };
	TB_EACH_RUNTIME(runtime)
		for (size_t i = 0; i < TB_COUNT(runtime->variables); i++)
			if (runtime->variables[i].name && !runtime->variables[i].is_text)
				tb_strings_add_once(&names, runtime->variables[i].name);
	return names;
}

static bool matches(const char *pattern, const char *value)
{
	regex_t *regex = tb_regex_compile(pattern, &(struct tb_error){ 0 });
	bool is_match = regexec(regex, value, 0, NULL, 0) == 0;
	tb_regex_free(regex);
	return is_match;
}

/* OpenMP's variable is bad if any OpenMP runtime refuses it, and another if no row allows it. */
static bool is_bad(const char *name, const char *value)
{
	if (!value || tb_reads_whole(value) > 0)
		return false;
	TB_EACH_RUNTIME(runtime) {
		if (!tb_runtime_reads(runtime, name))
			continue;
		if (runtime->is_openmp && runtime->variables[0].read(value) <= 0)
			return true;
		if (runtime->also_valid && matches(runtime->also_valid, value))
			return false;
	}
	return !tb_equal(name, TB_OPENMP_THREADS);
}

static char *effect_of(const char *name, const struct tb_machine *machine)
{
	enum { MOST_NAMED = 4 };
	struct tb_text effect = { 0 };
	size_t named = 0;
	TB_EACH_RUNTIME(runtime) {
		if (named == MOST_NAMED || !tb_runtime_reads(runtime, name))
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

static void add_if_set(struct tb_dict *set, const struct tb_strings *env, const char *const *names)
{
	TB_EACH_NAME(name, names)
		if (tb_env_get(env, *name))
			tb_dict_set_text(set, *name, tb_env_get(env, *name));
}

struct tb_dict tb_thread_variables(const struct tb_strings *env)
{
	struct tb_dict set = { 0 };
	struct tb_strings counts = count_variables();
	add_if_set(&set, env, (const char *const *)counts.items);
	add_if_set(&set, env, other_variables);
	TB_EACH_RUNTIME(runtime) {
		add_if_set(&set, env, runtime->capped_by);
		add_if_set(&set, env, runtime->related);
		add_if_set(&set, env, runtime->ignores);
	}
	tb_strings_free(&counts);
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
	TB_EACH_RUNTIME(runtime)
		*TB_PUSH(&facts->runtimes) = runtime_facts(runtime, machine);
	tb_strings_free(&names);
}
