#include "run/plan.h"

#include <math.h>

#include "bench/support/common_axes.h"
#include "os/terminal.h"
#include "run/planner.h"
#include "util/number.h"

static bool user_leaves_out_backend(const struct tb_plan_request *request, const char *backend)
{
	const struct tb_sweep *sweep = tb_request_sweep(request, TB_BACKEND);
	return sweep && !tb_has_word(sweep->list, ", ", backend);
}

/*
 * Adds a benchmark's own choice of cases, like "NAME=LIST NAME=LIST". The user's lists replace its
 * lists, except that they only pick among back ends, since the other values suit one of them.
 */
static bool add_choice(struct tb_planner *planner, const struct tb_bench *bench, const char *choice,
		       const struct tb_plan_request *users, struct tb_error *err)
{
	struct tb_plan_request request = { .quick = users->quick };
	char *copy = tb_strdup(choice);
	bool is_wanted = true;
	for (char *rest = copy, *list; (list = strsep(&rest, " "));) {
		char *name = strsep(&list, "=");
		bool is_backend = tb_equal(name, TB_BACKEND);
		if (is_backend && user_leaves_out_backend(users, list))
			is_wanted = false;
		if (is_backend || !tb_request_sweep(users, name))
			*TB_PUSH(&request.sweeps) = (struct tb_sweep){ name, list, name };
	}
	TB_EACH(sweep, &users->sweeps)
		*TB_PUSH(&request.sweeps) = *sweep;
	bool planned = !is_wanted || tb_planner_add(planner, bench, &request, err);
	free(request.sweeps.items);
	free(copy);
	return planned;
}

/* On a hybrid machine, a run with no axes also measures one core of each kind. */
static bool add_core_kinds(struct tb_planner *planner, const struct tb_bench *bench,
			   const struct tb_plan_request *request, struct tb_error *err)
{
	const struct tb_budget *budget = &planner->context.machine->budget;
	if (!bench->core_kind_case || request->sweeps.count > 0 ||
	    budget->preferred_cores >= budget->allowed_cores)
		return true;
	char *choice =
		tb_format("%s " TB_THREADS "=1 " TB_PLACEMENT "=%s,%s", bench->core_kind_case,
			  tb_core_kind_names[TB_PERFORMANCE], tb_core_kind_names[TB_EFFICIENCY]);
	bool planned = add_choice(planner, bench, choice, request, err);
	free(choice);
	return planned;
}

static bool sets_own_axis(const struct tb_plan_request *request, const struct tb_bench *bench)
{
	for (const struct tb_axis *axis = bench->axes; axis->name; axis++)
		if (!tb_equal(axis->name, TB_THREADS) && tb_request_sweep(request, axis->name))
			return true;
	return false;
}

static bool add_usual_cases(struct tb_planner *planner, const struct tb_bench *bench,
			    const struct tb_plan_request *request, struct tb_error *err)
{
	if (!tb_planner_add(planner, bench, request, err))
		return false;
	if (!bench->extra_cases || sets_own_axis(request, bench))
		return true;
	return add_choice(planner, bench, bench->extra_cases, request, err);
}

/* A benchmark with no quick cases is measured only when it is named, and then in full. */
static bool add_quick_cases(struct tb_planner *planner, const struct tb_bench *bench,
			    const struct tb_plan_request *request, struct tb_error *err)
{
	if (!bench->quick_cases[0] && request->benchmarks.count > 0)
		return tb_planner_add(planner, bench, request, err);
	for (size_t i = 0; i < TB_MOST_QUICK_CASES && bench->quick_cases[i]; i++)
		if (!add_choice(planner, bench, bench->quick_cases[i], request, err))
			return false;
	return true;
}

static bool add_bench(struct tb_planner *planner, const struct tb_bench *bench,
		      const struct tb_plan_request *request, struct tb_error *err)
{
	planner->context.quick = request->quick && !bench->needs_every_count;
	bool planned = request->quick ? add_quick_cases(planner, bench, request, err)
				      : add_usual_cases(planner, bench, request, err);
	return planned && add_core_kinds(planner, bench, request, err);
}

