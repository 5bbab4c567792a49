#include "run/planner.h"

#include <math.h>

#include "bench/support/common_axes.h"
#include "run/ladder.h"

/* Goes before the name of a variable from --env where an axis has that name too. */
#define VARIABLE_PREFIX "env."

const struct tb_sweep *tb_request_sweep(const struct tb_plan_request *request, const char *axis)
{
	TB_EACH(sweep, &request->sweeps)
		if (!sweep->is_variable && tb_equal(sweep->name, axis))
			return sweep;
	return NULL;
}

static bool applies(const struct tb_grid *grid, size_t index)
{
	const struct tb_axis *axis = &grid->dimensions.items[index].axis;
	struct tb_dict chosen = { 0 };
	for (size_t i = 0; i < index; i++) {
		const struct tb_dimension *earlier = &grid->dimensions.items[i];
		if (earlier->chosen)
			tb_dict_set_text(&chosen, earlier->axis.name, earlier->chosen->text);
	}
	bool met = !tb_dict_find(&chosen, axis->name) && tb_axes_meet(&chosen, axis->only_when);
	tb_dict_free(&chosen);
	return met;
}

static void set_axis(struct tb_case *item, const struct tb_dimension *dimension)
{
	const char *name = dimension->axis.name;
	const struct tb_value *value = dimension->chosen;
	bool neutral = tb_equal(value->label, dimension->axis.neutral);
	tb_dict_set_parsed(&item->values, name, value->text);
	if (!neutral || dimension->values.count > 1)
		tb_dict_set_parsed(&item->labels, name, value->label);
	if (neutral)
		tb_strings_add(&item->neutral_axes, name);
	if (dimension->sweep && dimension->sweep->is_variable)
		tb_dict_set_text(&item->variables, dimension->sweep->name, value->text);
}

/* With several workers, a word for the budget means each worker's share of it. */
static void resolve_share(struct tb_case *item, const struct tb_budget *budget)
{
	const char *word = tb_dict_text(&item->values, TB_THREADS);
	if (!word || tb_equal(word, TB_INHERITED_THREADS))
		return;
	unsigned whole = tb_equal(word, TB_AUTO_THREADS) ? budget->threads : budget->max_threads;
	double threads = fmax(1, floor(whole / tb_dict_number(&item->values, TB_WORKERS)));
	tb_dict_set_number(&item->values, TB_THREADS, threads);
	tb_dict_set_number(&item->labels, TB_THREADS, threads);
}

bool tb_is_filtered_later(const struct tb_plan_request *request)
{
	return request->program && tb_metrics_any(&request->program->metrics);
}

static bool is_wanted(const struct tb_grid *grid, const struct tb_case *item)
{
	if (tb_index_find(&grid->planner->ids, item->id) != TB_NOT_FOUND)
		return false;
	if (!tb_axes_meet(&item->values, grid->bench->only_when)) {
		grid->planner->unmet = grid->bench;
		return false;
	}
	/* A quick run keeps to the runtimes that people deploy, unless the user names others. */
	const char *runtime_axis = item->traits.runtime_axis;
	if (grid->request->quick && runtime_axis && item->traits.standing != TB_DEPLOYABLE &&
	    !tb_request_sweep(grid->request, runtime_axis))
		return false;
	if (tb_is_filtered_later(grid->request))
		return true;
	return tb_filter_passes(grid->planner->filter, item->id);
}

/* A search fills a {threads} that has no values, and leaves the variables to its own knobs. */
static bool searches_placeholder(const struct tb_plan_request *request)
{
	return request->is_search && !tb_request_sweep(request, TB_THREADS) &&
	       tb_program_mentions(request->program, TB_THREADS);
}

