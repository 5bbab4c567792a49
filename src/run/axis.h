/* The values that one axis takes in a run. */
#pragma once

#include "bench/support/bench.h"
#include "probe/machine.h"

/* --axis NAME=LIST, --env NAME=LIST, or a shorthand such as --threads LIST. */
struct tb_sweep {
	char *name;
	const char *list;
	const char *option; /* as the user typed it, for messages */
	bool is_variable;
};

struct tb_value {
	char *text;  /* what the worker gets */
	char *label; /* what the id shows */
};

struct tb_values {
	struct tb_value *items;
	size_t count;
};

/* Every benchmark has these. */
extern const struct tb_axis tb_threads_axis, tb_placement_axis;

extern const struct tb_axis tb_workers_axis;
/* A program may also inherit its count, unless it takes it as an argument. */
struct tb_axis tb_program_threads_axis(bool as_argument, bool with_workers);

/* Reads `list`, or the axis' defaults if it is NULL. Drops repeats. */
bool tb_axis_values(const struct tb_axis *axis, const char *list, const struct tb_machine *machine,
		    struct tb_values *values, struct tb_error *err);
void tb_values_free(struct tb_values *values);
/* A number if the text is one in its plain form, and else a string. */
cJSON *tb_value_json(const char *text);
