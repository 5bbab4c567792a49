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

enum { MOST_SWEEPS = 64 };

static void *field(const struct tb_option *option, struct tb_args *args)
{
	return (char *)args + option->offset;
}

void tb_option_choices(const struct tb_option *option, struct tb_strings *choices)
{
	if (option->choices)
		tb_list_split(option->choices, choices, &(struct tb_error){ 0 });
	if (option->list_choices)
		option->list_choices(choices);
}

/* The position of `value` among the option's choices, or -1. */
static int find_choice(const struct tb_option *option, const char *value, struct tb_error *err)
{
	struct tb_strings choices = { 0 };
	tb_option_choices(option, &choices);
	int position = tb_index_of((const char *const *)choices.items, value);
	if (position < 0) {
		tb_error_cause(err, "\"%.200s\" is not one of its choices", value);
		tb_error_suggest(err, value, (const char *const *)choices.items);
	}
	tb_strings_free(&choices);
	return position;
}

bool tb_parse_flag(const struct tb_option *option, const char *value, struct tb_args *args,
		   struct tb_error *err)
{
	(void)value, (void)err;
	*(bool *)field(option, args) = true;
	return true;
}

bool tb_parse_text(const struct tb_option *option, const char *value, struct tb_args *args,
		   struct tb_error *err)
{
	*(const char **)field(option, args) = value;
	/* An empty path, from an unset shell variable, must not come to mean this machine. */
	if (!*value && !option->may_be_empty) {
		tb_error_cause(err, "its value is empty");
		return tb_fail_fix(err, "write %s %s", option->name, option->metavar);
	}
	return !option->choices || find_choice(option, value, err) >= 0;
}

static bool is_in_range(const struct tb_option *option, double number)
{
	return number >= option->min && number <= option->max;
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
	bool valid = tb_parse_whole(text, count) && is_in_range(option, (double)*count);
	free(text);
	return valid || refuse_number(option, value, "whole number", err);
}

bool tb_parse_number(const struct tb_option *option, const char *value, struct tb_args *args,
		     struct tb_error *err)
{
	double *number = field(option, args);
	char *text = tb_trim(tb_strdup(value));
	if (option->unit && tb_ends_with(text, option->unit))
		text[strlen(text) - strlen(option->unit)] = '\0';
	bool valid = tb_parse_real(tb_trim(text), number) && is_in_range(option, *number);
	free(text);
	return valid || refuse_number(option, value, "number", err);
}

/* Its field holds a fraction. */
bool tb_parse_percent(const struct tb_option *option, const char *value, struct tb_args *args,
		      struct tb_error *err)
{
	if (!tb_parse_number(option, value, args, err))
		return false;
	*(double *)field(option, args) /= 100;
	return true;
}

bool tb_parse_list(const struct tb_option *option, const char *value, struct tb_args *args,
		   struct tb_error *err)
{
	return tb_list_split(value, field(option, args), err);
}

/* Adds one path to a list. It is not split, since it may hold commas. */
bool tb_parse_path(const struct tb_option *option, const char *value, struct tb_args *args,
		   struct tb_error *err)
{
	(void)err;
	tb_strings_add(field(option, args), value);
	return true;
}

static bool find_format(const char *name, const struct tb_format **format, struct tb_error *err)
{
	*format = tb_format_named(name);
	return find_choice(&(struct tb_option){ .list_choices = tb_format_names }, name, err) >= 0;
}

bool tb_parse_format(const struct tb_option *option, const char *value, struct tb_args *args,
		     struct tb_error *err)
{
	return find_format(value, field(option, args), err);
}

bool tb_parse_json(const struct tb_option *option, const char *value, struct tb_args *args,
		   struct tb_error *err)
{
	(void)value;
	return tb_parse_format(option, "json", args, err);
}

