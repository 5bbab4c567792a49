/* Parsers for the values of options. */
#include <math.h>
#include <unistd.h>

#include "backend/stream/cuda_search.h"
#include "cli/options.h"
#include "os/environment.h"
#include "os/os.h"
#include "probe/limits/launcher.h"
#include "util/list.h"
#include "util/number.h"

static void *field(const struct tb_option *option, struct tb_args *args)
{
	return (char *)args + option->offset;
}

bool tb_parse_flag(const struct tb_option *option, const char *value, struct tb_args *args,
		   struct tb_error *err)
{
	(void)value, (void)err;
	*(bool *)field(option, args) = true;
	return true;
}

static bool check_choice(const char *value, struct tb_strings *choices, struct tb_error *err)
{
	bool known = tb_strings_has(choices, value);
	if (!known) {
		tb_error_cause(err, "\"%.200s\" is not one of its choices", value);
		tb_error_suggest(err, value, (const char *const *)choices->items);
	}
	tb_strings_free(choices);
	return known;
}

bool tb_parse_text(const struct tb_option *option, const char *value, struct tb_args *args,
		   struct tb_error *err)
{
	struct tb_strings choices = { 0 };
	*(const char **)field(option, args) = value;
	/* An empty path, from an unset shell variable, must not come to mean this machine. */
	if (!*value && !tb_equal(option->metavar, "TEXT")) {
		tb_error_cause(err, "its value is empty");
		return tb_fail_fix(err, "write %s %s", option->name, option->metavar);
	}
	return !option->choices || (tb_list_split(option->choices, &choices, err) &&
				    check_choice(value, &choices, err));
}

static bool refuse_number(const struct tb_option *option, const char *value, const char *kind,
			  struct tb_error *err)
{
	tb_error_cause(err, "\"%.200s\" is not a %s in its range", value, kind);
	return tb_fail_fix(err, "give a %s from %.10g to %.10g", kind, option->min, option->max);
}

bool tb_parse_count(const struct tb_option *option, const char *value, struct tb_args *args,
		    struct tb_error *err)
{
	uint64_t *count = field(option, args);
	char *text = tb_trim(tb_strdup(value));
	bool valid = tb_parse_whole(text, count) && (double)*count >= option->min &&
		     (double)*count <= option->max;
	free(text);
	return valid || refuse_number(option, value, "whole number", err);
}

/* It may end in its own unit: "5%", "30s" or "100ms". */
bool tb_parse_number(const struct tb_option *option, const char *value, struct tb_args *args,
		     struct tb_error *err)
{
	const char *unit = tb_equal(option->metavar, "PERCENT") ? "%"
			   : tb_equal(option->metavar, "MS")	? "ms"
								: "s";
	double *number = field(option, args);
	char *text = tb_trim(tb_strdup(value));
	if (tb_ends_with(text, unit))
		text[strlen(text) - strlen(unit)] = '\0';
	bool valid = tb_parse_real(tb_trim(text), number) && *number >= option->min &&
		     *number <= option->max;
	free(text);
	*number /= tb_equal(unit, "%") ? 100 : 1;
	return valid || refuse_number(option, value, "number", err);
}

static bool find_format(const char *name, const struct tb_format **format, struct tb_error *err)
{
	struct tb_strings names = { 0 };
	tb_format_names(&names);
	*format = tb_format_named(name);
	return check_choice(name, &names, err);
}

bool tb_parse_format(const struct tb_option *option, const char *value, struct tb_args *args,
		     struct tb_error *err)
{
	return find_format(option->metavar ? value : "json", &args->format, err);
}

/* %h is the host, %r the launcher's rank or 0, and %% a percent sign. */
static char *expand_name(const char *pattern)
{
	struct tb_strings env = tb_env_of_this_process();
	struct tb_text name = { 0 };
	for (const char *at = pattern; *at; at++) {
		bool escape = *at == '%' && at[1] && strchr("hr%", at[1]);
		at += escape;
		if (escape && *at == 'h')
			tb_text_add(&name, "%s", tb_os_hostname());
		else if (escape && *at == 'r')
			tb_text_add(&name, "%.0f", fmax(tb_launcher_of(&env).rank, 0));
		else
			tb_text_bytes(&name, at, 1);
	}
	tb_strings_free(&env);
	return tb_text_take(&name);
}

