#include "run/plan.h"

#include <math.h>

#include "bench/command.h"
#include "report/id.h"
#include "util/index.h"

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
	const struct tb_bench *bench;
	TB_VECTOR(struct dimension) dimensions;
};

const struct tb_sweep *tb_request_sweep(const struct tb_plan_request *request, const char *name)
{
	TB_EACH(sweep, &request->sweeps)
		if (tb_equal(sweep->name, name))
			return sweep;
	return NULL;
}

bool tb_program_mentions(const struct tb_program *program, const char *placeholder)
{
	TB_EACH(word, &program->argv)
		if (strstr(*word, placeholder))
			return true;
	return program->prepare && strstr(program->prepare, placeholder);
}

static const char *chosen_before(const struct planner *planner, size_t end, const char *name)
{
	for (const struct dimension *earlier = planner->dimensions.items; end-- > 0; earlier++)
		if (earlier->chosen && tb_equal(earlier->axis.name, name))
			return earlier->chosen->text;
	return NULL;
}

static bool applies(const struct planner *planner, size_t index)
{
	const struct tb_axis *axis = &planner->dimensions.items[index].axis;
	char *conditions = tb_strdup(axis->only_when), *rest = conditions;
	bool met = !chosen_before(planner, index, axis->name);
	for (char *values; met && (values = strsep(&rest, " "));) {
		const char *chosen = chosen_before(planner, index, strsep(&values, "="));
		met = chosen && tb_has_word(values, ",", chosen);
	}
	free(conditions);
	return met;
}

static void free_case(struct tb_case *item)
{
	free(item->id);
	cJSON_Delete(item->values);
	cJSON_Delete(item->labels);
	cJSON_Delete(item->variables);
	tb_strings_free(&item->neutral_axes);
}

char *tb_case_id(const struct tb_case *of, const char *figure)
{
	cJSON *axes = cJSON_CreateObject();
	TB_EACH_JSON(label, of->labels)
		if (!tb_strings_has(&of->neutral_axes, label->string))
			tb_json_set_copy(axes, label->string, label);
	if (figure)
		tb_json_set_text(axes, "metric", figure);
	char *id = tb_id_make(
		of->program && of->program->name ? of->program->name : of->bench->name, axes);
	cJSON_Delete(axes);
	return id;
}

static void set_axis(struct tb_case *item, const struct dimension *dimension)
{
	const char *name = dimension->axis.name;
	const struct tb_value *value = dimension->chosen;
	bool neutral = tb_equal(value->label, dimension->axis.neutral);
	tb_json_set(item->values, name, tb_value_json(value->text));
	if (!neutral || dimension->values.count > 1)
		tb_json_set(item->labels, name, tb_value_json(value->label));
	if (neutral)
		tb_strings_add(&item->neutral_axes, name);
	if (dimension->sweep && dimension->sweep->is_variable)
		tb_json_set_text(item->variables, name, value->text);
}

static void resolve_share(struct tb_case *item, const struct tb_budget *budget)
{
	const char *word = tb_json_text(item->values, "threads");
	if (!word || tb_equal(word, "inherit"))
		return;
	double threads =
		fmax(1, floor((tb_equal(word, "auto") ? budget->threads : budget->max_threads) /
			      tb_json_number(item->values, "workers")));
	tb_json_set_number(item->values, "threads", threads);
	tb_json_set_number(item->labels, "threads", threads);
}

static void add_case(struct planner *planner)
{
	const struct tb_program *program = planner->request->program;
	struct tb_case item = { .bench = planner->bench,
				.program = program,
				.values = cJSON_CreateObject(),
				.labels = cJSON_CreateObject(),
				.variables = cJSON_CreateObject() };
	TB_EACH(dimension, &planner->dimensions) {
		if (dimension->chosen) {
			set_axis(&item, dimension);
			tb_strings_add_once(&planner->used_axes, dimension->axis.name);
		}
	}
	resolve_share(&item, &planner->machine->budget);
	item.id = tb_case_id(&item, NULL);
	size_t known = planner->ids.keys.count;
	/* The ids of a program's figures are known only once it has run; they are filtered then. */
	bool wanted = (program && tb_metrics_any(&program->metrics)) ||
		      tb_filter_passes(planner->filter, item.id);
	if (wanted && tb_index_add(&planner->ids, item.id) == known)
		*TB_PUSH(planner->plan) = item;
	else
		free_case(&item);
}

