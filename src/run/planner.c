#include "run/planner.h"

#include <math.h>

#include "bench/support/common_axes.h"

/* Goes before the name of a variable from --env where an axis has that name too. */
#define VARIABLE_PREFIX "env."

/* One axis of one benchmark, and where the walk over its values stands. */
struct dimension {
	struct tb_axis axis;
	const struct tb_sweep *sweep; /* NULL when it takes its defaults */
	struct tb_values values;
	const struct tb_value *chosen; /* NULL where it does not apply */
};

/* Over the cases of one benchmark. */
struct walk {
	struct tb_planner *planner;
	const struct tb_plan_request *request;
	const struct tb_bench *bench;
	TB_VECTOR(struct dimension) dimensions;
	struct tb_strings borrowed; /* holds the strings that dimensions borrow */
};

const struct tb_sweep *tb_request_sweep(const struct tb_plan_request *request, const char *axis)
{
	TB_EACH(sweep, &request->sweeps)
		if (!sweep->is_variable && tb_equal(sweep->name, axis))
			return sweep;
	return NULL;
}

static bool applies(const struct walk *walk, size_t index)
{
	const struct tb_axis *axis = &walk->dimensions.items[index].axis;
	struct tb_dict chosen = { 0 };
	for (size_t i = 0; i < index; i++) {
		const struct dimension *earlier = &walk->dimensions.items[i];
		if (earlier->chosen)
			tb_dict_set_text(&chosen, earlier->axis.name, earlier->chosen->text);
	}
	bool met = !tb_dict_find(&chosen, axis->name) && tb_axes_meet(&chosen, axis->only_when);
	tb_dict_free(&chosen);
	return met;
}

static void set_axis(struct tb_case *item, const struct dimension *dimension)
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

static bool is_wanted(const struct walk *walk, const struct tb_case *item)
{
	if (tb_index_find(&walk->planner->ids, item->id) != TB_NOT_FOUND)
		return false;
	if (!tb_axes_meet(&item->values, walk->bench->only_when)) {
		walk->planner->unmet = walk->bench;
		return false;
	}
	/* A quick run keeps to the runtimes that people deploy, unless the user names others. */
	const char *runtime_axis = item->traits.runtime_axis;
	if (walk->request->quick && runtime_axis && item->traits.standing != TB_DEPLOYABLE &&
	    !tb_request_sweep(walk->request, runtime_axis))
		return false;
	if (tb_is_filtered_later(walk->request))
		return true;
	return tb_filter_passes(walk->planner->filter, item->id);
}

static void add_case(struct walk *walk)
{
	struct tb_case item = { .bench = walk->bench, .program = walk->request->program };
	TB_EACH(dimension, &walk->dimensions) {
		if (dimension->chosen) {
			set_axis(&item, dimension);
			tb_strings_add_once(&walk->planner->used_axes, dimension->axis.name);
		}
	}
	resolve_share(&item, &walk->planner->context.machine->budget);
	item.id = tb_case_id(&item, NULL);
	item.traits = tb_traits_of(item.bench, &item.values);
	if (!is_wanted(walk, &item)) {
		tb_case_free(&item);
		return;
	}
	tb_index_add(&walk->planner->ids, item.id);
	*TB_PUSH(walk->planner->plan) = item;
}

/* Adds a case for each combination of the dimensions from `index` on. */
static bool walk_from(struct walk *walk, size_t index, struct tb_error *err)
{
	if (index >= walk->dimensions.count) {
		walk->planner->visited++;
		if (walk->planner->visited > TB_MAX_CASES) {
			tb_error_cause(err, "the axes multiply to more than the limit of %d cases",
				       TB_MAX_CASES);
			return tb_fail_fix(err,
					   "shorten the lists, or step by a factor, as in 1-64:x2");
		}
		add_case(walk);
		return true;
	}
	struct dimension *dimension = &walk->dimensions.items[index];
	dimension->chosen = NULL;
	if (!applies(walk, index))
		return walk_from(walk, index + 1, err);
	TB_EACH(value, &dimension->values) {
		dimension->chosen = value;
		if (!walk_from(walk, index + 1, err))
			return false;
	}
	return true;
}

