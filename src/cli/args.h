/* The command line, parsed. An option that was not given has the default of its row, or zero. */
#pragma once

#include "judge/rules.h"
#include "probe/machine.h"
#include "render/formats.h"
#include "run/plan.h"

struct tb_output {
	const struct tb_format *format;
	char *path;
};

struct tb_args {
	struct tb_strings typed;    /* every argument, for the report */
	struct tb_strings operands; /* those that are not options */
	TB_VECTOR(size_t) given;    /* the offsets of the fields that options have set */
	struct tb_program program;
	bool help, version, quiet, strict, list, pin, details, deep, no_diagnosis;
	const char *label, *print, *save;
	const char *trace, *tuned;
	uint64_t workers, worker, pid;
	double duration, interval, time;
	const struct tb_format *format;
	TB_VECTOR(struct tb_output) outputs;
	bool github_summary, fleet, keep;
	struct tb_filter filter;
	struct tb_rules rules;
	struct tb_strings baselines, best_over;
	const char *hosts;
	struct tb_machine_source source;
	struct tb_plan_request plan;
	uint64_t rounds, max_rounds;
	double timeout, driver_timeout;
};

/* Whether the user set that field of `args`, even if to its default. */
bool tb_was_given(const struct tb_args *args, const void *field);
void tb_args_free(struct tb_args *args);