static bool walk(struct planner *planner, size_t index, struct tb_error *err)
{
	if (index >= planner->dimensions.count) {
		if (++planner->visited > TB_MAX_CASES) {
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

static bool add_dimension(struct planner *planner, const struct tb_axis *axis, struct tb_error *err)
{
	struct dimension *dimension = TB_PUSH(&planner->dimensions);
	const struct tb_sweep *sweep = dimension->sweep =
		tb_request_sweep(planner->request, axis->name);
	dimension->axis = *axis;
	tb_strings_add_once(&planner->known_axes, axis->name);
	return tb_axis_values(axis, sweep ? sweep->list : NULL, planner->machine,
			      &dimension->values, err) ||
	       tb_fail_in(err, "%s", sweep ? sweep->option : axis->name);
}

/* Any axis that the user names is one of a program's. */
static bool add_users_axes(struct planner *planner, struct tb_error *err)
{
	TB_EACH(sweep, &planner->request->sweeps) {
		bool of_program = planner->request->program &&
				  !tb_has_word("threads placement", " ", sweep->name);
		const struct tb_axis axis = tb_equal(sweep->name, "workers")
						    ? tb_workers_axis
						    : (struct tb_axis){ .name = sweep->name };
		if ((sweep->is_variable || of_program) && !add_dimension(planner, &axis, err))
			return false;
	}
	return true;
}

static bool plan_bench(struct planner *planner, const struct tb_bench *bench, struct tb_error *err)
{
	const struct tb_program *program = planner->request->program;
	struct tb_axis threads =
		program ? tb_program_threads_axis(tb_program_mentions(program, "{threads}"),
						  tb_request_sweep(planner->request, "workers"))
			: tb_threads_axis;
	bool planned = true;
	planner->bench = bench;
	for (const struct tb_axis *axis = bench->axes; planned && axis->name; axis++)
		planned = add_dimension(planner, axis, err);
	planned = planned && add_users_axes(planner, err) &&
		  add_dimension(planner, &tb_placement_axis, err) &&
		  add_dimension(planner, &threads, err) && walk(planner, 0, err);
	TB_EACH(dimension, &planner->dimensions)
		tb_values_free(&dimension->values);
	planner->dimensions.count = 0;
	return planned;
}

static bool check_names(const struct tb_plan_request *request, struct tb_error *err)
{
	TB_EACH(name, &request->benchmarks) {
		if (tb_bench_named(*name))
			continue;
		struct tb_strings known = { 0 };
		for (const struct tb_bench *const *bench = tb_benches; *bench; bench++)
			tb_strings_add(&known, (*bench)->name);
		tb_error_cause(err, "there is no benchmark called \"%.200s\"", *name);
		tb_error_suggest(err, *name, (const char *const *)known.items);
		tb_strings_free(&known);
		return false;
	}
	return true;
}

static bool check_sweeps_used(const struct planner *planner, struct tb_error *err)
{
	TB_EACH(sweep, &planner->request->sweeps) {
		if (tb_strings_has(&planner->used_axes, sweep->name))
			continue;
		tb_error_cause(err, "%s: none of the chosen cases has the axis %.200s",
			       sweep->option, sweep->name);
		if (tb_strings_has(&planner->known_axes, sweep->name))
			return tb_fail_fix(
				err,
				"it goes with other values of another axis: see tbench run --help");
		tb_error_suggest(err, sweep->name, (const char *const *)planner->known_axes.items);
		return false;
	}
	return true;
}

static void free_planner(struct planner *planner)
{
	free(planner->dimensions.items);
	tb_index_free(&planner->ids);
	tb_strings_free(&planner->known_axes);
	tb_strings_free(&planner->used_axes);
}

/* For cases of tbench's own choosing, which cannot be wrong. */
static void add_fixed(struct tb_plan *plan, const struct tb_bench *bench, struct tb_sweep *sweeps,
		      size_t count, const struct tb_filter *filter,
		      const struct tb_machine *machine)
{
	struct tb_plan_request request = { .sweeps = { sweeps, count } };
	struct planner planner = {
		.request = &request, .filter = filter, .machine = machine, .plan = plan
	};
	plan_bench(&planner, bench, &(struct tb_error){ 0 });
	free_planner(&planner);
}

/* On a hybrid machine, a run with no axes also measures one core of each kind. */
static void add_core_kinds(const struct planner *planner)
{
	const struct tb_budget *budget = &planner->machine->budget;
	struct tb_sweep sweeps[] = { { (char *)"backend", "cpu" },
				     { (char *)"dtype", "f32" },
				     { (char *)"size", "1024" },
				     { (char *)"threads", "1" },
				     { (char *)"placement", "performance,efficiency" } };
	if (planner->bench == &tb_bench_gemm && planner->request->sweeps.count == 0 &&
	    budget->preferred_cores < budget->allowed_cores)
		add_fixed(planner->plan, planner->bench, sweeps, TB_COUNT(sweeps), planner->filter,
			  planner->machine);
}

void tb_plan_add_references(struct tb_plan *plan, const struct tb_machine *machine)
{
	add_fixed(plan, &tb_bench_reference, NULL, 0, &(struct tb_filter){ 0 }, machine);
}

bool tb_plan_make(const struct tb_plan_request *request, const struct tb_filter *filter,
		  const struct tb_machine *machine, struct tb_plan *plan, struct tb_error *err)
{
	struct planner planner = {
		.request = request, .filter = filter, .machine = machine, .plan = plan
	};
	bool planned = request->program ? plan_bench(&planner, &tb_bench_command, err)
					: check_names(request, err);
	for (const struct tb_bench *const *bench = tb_benches;
	     planned && !request->program && *bench; bench++) {
		if (request->benchmarks.count &&
		    !tb_strings_has(&request->benchmarks, (*bench)->name))
			continue;
		planned = plan_bench(&planner, *bench, err);
		add_core_kinds(&planner);
	}
	planned = planned && check_sweeps_used(&planner, err);
	if (planned && plan->count == 0) {
		tb_error_cause(err, "--filter and --exclude leave none of the %zu cases",
			       planner.visited);
		planned = tb_fail_fix(err, "see their ids with tbench run --list");
	}
	free_planner(&planner);
	return planned;
}

void tb_plan_free(struct tb_plan *plan)
{
	TB_EACH(item, plan)
		free_case(item);
	free(plan->items);
}
