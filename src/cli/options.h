/*
 * One table holds every option, with its default, its unit and its range. It feeds the parser,
 * --help, the manual and the shells' completion, so they cannot disagree.
 */
#pragma once

#include "cli/commands.h"

struct tb_option;
typedef bool tb_parse_fn(const struct tb_option *option, const char *value, struct tb_args *args,
			 struct tb_error *err);

struct tb_option {
	const char *name;    /* with its dashes */
	const char *metavar; /* NULL for a flag */
	unsigned commands;
	tb_parse_fn *parse;
	const char *help;
	size_t offset; /* of its field in struct tb_args, for the general parsers */

	const char *more; /* sentences that the manual adds to the help */
	/* The default, as a user would type it; and another for a run of the user's command. */
	const char *fallback, *command_fallback;
	double min, max;  /* of a number */
	const char *unit; /* that a number may end in */
	bool may_be_empty;
	const char *choices;			   /* with commas between */
	void (*list_choices)(struct tb_strings *); /* instead, for those that come from a table */
	const char *axis;			   /* that it is a shorthand for */
	const char *alias;
	bool repeats;
};

/* Ends in a row with no name. */
extern const struct tb_option tb_options[];
/* Its help, with its default. */
char *tb_option_help(const struct tb_option *option);

/* In option_values.c. */
tb_parse_fn tb_parse_flag, tb_parse_text, tb_parse_count, tb_parse_number, tb_parse_percent,
	tb_parse_list, tb_parse_path, tb_parse_format, tb_parse_json, tb_parse_output,
	tb_parse_filter, tb_parse_exclude, tb_parse_shorthand, tb_parse_axis, tb_parse_env,
	tb_parse_cuda_path, tb_parse_metric, tb_parse_limit, tb_parse_metric_source, tb_parse_keep,
	tb_parse_words, tb_parse_margin, tb_parse_accept, tb_parse_price;
/* Adds the values that the option takes, if they can be listed. */
void tb_option_choices(const struct tb_option *option, struct tb_strings *choices);

/* By its name or its alias; NULL if the command has no such option. */
const struct tb_option *tb_option_named(const struct tb_command *command, const char *name);

/* `argv` starts after the command's name and ends in NULL. Free `args` even after a failure. */
bool tb_parse_arguments(const struct tb_command *command, char **argv, struct tb_args *args,
			struct tb_error *err);