struct tb_case tb_grid_case(const struct tb_grid *grid, const struct tb_additions *additions)
{
	const struct tb_plan_request *request = grid->request;
	struct tb_case item = { .bench = grid->bench,
				.program = request->program,
				.cpus = tb_strdup(additions->cpus),
				.threads_set_nothing = searches_placeholder(request) };
	TB_EACH(dimension, &grid->dimensions)
		if (dimension->chosen)
			set_axis(&item, dimension);
	TB_EACH(variable, &additions->variables) {
		tb_dict_set(&item.variables, variable);
		tb_dict_set(&item.labels, variable);
	}
	if (additions->cpus)
		tb_dict_set_text(&item.labels, "cpus", additions->cpus);
	if (additions->stage)
		tb_dict_set_text(&item.labels, TB_STAGE_AXIS, additions->stage);
	resolve_share(&item, &grid->planner->context.machine->budget);
	item.id = tb_case_id(&item, NULL);
	item.traits = tb_traits_of(item.bench, &item.values);
	item.traits.copies = item.program ? tb_copies_of(&item.values, item.program->server) : 1;
	return item;
}

static void add_case(struct tb_grid *grid)
{
	struct tb_case item = tb_grid_case(grid, &(struct tb_additions){ 0 });
	TB_EACH(dimension, &grid->dimensions)
		if (dimension->chosen)
			tb_strings_add_once(&grid->planner->used_axes, dimension->axis.name);
	if (!is_wanted(grid, &item)) {
		tb_case_free(&item);
		return;
	}
	tb_index_add(&grid->planner->ids, item.id);
	*TB_PUSH(grid->planner->plan) = item;
}

/* Adds a case for each combination of the dimensions from `index` on. */
static bool walk_from(struct tb_grid *grid, size_t index, struct tb_error *err)
{
	if (index >= grid->dimensions.count) {
		grid->planner->visited++;
		if (grid->planner->visited > TB_MAX_CASES) {
			tb_error_cause(err, "the axes multiply to more than the limit of %d cases",
				       TB_MAX_CASES);
			return tb_fail_fix(err,
					   "shorten the lists, or step by a factor, as in 1-64:x2");
		}
		add_case(grid);
		return true;
	}
	struct tb_dimension *dimension = &grid->dimensions.items[index];
	dimension->chosen = NULL;
	if (!applies(grid, index))
		return walk_from(grid, index + 1, err);
	TB_EACH(value, &dimension->values) {
		dimension->chosen = value;
		if (!walk_from(grid, index + 1, err))
			return false;
	}
	return true;
}

static bool add_dimension(struct tb_grid *grid, const struct tb_axis *axis,
			  const struct tb_sweep *sweep, struct tb_error *err)
{
	struct tb_dimension *dimension = TB_PUSH(&grid->dimensions);
	dimension->axis = *axis;
	dimension->sweep = sweep;
	if (!tb_axis_values(axis, sweep ? sweep->list : NULL, &grid->planner->context,
			    &dimension->values, err))
		return tb_fail_in(err, "%s", sweep ? sweep->option : axis->name);
	return true;
}

static bool add_axis(struct tb_grid *grid, const struct tb_axis *axis, struct tb_error *err)
{
	tb_strings_add_once(&grid->planner->known_axes, axis->name);
	return add_dimension(grid, axis, tb_request_sweep(grid->request, axis->name), err);
}

bool tb_is_common_axis(const char *name)
{
	static const char *const common[] = { TB_THREADS, TB_PLACEMENT, TB_WORKERS, NULL };
	return tb_index_of(common, name) >= 0;
}

static bool is_axis_name(const struct tb_bench *bench, const char *name)
{
	for (const struct tb_axis *axis = bench->axes; axis->name; axis++)
		if (tb_equal(axis->name, name))
			return true;
	return tb_is_common_axis(name);
}

static bool add_variable(struct tb_grid *grid, const struct tb_sweep *sweep, struct tb_error *err)
{
	bool is_taken = is_axis_name(grid->bench, sweep->name) ||
			(grid->request->program && tb_request_sweep(grid->request, sweep->name));
	const char *prefix = is_taken ? VARIABLE_PREFIX : "";
	char *name = tb_format("%s%s", prefix, sweep->name);
	tb_strings_take(&grid->borrowed, name);
	return add_dimension(grid, &(struct tb_axis){ .name = name }, sweep, err);
}