static bool add_dimension(struct walk *walk, const struct tb_axis *axis,
			  const struct tb_sweep *sweep, struct tb_error *err)
{
	struct dimension *dimension = TB_PUSH(&walk->dimensions);
	dimension->axis = *axis;
	dimension->sweep = sweep;
	if (!tb_axis_values(axis, sweep ? sweep->list : NULL, &walk->planner->context,
			    &dimension->values, err))
		return tb_fail_in(err, "%s", sweep ? sweep->option : axis->name);
	return true;
}

static bool add_axis(struct walk *walk, const struct tb_axis *axis, struct tb_error *err)
{
	tb_strings_add_once(&walk->planner->known_axes, axis->name);
	return add_dimension(walk, axis, tb_request_sweep(walk->request, axis->name), err);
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

static bool add_variable(struct walk *walk, const struct tb_sweep *sweep, struct tb_error *err)
{
	bool is_taken = is_axis_name(walk->bench, sweep->name) ||
			(walk->request->program && tb_request_sweep(walk->request, sweep->name));
	const char *prefix = is_taken ? VARIABLE_PREFIX : "";
	char *name = tb_format("%s%s", prefix, sweep->name);
	tb_strings_take(&walk->borrowed, name);
	return add_dimension(walk, &(struct tb_axis){ .name = name }, sweep, err);
}

/* Any benchmark takes variables, and a program also takes any axis that the user names. */
static bool add_users_axis(struct walk *walk, const struct tb_sweep *sweep, struct tb_error *err)
{
	if (sweep->is_variable)
		return add_variable(walk, sweep, err);
	if (!walk->request->program)
		return true;
	if (tb_equal(sweep->name, TB_WORKERS))
		return add_axis(walk, &tb_workers_axis, err);
	if (is_axis_name(walk->bench, sweep->name))
		return true;
	return add_axis(walk, &(struct tb_axis){ .name = sweep->name }, err);
}

static struct tb_axis threads_axis_for(const struct tb_plan_request *request)
{
	if (!request->program)
		return tb_threads_axis;
	return tb_program_threads_axis(tb_program_mentions(request->program, TB_THREADS),
				       tb_request_sweep(request, TB_WORKERS) ||
					       tb_mentions(request->program->server, TB_WORKERS));
}

/* For a server that has {workers}, where the user lists none. */
static bool add_servers_workers(struct walk *walk, struct tb_error *err)
{
	const struct tb_program *program = walk->request->program;
	if (!program || !tb_mentions(program->server, TB_WORKERS) ||
	    tb_request_sweep(walk->request, TB_WORKERS))
		return true;
	struct tb_axis workers = tb_workers_axis;
	char *counts = tb_default_workers(walk->planner->context.machine);
	tb_strings_take(&walk->borrowed, counts);
	workers.defaults = counts;
	return add_axis(walk, &workers, err);
}

/* The threads come last, so that the cases of one curve stand together. */
static bool add_dimensions(struct walk *walk, struct tb_error *err)
{
	struct tb_axis threads = threads_axis_for(walk->request);
	for (const struct tb_axis *axis = walk->bench->axes; axis->name; axis++)
		if (!add_axis(walk, axis, err))
			return false;
	TB_EACH(sweep, &walk->request->sweeps)
		if (!add_users_axis(walk, sweep, err))
			return false;
	return add_servers_workers(walk, err) && add_axis(walk, &tb_placement_axis, err) &&
	       add_axis(walk, &threads, err);
}

bool tb_planner_add(struct tb_planner *planner, const struct tb_bench *bench,
		    const struct tb_plan_request *request, struct tb_error *err)
{
	struct walk walk = { .planner = planner, .request = request, .bench = bench };
	bool planned = add_dimensions(&walk, err) && walk_from(&walk, 0, err);
	TB_EACH(dimension, &walk.dimensions)
		tb_values_free(&dimension->values);
	free(walk.dimensions.items);
	tb_strings_free(&walk.borrowed);
	return planned;
}

void tb_planner_free(struct tb_planner *planner)
{
	tb_index_free(&planner->ids);
	tb_strings_free(&planner->known_axes);
	tb_strings_free(&planner->used_axes);
}
