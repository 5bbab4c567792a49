#include "run/plan.h"

#include <math.h>

#include "bench/support/common_axes.h"
#include "os/terminal.h"
#include "util/index.h"

/* Goes before the name of a variable from --env where an axis has that name too. */
#define VARIABLE_PREFIX "env."

/* One axis of one benchmark, and where the walk over its values stands. */
struct dimension {
	struct tb_axis axis;
	const struct tb_sweep *sweep; /* NULL when it takes its defaults */
	struct tb_values values;
	const struct tb_value *chosen; /* NULL where it does not apply */
};

struct planner {
	const struct tb_plan_request *request;
	const struct tb_filter *filter;
	const struct tb_machine *machine;
	struct tb_plan *plan;
	size_t visited;
	struct tb_index ids;
	struct tb_strings known_axes, used_axes;
	struct tb_strings variable_axes; /* holds the names that dimensions borrow */
	/* Of the benchmark that is being planned. */
	const struct tb_bench *bench;
	TB_VECTOR(struct dimension) dimensions;
};

const struct tb_sweep *tb_request_sweep(const struct tb_plan_request *request, const char *axis)
{
	TB_EACH(sweep, &request->sweeps)
		if (!sweep->is_variable && tb_equal(sweep->name, axis))
			return sweep;
	return NULL;
}

static const char *chosen_before(const struct planner *planner, size_t end, const char *name)
{
	for (size_t i = 0; i < end; i++) {
		const struct dimension *earlier = &planner->dimensions.items[i];
		if (earlier->chosen && tb_equal(earlier->axis.name, name))
			return earlier->chosen->text;
	}
	return NULL;
}

