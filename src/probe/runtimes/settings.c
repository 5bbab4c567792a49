#include "probe/runtimes/settings.h"

#include <math.h>

#include "os/environment.h"
#include "probe/runtimes/runtimes.h"
#include "probe/runtimes/variables.h"
#include "util/number.h"
#include "util/shell.h"

void tb_set_count(struct tb_dict *settings, const struct tb_runtime *runtime, unsigned count)
{
	char *value = tb_with_count(tb_text_or(runtime->setting, "#"), count);
	tb_dict_set_text(settings, runtime->set_by, value);
	free(value);
}

/* The count that tbench gave that variable earlier, or NAN. */
static double own_count(const struct tb_strings *env, const char *variable)
{
	char *list = tb_format(",%s", tb_text_or(tb_env_get(env, TB_OWN_SETTINGS), ""));
	char *key = tb_format(",%s=", variable);
	double count = tb_leading_number(tb_after(strstr(list, key), key));
	free(key);
	free(list);
	return count >= 1 && count <= TB_MAX_CPUS ? count : NAN;
}

/* Whether it holds the count that tbench gave it, and the user has not changed that since. */
static bool is_own(const struct tb_strings *env, const struct tb_runtime *runtime)
{
	const char *value = tb_env_get(env, runtime->set_by);
	double count = runtime->setting && value ? runtime->variables[0].read(value)
						 : tb_read_num_threads(value);
	return count == own_count(env, runtime->set_by);
}

/* The settings so far, and the environment that they give. */
struct draft {
	const struct tb_machine *machine;
	struct tb_wanted wanted;
	struct tb_dict settings, own_counts;
	struct tb_strings env;
};

static void apply_again(struct draft *draft)
{
	tb_strings_free(&draft->env);
	draft->env = tb_strings_copy(&draft->machine->env);
	tb_apply_settings(&draft->env, &draft->settings);
}

static bool must_be_lowered(const struct draft *draft, const struct tb_runtime *runtime,
			    unsigned room)
{
	struct tb_prediction now = tb_predict(runtime, draft->machine, &draft->env);
	free(now.because);
	if (now.variable)
		return now.threads > room &&
		       !isnan(tb_dict_number(&draft->own_counts, now.variable));
	/* The user may have asked for the default in so many words, as with RAYON_NUM_THREADS=0. */
	return now.threads > room &&
	       (!runtime->set_by || runtime->setting || !tb_env_get(&draft->env, runtime->set_by));
}

/* A count of one cannot be divided, and raises none. */
static bool takes_variable(const struct draft *draft, const struct tb_runtime *runtime)
{
	if (!tb_is_passed_to_workers(runtime))
		return runtime->set_by;
	return draft->wanted.is_exact || draft->wanted.max_threads == 1 ||
	       tb_dict_find(&draft->own_counts, runtime->set_by);
}

static void lower(struct draft *draft, const struct tb_runtime *runtime)
{
	const struct tb_wanted *wanted = &draft->wanted;
	unsigned count = tb_count_for(runtime, wanted->threads, wanted->max_threads);
	bool raises = draft->machine->budget.is_overridden &&
		      tb_dict_number(&draft->own_counts, tb_text_or(runtime->set_by, "")) < count;
	/* A count that the program reads itself may decide what it does, and not only how fast. */
	if (runtime->only_counts ||
	    !(raises ||
	      must_be_lowered(draft, runtime, wanted->is_exact ? count : wanted->max_threads)))
		return;
	if (takes_variable(draft, runtime)) {
		tb_set_count(&draft->settings, runtime, count);
		tb_dict_set_number(&draft->own_counts, runtime->set_by, count);
	} else {
		tb_add_ceiling(&draft->settings, draft->machine, runtime->ceiling.way,
			       wanted->max_threads);
	}
	apply_again(draft);
}

