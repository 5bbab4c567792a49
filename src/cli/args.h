/* The command line, parsed. */
#pragma once

#include "probe/machine.h"
#include "report/formats.h"
#include "run/plan.h"

struct tb_output {
	const struct tb_format *format;
	char *path;
};

#define TB_NO_WORKER UINT64_MAX

struct tb_args {
	struct tb_strings typed;    /* every argument, for the report */
	struct tb_strings operands; /* those that are not options */
	struct tb_strings command;  /* the user's program and its arguments */
	bool help, version, quiet, strict, list, pin;
	const char *label, *print, *save;
	uint64_t workers, worker;
	const struct tb_format *format;
	TB_VECTOR(struct tb_output) outputs;
	struct tb_filter filter;
	struct tb_machine_source source;
	struct tb_plan_request plan;
	uint64_t rounds; /* 0 when not given, as is the timeout */
	double timeout;
};

void tb_args_free(struct tb_args *args);