static bool applies(const struct planner *planner, size_t index)
{
	const struct tb_axis *axis = &planner->dimensions.items[index].axis;
	char *conditions = tb_strdup(axis->only_when);
	char *rest = conditions;
	bool met = !chosen_before(planner, index, axis->name);
	while (met && rest) {
		char *values = strsep(&rest, " ");
		const char *chosen = chosen_before(planner, index, strsep(&values, "="));
		met = chosen && tb_has_word(values, ",", chosen);
	}
	free(conditions);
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

/* The ids of a program's figures are known only once it has run; they are filtered then. */
static bool is_filtered_later(const struct tb_plan_request *request)
{
	return request->program && tb_metrics_any(&request->program->metrics);
}

static bool is_wanted(const struct planner *planner, const struct tb_case *item)
{
	if (tb_index_find(&planner->ids, item->id) != TB_NOT_FOUND)
		return false;
	if (is_filtered_later(planner->request))
		return true;
	return tb_filter_passes(planner->filter, item->id);
}

static void add_case(struct planner *planner)
{
	struct tb_case item = { .bench = planner->bench, .program = planner->request->program };
	TB_EACH(dimension, &planner->dimensions) {
		if (dimension->chosen) {
			set_axis(&item, dimension);
			tb_strings_add_once(&planner->used_axes, dimension->axis.name);
		}
	}
	resolve_share(&item, &planner->machine->budget);
	item.id = tb_case_id(&item, NULL);
	item.traits = tb_traits_of(item.bench, &item.values);
	if (!is_wanted(planner, &item)) {
		tb_case_free(&item);
		return;
	}
	tb_index_add(&planner->ids, item.id);
	*TB_PUSH(planner->plan) = item;
}

/* Adds a case for each combination of the dimensions from `index` on. */
static bool walk(struct planner *planner, size_t index, struct tb_error *err)
{
	if (index >= planner->dimensions.count) {
		planner->visited++;
		if (planner->visited > TB_MAX_CASES) {
			tb_error_cause(err, "the axes multiply to more than the limit of %d cases",
				       TB_MAX_CASES);
			return tb_fail_fix(err,
					   "shorten the lists, or step by a factor, as in 1-64:x2");
		}
		add_case(planner);
		return true;
	}
	struct dimension *dimension = &planner->dimensions.items[index];
	dimension->chosen = NULL;
	if (!applies(planner, index))
		return walk(planner, index + 1, err);
	TB_EACH(value, &dimension->values) {
		dimension->chosen = value;
		if (!walk(planner, index + 1, err))
			return false;
	}
	return true;
}

static bool add_dimension(struct planner *planner, const struct tb_axis *axis,
			  const struct tb_sweep *sweep, struct tb_error *err)
{
	struct dimension *dimension = TB_PUSH(&planner->dimensions);
	dimension->axis = *axis;
	dimension->sweep = sweep;
	if (!tb_axis_values(axis, sweep ? sweep->list : NULL, planner->machine, &dimension->values,
			    err))
		return tb_fail_in(err, "%s", sweep ? sweep->option : axis->name);
	return true;
}

static bool add_axis(struct planner *planner, const struct tb_axis *axis, struct tb_error *err)
{
	tb_strings_add_once(&planner->known_axes, axis->name);
	return add_dimension(planner, axis, tb_request_sweep(planner->request, axis->name), err);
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

static bool add_variable(struct planner *planner, const struct tb_sweep *sweep,
			 struct tb_error *err)
{
	bool is_taken =
		is_axis_name(planner->bench, sweep->name) ||
		(planner->request->program && tb_request_sweep(planner->request, sweep->name));
	const char *prefix = is_taken ? VARIABLE_PREFIX : "";
	char *name = tb_format("%s%s", prefix, sweep->name);
	tb_strings_take(&planner->variable_axes, name);
	return add_dimension(planner, &(struct tb_axis){ .name = name }, sweep, err);
}

/* Any benchmark takes variables, and a program also takes any axis that the user names. */
static bool add_users_axis(struct planner *planner, const struct tb_sweep *sweep,
			   struct tb_error *err)
{
	if (sweep->is_variable)
		return add_variable(planner, sweep, err);
	if (!planner->request->program)
		return true;
	if (tb_equal(sweep->name, TB_WORKERS))
		return add_axis(planner, &tb_workers_axis, err);
	if (is_axis_name(planner->bench, sweep->name))
		return true;
	return add_axis(planner, &(struct tb_axis){ .name = sweep->name }, err);
}

static struct tb_axis threads_axis_for(const struct tb_plan_request *request)
{
	if (!request->program)
		return tb_threads_axis;
	return tb_program_threads_axis(tb_program_mentions(request->program, TB_THREADS),
				       tb_request_sweep(request, TB_WORKERS));
}

/* The threads come last, so that the cases of one curve stand together. */
static bool add_dimensions(struct planner *planner, struct tb_error *err)
{
	struct tb_axis threads = threads_axis_for(planner->request);
	for (const struct tb_axis *axis = planner->bench->axes; axis->name; axis++)
		if (!add_axis(planner, axis, err))
			return false;
	TB_EACH(sweep, &planner->request->sweeps)
		if (!add_users_axis(planner, sweep, err))
			return false;
	return add_axis(planner, &tb_placement_axis, err) && add_axis(planner, &threads, err);
}

static bool plan_bench(struct planner *planner, const struct tb_bench *bench, struct tb_error *err)
{
	planner->bench = bench;
	bool planned = add_dimensions(planner, err) && walk(planner, 0, err);
	TB_EACH(dimension, &planner->dimensions)
		tb_values_free(&dimension->values);
	planner->dimensions.count = 0;
	return planned;
}

static void free_planner(struct planner *planner)
{
	free(planner->dimensions.items);
	tb_index_free(&planner->ids);
	tb_strings_free(&planner->known_axes);
	tb_strings_free(&planner->used_axes);
	tb_strings_free(&planner->variable_axes);
}

/* For cases of tbench's own choosing, which cannot be wrong. */
static void add_fixed(struct tb_plan *plan, const struct tb_bench *bench,
		      const struct tb_plan_request *request, const struct tb_filter *filter,
		      const struct tb_machine *machine)
{
	struct planner planner = {
		.request = request, .filter = filter, .machine = machine, .plan = plan
	};
	plan_bench(&planner, bench, &(struct tb_error){ 0 });
	free_planner(&planner);
}

/* On a hybrid machine, a run with no axes also measures one core of each kind. */
static void add_core_kinds(const struct planner *planner, const struct tb_bench *bench)
{
	const struct tb_budget *budget = &planner->machine->budget;
	if (!bench->core_kind_case || planner->request->sweeps.count > 0 ||
	    budget->preferred_cores >= budget->allowed_cores)
		return;
	struct tb_plan_request request = { 0 };
	char *kinds = tb_format("%s,%s", tb_core_kind_names[TB_PERFORMANCE],
				tb_core_kind_names[TB_EFFICIENCY]);
	for (const struct tb_axis_setting *setting = bench->core_kind_case; setting->name;
	     setting++)
		*TB_PUSH(&request.sweeps) =
			(struct tb_sweep){ (char *)setting->name, setting->list };
	*TB_PUSH(&request.sweeps) = (struct tb_sweep){ (char *)TB_THREADS, "1" };
	*TB_PUSH(&request.sweeps) = (struct tb_sweep){ (char *)TB_PLACEMENT, kinds };
	add_fixed(planner->plan, bench, &request, planner->filter, planner->machine);
	free(request.sweeps.items);
	free(kinds);
}

void tb_plan_add_references(struct tb_plan *plan, const struct tb_machine *machine)
{
	add_fixed(plan, tb_bench_with_role(TB_TRACKS_DRIFT), &(struct tb_plan_request){ 0 },
		  &(struct tb_filter){ 0 }, machine);
}

static bool check_name(const char *name, struct tb_error *err)
{
	const struct tb_bench *bench = tb_bench_named(name);
	if (bench && bench->role == TB_IN_SUITE)
		return true;
	struct tb_strings known = { 0 };
	tb_suite_names(&known);
	tb_error_cause(err, "there is no benchmark called \"%.200s\"", name);
	tb_error_suggest(err, name, (const char *const *)known.items);
	tb_strings_free(&known);
	return false;
}

static bool plan_chosen(struct planner *planner, struct tb_error *err)
{
	const struct tb_strings *names = &planner->request->benchmarks;
	if (planner->request->program)
		return plan_bench(planner, tb_bench_with_role(TB_RUNS_PROGRAM), err);
	TB_EACH(name, names)
		if (!check_name(*name, err))
			return false;
	for (const struct tb_bench *const *bench = tb_benches; *bench; bench++) {
		bool is_chosen = names->count == 0 || tb_strings_has(names, (*bench)->name);
		if ((*bench)->role != TB_IN_SUITE || !is_chosen)
			continue;
		if (!plan_bench(planner, *bench, err))
			return false;
		add_core_kinds(planner, *bench);
	}
	return true;
}

static bool check_sweeps_used(const struct planner *planner, struct tb_error *err)
{
	TB_EACH(sweep, &planner->request->sweeps) {
		if (sweep->is_variable || tb_strings_has(&planner->used_axes, sweep->name))
			continue;
		tb_error_cause(err, "%s: none of the chosen cases has the axis %.200s",
			       sweep->option, sweep->name);
		if (tb_strings_has(&planner->known_axes, sweep->name))
			return tb_fail_fix(err, "it applies only with certain values of another "
						"axis: see tbench run --help");
		tb_error_suggest(err, sweep->name, (const char *const *)planner->known_axes.items);
		return false;
	}
	return true;
}

static bool check_any_left(const struct planner *planner, struct tb_error *err)
{
	if (planner->plan->count > 0)
		return true;
	tb_error_cause(err, "--filter and --exclude leave none of the %zu cases", planner->visited);
	return tb_fail_fix(err, "see their ids with tbench run --list");
}

static void warn_of_unmatched_patterns(const struct tb_filter *filter)
{
	struct tb_strings unmatched = tb_filter_unmatched(filter);
	TB_EACH(pattern, &unmatched)
		tb_say("warning: %s matches no case; see their ids with tbench run --list",
		       *pattern);
	tb_strings_free(&unmatched);
}

bool tb_plan_make(const struct tb_plan_request *request, const struct tb_filter *filter,
		  const struct tb_machine *machine, struct tb_plan *plan, struct tb_error *err)
{
	struct planner planner = {
		.request = request, .filter = filter, .machine = machine, .plan = plan
	};
	bool planned = plan_chosen(&planner, err) && check_sweeps_used(&planner, err) &&
		       check_any_left(&planner, err);
	if (planned && !is_filtered_later(request))
		warn_of_unmatched_patterns(filter);
	free_planner(&planner);
	return planned;
}

bool tb_plan_varies(const struct tb_plan *plan, const char *axis)
{
	struct tb_strings values = { 0 };
	for (size_t i = 0; i < plan->count && values.count < 2; i++) {
		char *value = tb_entry_show(tb_dict_find(&plan->items[i].labels, axis));
		if (value)
			tb_strings_add_once(&values, value);
		free(value);
	}
	bool has_two = values.count == 2;
	tb_strings_free(&values);
	return has_two;
}

void tb_plan_free(struct tb_plan *plan)
{
	TB_EACH(item, plan)
		tb_case_free(item);
	free(plan->items);
}
