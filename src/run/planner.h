/* Turns one benchmark and the lists of its axes into cases, one for each combination. */
#pragma once

#include "run/plan.h"
#include "util/index.h"

/* Set the first three members, and leave the others zero. */
struct tb_planner {
	const struct tb_filter *filter;
	struct tb_axis_context context;
	struct tb_plan *plan;

	size_t visited;		      /* cases, with those that were left out */
	const struct tb_bench *unmet; /* one that had cases which did not meet its `only_when` */
	struct tb_index ids;
	struct tb_strings known_axes, used_axes;
};

/* Adds the cases that pass the filter and are not in the plan yet. */
bool tb_planner_add(struct tb_planner *planner, const struct tb_bench *bench,
		    const struct tb_plan_request *request, struct tb_error *err);
void tb_planner_free(struct tb_planner *planner);
/* The ids of a program's figures are known only once it has run; they are filtered then. */
bool tb_is_filtered_later(const struct tb_plan_request *request);

/* One axis of one benchmark. */
struct tb_dimension {
	struct tb_axis axis;
	const struct tb_sweep *sweep; /* NULL when it takes its defaults */
	struct tb_values values;
	const struct tb_value *chosen; /* NULL where it does not apply */
};

/* All axes of a benchmark. A plan walks it, and a search picks from it. Set the first three. */
struct tb_grid {
	struct tb_planner *planner;
	const struct tb_plan_request *request;
	const struct tb_bench *bench;
	TB_VECTOR(struct tb_dimension) dimensions;
	struct tb_strings borrowed; /* holds the strings that dimensions borrow */
};

/* What a search gives a case besides the values of its axes. All of it shows in the id. */
struct tb_additions {
	struct tb_dict variables;
	const char *cpus, *stage; /* or NULL */
};

/* Free the grid even after a failure. */
bool tb_grid_add_axes(struct tb_grid *grid, struct tb_error *err);
/* The case of the chosen values, which the caller frees. */
struct tb_case tb_grid_case(const struct tb_grid *grid, const struct tb_additions *additions);
void tb_grid_free(struct tb_grid *grid);