static void note_own_counts(struct draft *draft)
{
	struct tb_text list = { 0 };
	TB_EACH(count, &draft->own_counts) {
		tb_text_separate(&list, ",");
		tb_text_add(&list, "%s=%g", count->name, count->number);
	}
	if (list.data && !tb_equal(list.data, tb_env_get(&draft->env, TB_OWN_SETTINGS)))
		tb_dict_set_text(&draft->settings, TB_OWN_SETTINGS, list.data);
	free(list.data);
}

struct tb_dict tb_settings(const struct tb_machine *machine, struct tb_wanted wanted)
{
	struct draft draft = { machine, wanted };
	const struct tb_strings *env = &machine->env;
	struct tb_strings bad = tb_bad_variables(env);
	TB_EACH(name, &bad)
		tb_dict_set_text(&draft.settings, *name, NULL);
	if (machine->budget.is_overridden)
		tb_lift_ceiling(&draft.settings, env);
	apply_again(&draft);
	TB_EACH_RUNTIME(runtime)
		if (runtime->set_by && is_own(env, runtime))
			tb_dict_set_number(&draft.own_counts, runtime->set_by,
					   own_count(env, runtime->set_by));
	TB_EACH_RUNTIME(runtime)
		lower(&draft, runtime);
	note_own_counts(&draft);
	tb_strings_free(&bad);
	tb_strings_free(&draft.env);
	tb_dict_free(&draft.own_counts);
	return draft.settings;
}

static bool reads_any(const struct tb_runtime *runtime, const struct tb_dict *variables)
{
	TB_EACH(variable, variables)
		if (tb_runtime_reads(runtime, variable->name))
			return true;
	return false;
}

struct tb_dict tb_forced_settings(unsigned threads, const struct tb_dict *spared)
{
	struct tb_dict settings = { 0 };
	TB_EACH_RUNTIME(runtime)
		if (runtime->set_by && !runtime->only_counts && !reads_any(runtime, spared))
			tb_set_count(&settings, runtime, tb_count_for(runtime, threads, threads));
	return settings;
}

/* What stands between the items of that variable; NULL unless it holds a list. */
static const char *separator_of(const char *name)
{
	TB_EACH_RUNTIME(runtime)
		TB_EACH_NAME(variable, runtime->options.variables)
			if (tb_equal(*variable, name))
				return runtime->options.separator;
	return tb_has_word("LD_PRELOAD GLIBC_TUNABLES", " ", name) ? ":" : NULL;
}

void tb_apply_settings(struct tb_strings *env, const struct tb_dict *settings)
{
	TB_EACH(setting, settings) {
		const char *separator = separator_of(setting->name);
		const char *earlier = separator ? tb_env_get(env, setting->name) : NULL;
		if (!setting->text) {
			tb_env_unset(env, setting->name);
		} else if (earlier && *earlier) {
			char *list = tb_format("%s%s%s", earlier, separator, setting->text);
			tb_env_set(env, setting->name, list);
			free(list);
		} else {
			tb_env_set(env, setting->name, setting->text);
		}
	}
}

char *tb_setting_for_shell(const char *name, const char *value)
{
	const char *separator = separator_of(name);
	char *word = tb_shell_quote(value);
	if (separator)
		tb_replace(&word, tb_format("\"${%s:+$%s%s}\"%s", name, name, separator, word));
	char *quoted_name = tb_shell_quote(name);
	tb_replace(&word, tb_format("%s=%s", quoted_name, word));
	free(quoted_name);
	return word;
}

char *tb_settings_script(const struct tb_dict *settings)
{
	struct tb_text script = { 0 };
	/* First and with semicolons, so that the lines also survive an unquoted eval $(...). */
	TB_EACH(setting, settings)
		if (!setting->text)
			tb_text_add(&script, "unset %s;\n", setting->name);
	TB_EACH(setting, settings) {
		if (!setting->text)
			continue;
		char *assignment = tb_setting_for_shell(setting->name, setting->text);
		tb_text_add(&script, "export %s\n", assignment);
		free(assignment);
	}
	return tb_text_take(&script);
}
