/* One table feeds the parser and --help, so they cannot disagree. */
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
	size_t offset;	     /* of its field in struct tb_args, for the general parsers */
	double min, max;     /* of a number */
	const char *choices; /* with commas between */
	const char *alias;
	bool repeats;
};

/* Ends in a row with no name. */
extern const struct tb_option tb_options[];

/* In option_values.c. */
tb_parse_fn tb_parse_flag, tb_parse_text, tb_parse_count, tb_parse_number, tb_parse_format,
	tb_parse_output, tb_parse_filter, tb_parse_sweep, tb_parse_cuda_path, tb_parse_metric,
	tb_parse_allow, tb_parse_words;

/* By its name or its alias; NULL if the command has no such option. */
const struct tb_option *tb_option_named(const struct tb_command *command, const char *name);
/* `argv` starts after the command's name and ends in NULL. */
bool tb_parse_arguments(const struct tb_command *command, char **argv, struct tb_args *args,
			struct tb_error *err);
