/* A plan is the list of cases that a run measures: each chosen benchmark, over all of its axes. */
#pragma once

#include "run/axis.h"
#include "run/case.h"
#include "util/filter.h"

enum { TB_MAX_CASES = 20000 };

struct tb_plan_request {
	const struct tb_program *program; /* if set, it is the only benchmark */
	struct tb_strings benchmarks;	  /* none means all */
	TB_VECTOR(struct tb_sweep) sweeps;
	bool quick;
	bool is_search; /* of tune, in which each axis starts with today's value */
};

struct tb_plan {
	struct tb_case *items;
	size_t count;
};

/* Free the plan even after a failure. */
bool tb_plan_make(const struct tb_plan_request *request, const struct tb_filter *filter,
		  const struct tb_machine *machine, struct tb_plan *plan, struct tb_error *err);
/* Appends the workloads that track the machine's drift. */
void tb_plan_add_references(struct tb_plan *plan, const struct tb_machine *machine);
/* Whether its cases have two or more values of that axis. */
bool tb_plan_varies(const struct tb_plan *plan, const char *axis);
void tb_plan_free(struct tb_plan *plan);
/* Whether tbench itself acts on that axis, whatever the benchmark or the program. */
bool tb_is_common_axis(const char *name);
/* The sweep of that axis, or NULL. A variable of the same name is another thing. */
const struct tb_sweep *tb_request_sweep(const struct tb_plan_request *request, const char *axis);
