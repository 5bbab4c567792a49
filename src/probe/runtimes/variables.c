#include "probe/runtimes/variables.h"

#include <math.h>

#include "os/environment.h"
#include "probe/runtimes/runtimes.h"
#include "util/number.h"

/* Besides those in the table of runtimes. */
static const char *const other_variables[] = { "TBENCH_NUM_THREADS",
					       "TBENCH_CPU_LIMIT",
					       "SLURM_CPUS_PER_TASK",
					       "OMP_THREAD_LIMIT",
					       "OMP_PROC_BIND",
					       "OMP_PLACES",
					       "GOMP_CPU_AFFINITY",
					       "KMP_AFFINITY",
					       "OMP_WAIT_POLICY",
					       "GOMP_SPINCOUNT",
					       "KMP_BLOCKTIME",
					       "OMP_DYNAMIC",
					       "MKL_DYNAMIC",
					       "MKL_THREADING_LAYER",
					       "OPENBLAS_CORETYPE",
					       "OPENBLAS_THREAD_TIMEOUT",
					       "TBB_NUM_THREADS",
					       "CUDA_VISIBLE_DEVICES",
					       "CUDA_DEVICE_MAX_CONNECTIONS" };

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

static bool is_bad(const char *name, const char *value)
{
	if (!value)
		return false;
	if (tb_equal(name, "OMP_NUM_THREADS"))
		return tb_reads_like_gomp(value) <= 0;
	/* These document 0 as "choose for me". */
	bool zero_is_valid =
		tb_after(name, "RAYON_") || tb_after(name, "TF_") || tb_after(name, "ORT_");
	return tb_reads_whole(value) <= 0 && !(zero_is_valid && tb_equal(value, "0"));
}

static bool reads(const struct tb_runtime *runtime, const char *name)
{
	for (size_t i = 0; i < TB_COUNT(runtime->variables); i++)
		if (tb_equal(runtime->variables[i].name, name))
			return true;
	return false;
}

static char *effect_of(const char *name, const struct tb_machine *machine)
{
	enum { MOST_NAMED = 4 };
	struct tb_text effect = { 0 };
	size_t named = 0;
	for (const struct tb_runtime *runtime = tb_runtimes; runtime->name && named < MOST_NAMED;
	     runtime++) {
		if (!reads(runtime, name))
			continue;
		struct tb_prediction prediction = tb_predict(runtime, machine, &machine->env);
		tb_text_separate(&effect, ", ");
		tb_text_add(&effect, "%s %s%s", runtime->name,
			    isnan(prediction.threads) ? "can fail" : "uses ",
			    isnan(prediction.threads) ? ""
						      : tb_show_exact(prediction.threads).text);
		free(prediction.because);
		named++;
	}
	return tb_text_take(&effect);
}

static void add_bad(cJSON *list, const struct tb_machine *machine, const char *name, char *effect)
{
	cJSON *problem = tb_json_push_object(list);
	tb_json_set_text(problem, "name", name);
	tb_json_set_text(problem, "value", tb_env_get(&machine->env, name));
	tb_json_take_text(problem, "effect", effect);
}

static void add_bad_budget_variables(cJSON *list, const struct tb_machine *machine)
{
	static const char *const names[] = { "TBENCH_NUM_THREADS", "TBENCH_CPU_LIMIT",
					     "SLURM_CPUS_PER_TASK" };
	for (size_t i = 0; i < TB_COUNT(names); i++) {
		const char *value = tb_env_get(&machine->env, names[i]);
		bool is_limit = tb_equal(names[i], "TBENCH_CPU_LIMIT");
		if (value &&
		    isnan(is_limit ? tb_read_cpu_limit(value) : tb_read_num_threads(value)))
			add_bad(list, machine, names[i],
				tb_format("tbench ignores it, and wants %s",
					  is_limit ? "CPUs like 2.5 or 2500m" : "a whole number"));
	}
}

static unsigned count_for(const struct tb_runtime *runtime, unsigned threads, unsigned max_threads)
{
	unsigned count = runtime->for_tasks ? max_threads : threads;
	/* numexpr complains of a count above its ceiling; OpenBLAS builds differ in theirs. */
	return runtime->most ? TB_MIN(count, runtime->ceiling) : count;
}

static char *advice_for(const struct tb_runtime *runtime, unsigned count)
{
	char *value = tb_with_count(runtime->setting ? runtime->setting : "#", count);
	char *call = runtime->call ? tb_with_count(runtime->call, count) : NULL;
	char *advice = !runtime->set_by ? tb_strdup(call)
					: tb_format("%s%s%s=%s", call ? call : "",
						    call ? " or " : "", runtime->set_by, value);
	free(call);
	free(value);
	return advice;
}