bool tb_parse_output(const struct tb_option *option, const char *value, struct tb_args *args,
		     struct tb_error *err)
{
	(void)option;
	struct tb_output *output = TB_PUSH(&args->outputs);
	size_t length = strspn(value, "abcdefghijklmnopqrstuvwxyz-");
	bool prefixed = length > 0 && value[length] == ':';
	output->path = expand_name(prefixed ? value + length + 1 : value);
	output->format = tb_format_for_file(output->path);
	if (!*output->path) {
		tb_error_cause(err, "the file's name is empty");
		return tb_fail_fix(err, "write -o report.json");
	}
	char *prefix = tb_strndup(value, length);
	bool known =
		!prefixed || find_format(prefix, &output->format, err) ||
		tb_fail_in(err,
			   "the format before the colon (write ./ before a name that has one)");
	free(prefix);
	return known;
}

bool tb_parse_filter(const struct tb_option *option, const char *value, struct tb_args *args,
		     struct tb_error *err)
{
	return tb_filter_add(&args->filter, value, tb_equal(option->name, "--filter"), err);
}

bool tb_parse_sweep(const struct tb_option *option, const char *value, struct tb_args *args,
		    struct tb_error *err)
{
	enum { MOST_SWEEPS = 64 };
	struct tb_sweep sweep = { .list = value,
				  .option = option->name,
				  .is_variable = tb_equal(option->name, "--env") };
	if (tb_equal(option->metavar, "NAME=LIST")) {
		size_t length = strspn(
			value, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
		if (length == 0 || value[length] != '=') {
			tb_error_cause(err, "\"%.200s\" does not start with a name and =", value);
			return tb_fail_fix(err, "write it like %s",
					   sweep.is_variable
						   ? "--env OMP_WAIT_POLICY=active,passive"
						   : "--axis size=256,512");
		}
		sweep.name = tb_strndup(value, length);
		sweep.list = value + length + 1;
	} else {
		sweep.name = tb_strdup(option->name + strlen("--"));
	}
	bool repeated = tb_request_sweep(&args->plan, sweep.name) != NULL;
	*TB_PUSH(&args->plan.sweeps) = sweep;
	if (args->plan.sweeps.count > MOST_SWEEPS)
		return tb_fail(err, "a run takes at most %d axes", MOST_SWEEPS);
	if (!repeated)
		return true;
	tb_error_cause(err, "the axis %s is given twice", sweep.name);
	return tb_fail_fix(err, "put all its values in one list, with commas between them");
}

/* It travels in the environment, since the workers do the loading. */
bool tb_parse_cuda_path(const struct tb_option *option, const char *value, struct tb_args *args,
			struct tb_error *err)
{
	(void)option, (void)args;
	if (access(value, X_OK) != 0) {
		tb_error_cause(err, "%.300s is not a folder that can be read", value);
		return tb_fail_fix(
			err, "name the folder that holds libcublas.so.*, or the toolkit above it");
	}
	const char *known = getenv(TB_CUDA_PATH_VARIABLE);
	char *folders = tb_format("%s:%s", value, known ? known : "");
	setenv(TB_CUDA_PATH_VARIABLE, folders, 1);
	free(folders);
	return true;
}

bool tb_parse_metric(const struct tb_option *option, const char *value, struct tb_args *args,
		     struct tb_error *err)
{
	struct tb_strings choices = { 0 };
	if (!option->choices)
		return tb_metrics_add(&args->program.metrics, value, err);
	args->program.metrics.from_gbench = true;
	return tb_list_split(option->choices, &choices, err) && check_choice(value, &choices, err);
}

/* Each choice is a bit, in the order in which the option lists them. */
bool tb_parse_allow(const struct tb_option *option, const char *value, struct tb_args *args,
		    struct tb_error *err)
{
	struct tb_strings words = { 0 };
	bool valid = tb_list_split(value, &words, err);
	for (size_t i = 0; valid && i < words.count; i++) {
		struct tb_strings choices = { 0 };
		tb_list_split(option->choices, &choices, err);
		int bit = tb_index_of((const char *const *)choices.items, words.items[i]);
		args->rules.allow |= bit < 0 ? 0 : 1U << bit;
		valid = check_choice(words.items[i], &choices, err);
	}
	tb_strings_free(&words);
	return valid;
}

/* A LIST, or else one path, which may hold commas. */
bool tb_parse_words(const struct tb_option *option, const char *value, struct tb_args *args,
		    struct tb_error *err)
{
	if (tb_equal(option->metavar, "LIST"))
		return tb_list_split(value, field(option, args), err);
	tb_strings_add(field(option, args), value);
	return true;
}
