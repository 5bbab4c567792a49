/* From benchmarks and axes to the list of cases. */
#pragma once

#include "run/axis.h"
#include "run/metrics.h"

enum { TB_MAX_CASES = 20000 };

/* The user's program, and how to measure it. */
struct tb_program {
	struct tb_strings argv; /* empty when there is none */
	const char *name, *prepare;
	struct tb_metrics metrics;
	uint64_t warmup;
	bool show_output;
};

struct tb_plan_request {
	const struct tb_program *program; /* if set, it is the only benchmark */
	struct tb_strings benchmarks;	  /* none means all */
	TB_VECTOR(struct tb_sweep) sweeps;
};

struct tb_case {
	const struct tb_bench *bench;
	const struct tb_program *program; /* of the command benchmark */
	char *id;
	cJSON *values;			/* of every axis, for the worker */
	cJSON *labels;			/* of the axes that the report shows */
	cJSON *variables;		/* from --env */
	struct tb_strings neutral_axes; /* which its id leaves out */
};

struct tb_plan {
	struct tb_case *items;
	size_t count;
};

bool tb_plan_make(const struct tb_plan_request *request, const struct tb_filter *filter,
		  const struct tb_machine *machine, struct tb_plan *plan, struct tb_error *err);
/* Appends the workloads that track the machine's drift. */
void tb_plan_add_references(struct tb_plan *plan, const struct tb_machine *machine);
void tb_plan_free(struct tb_plan *plan);
/* The id of one of its figures, or its own for NULL. */
char *tb_case_id(const struct tb_case *of, const char *figure);
bool tb_program_mentions(const struct tb_program *program, const char *placeholder);
/* The sweep of that name, or NULL. */
const struct tb_sweep *tb_request_sweep(const struct tb_plan_request *request, const char *name);