static void add_runtime(cJSON *list, const struct tb_runtime *runtime,
			const struct tb_machine *machine)
{
	struct tb_prediction prediction = tb_predict(runtime, machine, &machine->env);
	cJSON *json = tb_json_push_object(list);
	tb_json_set_text(json, "name", runtime->name);
	tb_json_set_number(json, "threads", prediction.threads);
	tb_json_take_text(json, "because", prediction.because);
	tb_json_set_bool(json, "confirmed", !runtime->unconfirmed);
	tb_json_set_text(json, "variable", prediction.variable);
	tb_json_set_text(json, "overridden", prediction.overridden);
	tb_json_set_text(json, "set_by", runtime->set_by);
	tb_json_take_text(json, "advice",
			  advice_for(runtime, count_for(runtime, machine->budget.threads,
							machine->budget.max_threads)));
	tb_json_set_bool(json, "starts_threads", !runtime->only_counts);
	tb_json_set_text(json, "note", runtime->note);
}

cJSON *tb_thread_variables(const struct tb_strings *env)
{
	cJSON *set = cJSON_CreateObject();
	struct tb_strings names = count_variables();
	for (size_t i = 0; i < TB_COUNT(other_variables); i++)
		tb_strings_add(&names, other_variables[i]);
	TB_EACH(name, &names)
		if (tb_env_get(env, *name))
			tb_json_set_text(set, *name, tb_env_get(env, *name));
	tb_strings_free(&names);
	return set;
}

void tb_describe_variables(cJSON *json, const struct tb_machine *machine)
{
	tb_json_set(json, "variables", tb_thread_variables(&machine->env));
	cJSON *bad = tb_json_set(json, "bad_variables", cJSON_CreateArray());
	cJSON *runtimes = tb_json_set(json, "runtimes", cJSON_CreateArray());
	struct tb_strings names = count_variables();
	TB_EACH(name, &names)
		if (is_bad(*name, tb_env_get(&machine->env, *name)))
			add_bad(bad, machine, *name, effect_of(*name, machine));
	add_bad_budget_variables(bad, machine);
	for (const struct tb_runtime *runtime = tb_runtimes; runtime->name; runtime++)
		add_runtime(runtimes, runtime, machine);
	tb_strings_free(&names);
}

static void set_count(cJSON *settings, const struct tb_runtime *runtime,
		      const struct tb_strings *env, unsigned count)
{
	const char *earlier = runtime->setting ? tb_env_get(env, runtime->set_by) : NULL;
	char *value = tb_with_count(runtime->setting ? runtime->setting : "#", count);
	tb_json_take_text(settings, runtime->set_by,
			  tb_format("%s%s%s", earlier ? earlier : "", earlier ? " " : "", value));
	free(value);
}

cJSON *tb_settings(const struct tb_machine *machine, unsigned threads, unsigned max_threads)
{
	cJSON *settings = cJSON_CreateObject();
	struct tb_strings names = count_variables(), valid = tb_strings_copy(&machine->env);
	TB_EACH(name, &names)
		if (is_bad(*name, tb_env_get(&valid, *name)))
			tb_json_set_text(settings, *name, NULL);
	tb_apply_settings(&valid, settings);
	for (const struct tb_runtime *runtime = tb_runtimes; runtime->name; runtime++) {
		struct tb_prediction now = tb_predict(runtime, machine, &valid);
		unsigned count = count_for(runtime, threads, max_threads);
		bool decided = now.variable && !isnan(now.threads);
		/* The JVM announces its variable on stderr, and Python's changes what programs see.
		 */
		bool needless = (runtime->setting || runtime->only_counts) && now.threads <= count;
		if (runtime->set_by && !decided && !needless &&
		    (runtime->setting || !tb_env_get(&valid, runtime->set_by)))
			set_count(settings, runtime, &valid, count);
		free(now.because);
	}
	tb_strings_free(&valid);
	tb_strings_free(&names);
	return settings;
}

void tb_force_threads(struct tb_strings *env, unsigned threads, const cJSON *spared)
{
	cJSON *settings = cJSON_CreateObject();
	for (const struct tb_runtime *runtime = tb_runtimes; runtime->name; runtime++) {
		bool is_spared = false;
		TB_EACH_JSON(variable, spared)
			is_spared |= reads(runtime, variable->string);
		if (runtime->set_by && !runtime->only_counts && !is_spared)
			set_count(settings, runtime, env, count_for(runtime, threads, threads));
	}
	tb_apply_settings(env, settings);
	cJSON_Delete(settings);
}

void tb_apply_settings(struct tb_strings *env, const cJSON *settings)
{
	TB_EACH_JSON(setting, settings) {
		if (cJSON_IsString(setting))
			tb_env_set(env, setting->string, setting->valuestring);
		else
			tb_env_unset(env, setting->string);
	}
}

char *tb_settings_script(const cJSON *settings)
{
	struct tb_text script = { 0 };
	/* First and with semicolons, so that the lines also survive an unquoted eval $(...). */
	TB_EACH_JSON(setting, settings)
		if (!cJSON_IsString(setting))
			tb_text_add(&script, "unset %s;\n", setting->string);
	TB_EACH_JSON(setting, settings) {
		char *value = cJSON_IsString(setting) ? tb_shell_quote(setting->valuestring) : NULL;
		if (value)
			tb_text_add(&script, "export %s=%s\n", setting->string, value);
		free(value);
	}
	return tb_text_take(&script);
}