/* Any benchmark takes variables, and a program also takes any axis that the user names. */
static bool add_users_axis(struct tb_grid *grid, const struct tb_sweep *sweep, struct tb_error *err)
{
	if (sweep->is_variable)
		return add_variable(grid, sweep, err);
	if (!grid->request->program)
		return true;
	if (tb_equal(sweep->name, TB_WORKERS))
		return add_axis(grid, &tb_workers_axis, err);
	if (is_axis_name(grid->bench, sweep->name))
		return true;
	return add_axis(grid, &(struct tb_axis){ .name = sweep->name }, err);
}

/* A search starts from today's count: the budget's for a placeholder, and else none. */
static const char *threads_to_search(struct tb_grid *grid)
{
	const struct tb_machine *machine = grid->planner->context.machine;
	if (!searches_placeholder(grid->request))
		return TB_INHERITED_THREADS;
	struct tb_numbers ladder = tb_thread_ladder(machine, false);
	struct tb_text list = { 0 };
	tb_text_add(&list, "%u", machine->budget.threads);
	TB_EACH(count, &ladder)
		tb_text_add(&list, ",%g", *count);
	free(ladder.items);
	tb_strings_take(&grid->borrowed, list.data);
	return list.data;
}

static struct tb_axis threads_axis_for(struct tb_grid *grid)
{
	const struct tb_plan_request *request = grid->request;
	if (!request->program)
		return tb_threads_axis;
	struct tb_axis axis =
		tb_program_threads_axis(tb_program_mentions(request->program, TB_THREADS),
					tb_request_sweep(request, TB_WORKERS) ||
						tb_mentions(request->program->server, TB_WORKERS));
	if (request->is_search)
		axis.defaults = threads_to_search(grid);
	return axis;
}

/* Where the user lists none for the {workers} of a server, or of any line of a search. */
static bool add_implied_workers(struct tb_grid *grid, struct tb_error *err)
{
	const struct tb_program *program = grid->request->program;
	if (!program || tb_request_sweep(grid->request, TB_WORKERS) ||
	    !(grid->request->is_search ? tb_program_mentions(program, TB_WORKERS)
				       : tb_mentions(program->server, TB_WORKERS)))
		return true;
	struct tb_axis workers = tb_workers_axis;
	char *counts = tb_default_workers(grid->planner->context.machine);
	tb_strings_take(&grid->borrowed, counts);
	workers.defaults = counts;
	return add_axis(grid, &workers, err);
}

/* The threads come last, so that the cases of one curve stand together. */
bool tb_grid_add_axes(struct tb_grid *grid, struct tb_error *err)
{
	struct tb_axis threads = threads_axis_for(grid);
	for (const struct tb_axis *axis = grid->bench->axes; axis->name; axis++)
		if (!add_axis(grid, axis, err))
			return false;
	TB_EACH(sweep, &grid->request->sweeps)
		if (!add_users_axis(grid, sweep, err))
			return false;
	return add_implied_workers(grid, err) && add_axis(grid, &tb_placement_axis, err) &&
	       add_axis(grid, &threads, err);
}

void tb_grid_free(struct tb_grid *grid)
{
	TB_EACH(dimension, &grid->dimensions)
		tb_values_free(&dimension->values);
	free(grid->dimensions.items);
	tb_strings_free(&grid->borrowed);
}

bool tb_planner_add(struct tb_planner *planner, const struct tb_bench *bench,
		    const struct tb_plan_request *request, struct tb_error *err)
{
	struct tb_grid grid = { .planner = planner, .request = request, .bench = bench };
	bool planned = tb_grid_add_axes(&grid, err) && walk_from(&grid, 0, err);
	tb_grid_free(&grid);
	return planned;
}

void tb_planner_free(struct tb_planner *planner)
{
	tb_index_free(&planner->ids);
	tb_strings_free(&planner->known_axes);
	tb_strings_free(&planner->used_axes);
}