/* A new string. %h is the host, %r the launcher's rank or 0, and %% a percent sign. */
static char *expand_name(const char *pattern)
{
	struct tb_strings env = tb_env_of_this_process();
	struct tb_text name = { 0 };
	for (const char *at = pattern; *at; at++) {
		if (*at != '%' || !at[1] || !strchr("hr%", at[1])) {
			tb_text_bytes(&name, at, 1);
			continue;
		}
		at++;
		if (*at == 'h')
			tb_text_add(&name, "%s", tb_os_hostname());
		else if (*at == 'r')
			tb_text_add(&name, "%.0f", fmax(tb_launcher_of(&env).rank, 0));
		else
			tb_text_add(&name, "%%");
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
	if (!prefixed)
		return true;
	char *prefix = tb_strndup(value, length);
	bool known = find_format(prefix, &output->format, err);
	free(prefix);
	if (!known)
		tb_error_context(err, "the format before the colon (if the colon is part of the "
				      "file's name, write ./ before that)");
	return known;
}

bool tb_parse_filter(const struct tb_option *option, const char *value, struct tb_args *args,
		     struct tb_error *err)
{
	(void)option;
	return tb_filter_add(&args->filter, value, true, err);
}

bool tb_parse_exclude(const struct tb_option *option, const char *value, struct tb_args *args,
		      struct tb_error *err)
{
	(void)option;
	return tb_filter_add(&args->filter, value, false, err);
}

/* The arguments keep the sweep's name, which is a new string. */
static bool add_sweep(struct tb_args *args, struct tb_sweep sweep, struct tb_error *err)
{
	*TB_PUSH(&args->plan.sweeps) = sweep;
	if (args->plan.sweeps.count > MOST_SWEEPS)
		return tb_fail(err, "a run takes at most %d axes", MOST_SWEEPS);
	for (size_t i = 0; i + 1 < args->plan.sweeps.count; i++) {
		const struct tb_sweep *earlier = &args->plan.sweeps.items[i];
		if (tb_equal(earlier->name, sweep.name) &&
		    earlier->is_variable == sweep.is_variable) {
			tb_error_cause(err, "the axis %s is given twice", sweep.name);
			return tb_fail_fix(
				err, "put all its values in one list, with commas between them");
		}
	}
	return true;
}

bool tb_parse_shorthand(const struct tb_option *option, const char *value, struct tb_args *args,
			struct tb_error *err)
{
	return add_sweep(args, (struct tb_sweep){ tb_strdup(option->axis), value, option->name },
			 err);
}

/* Splits NAME=LIST, and gives the sweep a new string for its name. */
static bool split_sweep(const char *value, const char *example, struct tb_sweep *sweep,
			struct tb_error *err)
{
	size_t length =
		strspn(value, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
	if (length == 0 || value[length] != '=') {
		tb_error_cause(err, "\"%.200s\" does not start with a name and =", value);
		return tb_fail_fix(err, "write it like %s %s", sweep->option, example);
	}
	sweep->name = tb_strndup(value, length);
	sweep->list = value + length + 1;
	return true;
}

bool tb_parse_axis(const struct tb_option *option, const char *value, struct tb_args *args,
		   struct tb_error *err)
{
	struct tb_sweep sweep = { .option = option->name };
	return split_sweep(value, "size=256,512", &sweep, err) && add_sweep(args, sweep, err);
}

bool tb_parse_env(const struct tb_option *option, const char *value, struct tb_args *args,
		  struct tb_error *err)
{
	struct tb_sweep sweep = { .option = option->name, .is_variable = true };
	return split_sweep(value, "OMP_WAIT_POLICY=active,passive", &sweep, err) &&
	       add_sweep(args, sweep, err);
}

/* It travels in the environment, since the child processes do the loading. */
bool tb_parse_cuda_path(const struct tb_option *option, const char *value, struct tb_args *args,
			struct tb_error *err)
{
	(void)option, (void)args;
	if (access(value, X_OK) != 0) {
		tb_error_cause(err, "%.300s is not a folder that can be read", value);
		return tb_fail_fix(
			err, "name the folder that holds libcublas.so.*, or the toolkit above it");
	}
	char *folders = tb_format("%s:%s", value, tb_text_or(getenv(TB_CUDA_PATH_VARIABLE), ""));
	setenv(TB_CUDA_PATH_VARIABLE, folders, 1);
	free(folders);
	return true;
}

bool tb_parse_metric(const struct tb_option *option, const char *value, struct tb_args *args,
		     struct tb_error *err)
{
	(void)option;
	return tb_metrics_add(&args->program.metrics, value, err);
}

bool tb_parse_limit(const struct tb_option *option, const char *value, struct tb_args *args,
		    struct tb_error *err)
{
	(void)option;
	return tb_bounds_add(&args->program.bounds, value, err);
}

bool tb_parse_metric_source(const struct tb_option *option, const char *value, struct tb_args *args,
			    struct tb_error *err)
{
	args->program.metrics.from_gbench = true;
	return find_choice(option, value, err) >= 0;
}

bool tb_parse_keep(const struct tb_option *option, const char *value, struct tb_args *args,
		   struct tb_error *err)
{
	/* A history has to start somewhere. */
	args->rules.allow |= TB_ALLOW_NO_BASELINE;
	return tb_parse_flag(option, value, args, err);
}

bool tb_parse_margin(const struct tb_option *option, const char *value, struct tb_args *args,
		     struct tb_error *err)
{
	/* An id has equals signs of its own. */
	const char *sign = strrchr(value, '=');
	if (!sign)
		return tb_parse_percent(option, value, args, err);
	struct tb_args scratch = { 0 };
	struct tb_own_margin *own = TB_PUSH(&args->rules.own_margins);
	char *pattern = tb_strndup(value, (size_t)(sign - value));
	bool is_valid = tb_parse_percent(option, sign + 1, &scratch, err) &&
			tb_filter_add(&own->rows, pattern, true, err);
	own->margin = scratch.rules.margin;
	free(pattern);
	return is_valid;
}

bool tb_parse_price(const struct tb_option *option, const char *value, struct tb_args *args,
		    struct tb_error *err)
{
	(void)option;
	const char *sign = strrchr(value, '=');
	double price;
	if (!sign || sign == value || !tb_parse_real(sign + 1, &price) || !(price > 0)) {
		tb_error_cause(err, "\"%.100s\" is not a name and a price above zero", value);
		return tb_fail_fix(err, "write it as c7i=0.36, with a point and no currency");
	}
	char *name = tb_strndup(value, (size_t)(sign - value));
	bool is_new = !tb_dict_find(&args->rules.prices, name);
	tb_dict_set_number(&args->rules.prices, name, price);
	if (!is_new) {
		tb_error_cause(err, "%.100s has two prices", name);
		tb_error_fix(err, "give each machine one");
	}
	free(name);
	return is_new;
}

bool tb_parse_accept(const struct tb_option *option, const char *value, struct tb_args *args,
		     struct tb_error *err)
{
	(void)option;
	if (*value)
		return tb_filter_add(&args->rules.accepted, value, true, err);
	/* As from an unset shell variable. */
	tb_error_cause(err, "an empty pattern would accept every row");
	return tb_fail_fix(err, "give a row's id, or . for all");
}

/* Each choice is a bit, in the order in which the option lists them. */
bool tb_parse_words(const struct tb_option *option, const char *value, struct tb_args *args,
		    struct tb_error *err)
{
	struct tb_strings words = { 0 };
	bool valid = tb_list_split(value, &words, err);
	for (size_t i = 0; valid && i < words.count; i++) {
		int bit = find_choice(option, words.items[i], err);
		valid = bit >= 0;
		if (valid)
			*(unsigned *)field(option, args) |= 1U << bit;
	}
	tb_strings_free(&words);
	return valid;
}