void tb_plan_add_references(struct tb_plan *plan, const struct tb_machine *machine)
{
	struct tb_planner planner = { .filter = &(struct tb_filter){ .wanted.count = 0 },
				      .context.machine = machine,
				      .plan = plan };
	tb_planner_add(&planner, tb_bench_with_role(TB_TRACKS_DRIFT),
		       &(struct tb_plan_request){ 0 }, &(struct tb_error){ 0 });
	tb_planner_free(&planner);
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

static bool plan_chosen(struct tb_planner *planner, const struct tb_plan_request *request,
			struct tb_error *err)
{
	const struct tb_strings *names = &request->benchmarks;
	if (request->program)
		return tb_planner_add(planner, tb_bench_with_role(TB_RUNS_PROGRAM), request, err);
	TB_EACH(name, names)
		if (!check_name(*name, err))
			return false;
	for (const struct tb_bench *const *bench = tb_benches; *bench; bench++) {
		bool is_chosen = names->count == 0 || tb_strings_has(names, (*bench)->name);
		if ((*bench)->role == TB_IN_SUITE && is_chosen &&
		    !add_bench(planner, *bench, request, err))
			return false;
	}
	return true;
}

static bool check_sweeps_used(const struct tb_planner *planner,
			      const struct tb_plan_request *request, struct tb_error *err)
{
	TB_EACH(sweep, &request->sweeps) {
		if (sweep->is_variable || tb_strings_has(&planner->used_axes, sweep->name))
			continue;
		tb_error_cause(err, "%s: none of the chosen cases has the axis %.200s",
			       sweep->option, sweep->name);
		if (request->quick && !tb_strings_has(&planner->known_axes, sweep->name))
			return tb_fail_fix(err, "name its benchmark, or leave out --quick");
		if (tb_strings_has(&planner->known_axes, sweep->name))
			return tb_fail_fix(err, "it applies only with certain values of another "
						"axis: see tbench run --help");
		tb_error_suggest(err, sweep->name, (const char *const *)planner->known_axes.items);
		return false;
	}
	return true;
}

static bool check_any_left(const struct tb_planner *planner, struct tb_error *err)
{
	if (planner->plan->count > 0)
		return true;
	if (planner->unmet &&
	    planner->filter->wanted.count + planner->filter->unwanted.count == 0) {
		tb_error_cause(err, "%s has no such cases", planner->unmet->name);
		return tb_fail_fix(err, "it needs %s", planner->unmet->only_when);
	}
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

/* A list that is wrong counts as empty here, and is refused where a benchmark reads it. */
static unsigned most_threads(const struct tb_plan_request *request,
			     const struct tb_machine *machine)
{
	const struct tb_sweep *sweep = tb_request_sweep(request, TB_THREADS);
	struct tb_values counts = { 0 };
	double most = 1;
	tb_axis_values(&tb_threads_axis, sweep ? sweep->list : NULL,
		       &(struct tb_axis_context){ .machine = machine }, &counts,
		       &(struct tb_error){ 0 });
	TB_EACH(count, &counts)
		most = fmax(most, tb_leading_number(count->text));
	tb_values_free(&counts);
	/* Threads beyond the budget would only take longer over more work. */
	return (unsigned)fmin(most, machine->budget.max_threads);
}

bool tb_plan_make(const struct tb_plan_request *request, const struct tb_filter *filter,
		  const struct tb_machine *machine, struct tb_plan *plan, struct tb_error *err)
{
	struct tb_planner planner = { .filter = filter,
				      .context = { machine, request->quick,
						   most_threads(request, machine) },
				      .plan = plan };
	bool planned = plan_chosen(&planner, request, err) &&
		       check_sweeps_used(&planner, request, err) && check_any_left(&planner, err);
	if (planned && !tb_is_filtered_later(request))
		warn_of_unmatched_patterns(filter);
	tb_planner_free(&planner);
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
