#include "tune/own_knobs.h"

#include "advice/losses.h"
#include "backend/workspace.h"
#include "os/environment.h"
#include "probe/runtimes/runtimes.h"
#include "probe/runtimes/settings.h"
#include "run/ladder.h"
#include "tune/cpu_knob.h"

#include <math.h>

/* From these on, malloc may be handing memory back to the kernel only to ask for it again. */
static const double MANY_FAULTS_PER_SECOND = 20000;
static const double MUCH_SYSTEM_SHARE = 0.05;

struct chooser {
	struct tb_knobs *knobs;
	const struct tb_plan_request *request;
	const struct tb_machine *machine;
	const struct tb_watch_facts *watch;
};

static struct tb_knob new_knob(double todays_position)
{
	struct tb_knob knob = { 0 };
	*TB_PUSH(&knob.levels) = (struct tb_level){ .position = todays_position };
	return knob;
}

static bool is_turned_already(const struct tb_knobs *knobs, const char *variable)
{
	TB_EACH(knob, knobs)
		TB_EACH(level, &knob->levels)
			if (tb_dict_find(&level->variables, variable))
				return true;
	return false;
}

static bool is_in_force(const struct tb_strings *env, const struct tb_entry *variable)
{
	char *value = tb_entry_show(variable);
	const char *present = tb_env_get(env, variable->name);
	bool is_same = value ? tb_equal(value, present) : !present;
	free(value);
	return is_same;
}

/* Takes over `variables`. Leaves out a level that is today's, or that another knob would undo. */
static void add_level(const struct chooser *chooser, struct tb_knob *knob, struct tb_dict variables,
		      double position)
{
	bool changes = false;
	bool clashes = false;
	TB_EACH(variable, &variables) {
		changes |= !is_in_force(&chooser->machine->env, variable);
		clashes |= is_turned_already(chooser->knobs, variable->name);
	}
	if (changes && !clashes)
		*TB_PUSH(&knob->levels) =
			(struct tb_level){ .variables = variables, .position = position };
	else
		tb_dict_free(&variables);
}

static void keep_knob(const struct chooser *chooser, struct tb_knob knob)
{
	if (knob.levels.count > 1 && chooser->knobs->count < TB_MOST_KNOBS)
		*TB_PUSH(chooser->knobs) = knob;
	else
		tb_knob_free(&knob);
}

/* From "NAME=VALUE NAME=VALUE". */
static struct tb_dict variables_in(const char *text)
{
	struct tb_dict variables = { 0 };
	char *copy = tb_strdup(text);
	for (char *rest = copy; rest;) {
		const char *name = strsep(&rest, "=");
		tb_dict_set_text(&variables, name, strsep(&rest, " "));
	}
	free(copy);
	return variables;
}

/* `team_variable` and `levels` may be NULL. */
static void add_choice(const struct chooser *chooser, const char *team_variable,
		       const char *const *levels)
{
	struct tb_knob knob = new_knob(NAN);
	knob.team_variable = team_variable;
	TB_EACH_NAME(level, levels)
		add_level(chooser, &knob, variables_in(*level), NAN);
	keep_knob(chooser, knob);
}

static struct tb_numbers distinct_counts(const struct tb_machine *machine)
{
	struct tb_numbers ladder = tb_thread_ladder(machine, false);
	struct tb_numbers counts = { 0 };
	TB_EACH(count, &ladder)
		if (counts.count == 0 || *count != counts.items[counts.count - 1])
			*TB_PUSH(&counts) = *count;
	free(ladder.items);
	return counts;
}

/* The ladder, with the count nearest to `guess` first. The caller frees it. */
static struct tb_numbers counts_from(const struct tb_machine *machine, double guess)
{
	struct tb_numbers counts = distinct_counts(machine);
	TB_EACH(count, &counts) {
		if (fabs(log(*count / guess)) < fabs(log(counts.items[0] / guess))) {
			double first = counts.items[0];
			counts.items[0] = *count;
			*count = first;
		}
	}
	return counts;
}

static size_t processes_with(const struct tb_watch_facts *watch, const char *runtime)
{
	size_t count = 0;
	TB_EACH(process, &watch->processes)
		count += tb_dict_find(&process->runtimes, runtime) != NULL;
	return count;
}

static void add_count_knob(const struct chooser *chooser, const struct tb_runtime *runtime)
{
	if (!runtime->set_by || runtime->mostly_waits)
		return;
	const struct tb_machine *machine = chooser->machine;
	struct tb_prediction today = tb_predict(runtime, machine, &machine->env);
	double sharers = fmax(1, (double)processes_with(chooser->watch, runtime->name));
	double share = fmax(1, floor(machine->budget.threads / sharers));
	/* Such a BLAS follows OpenMP's variable, so once that moves, its count is a change. */
	bool may_follow = runtime->is_blas && tb_any_has_openmp(chooser->watch);
	struct tb_numbers counts = counts_from(machine, share == today.threads ? 1 : share);
	struct tb_knob knob = new_knob(log2(fmax(1, today.threads)));
	TB_EACH(count, &counts) {
		struct tb_dict variables = { 0 };
		if (*count == today.threads && !may_follow)
			continue;
		tb_set_count(&variables, runtime, (unsigned)*count);
		add_level(chooser, &knob, variables, log2(*count));
	}
	keep_knob(chooser, knob);
	free(counts.items);
	free(today.because);
}

static bool is_python(const struct tb_process_facts *process)
{
	return process->name && tb_after(process->name, "python");
}

/* Processes or threads beyond a library's own team, which may be a pool that Python has sized. */
static bool has_python_pool(const struct chooser *chooser)
{
	size_t pythons = 0;
	TB_EACH(process, &chooser->watch->processes) {
		pythons += is_python(process);
		if (is_python(process) &&
		    process->peak_threads > 2 * chooser->machine->budget.threads)
			return true;
	}
	return pythons > 1;
}

/* Some runtimes are linked into the program, so no library gives them away. */
static bool has_unnamed_threads(const struct tb_watch_facts *watch)
{
	bool has_threads = false;
	TB_EACH(process, &watch->processes) {
		if (is_python(process) || process->runtimes.count > 0)
			return false;
		has_threads |= process->peak_threads > 2;
	}
	return has_threads;
}

static void add_count_knobs(const struct chooser *chooser)
{
	TB_EACH(process, &chooser->watch->processes)
		TB_EACH(runtime, &process->runtimes)
			add_count_knob(chooser, tb_runtime_or_blank(runtime->name));
	const bool shows[] = {
		[TB_PYTHON_POOL] = has_python_pool(chooser) && !chooser->request->program->server,
		[TB_UNNAMED_THREADS] = has_unnamed_threads(chooser->watch),
	};
	TB_EACH_RUNTIME(runtime)
		if (shows[runtime->sign])
			add_count_knob(chooser, runtime);
}

/* One count for every runtime, as --threads gives. */
static void add_common_count_knob(const struct chooser *chooser)
{
	struct tb_numbers counts = counts_from(chooser->machine, 1);
	struct tb_knob knob = new_knob(NAN);
	knob.axis = tb_strdup(TB_THREADS);
	knob.levels.items[0].value = tb_strdup(TB_INHERITED_THREADS);
	knob.levels.items[0].label = tb_strdup(TB_INHERITED_THREADS);
	TB_EACH(count, &counts)
		*TB_PUSH(&knob.levels) = (struct tb_level){ .value = tb_format("%g", *count),
							    .label = tb_format("%g", *count),
							    .position = log2(*count) };
	keep_knob(chooser, knob);
	free(counts.items);
}

static void add_waiting_knobs(const struct chooser *chooser)
{
	const struct tb_watch_facts *watch = chooser->watch;
	TB_EACH_RUNTIME(runtime)
		if (tb_any_has_runtime(watch, runtime->name))
			add_choice(chooser, runtime->set_by, runtime->waiting);
	/* Several processes would all bind their threads to the same first cores. */
	TB_EACH_RUNTIME(runtime)
		if (tb_any_has_runtime(watch, runtime->name) && watch->processes.count == 1)
			add_choice(chooser, runtime->set_by, runtime->binding);
}

static void add_malloc_knobs(const struct chooser *chooser)
{
	const struct tb_watch_facts *watch = chooser->watch;
	bool has_arenas = false;
	TB_EACH(process, &watch->processes)
		has_arenas |= process->arenas > 2;
	if (watch->account.faults_per_second > MANY_FAULTS_PER_SECOND ||
	    watch->time.shares[TB_USE_SYSTEM] > MUCH_SYSTEM_SHARE)
		add_choice(chooser, NULL, (const char *[]){ TB_MALLOC_SETTINGS, NULL });
	if (has_arenas)
		add_choice(chooser, NULL, (const char *[]){ "MALLOC_ARENA_MAX=2", NULL });
}

void tb_add_own_knobs(struct tb_knobs *knobs, const struct tb_plan_request *request,
		      const struct tb_machine *machine, const struct tb_watch_facts *watch)
{
	struct chooser chooser = { knobs, request, machine, watch };
	bool counts_are_given = tb_request_sweep(request, TB_THREADS) != NULL;
	if (watch && !counts_are_given)
		add_count_knobs(&chooser);
	else if (!counts_are_given && !tb_program_mentions(request->program, TB_THREADS))
		add_common_count_knob(&chooser);
	if (watch) {
		add_waiting_knobs(&chooser);
		add_malloc_knobs(&chooser);
	}
	if (!tb_request_sweep(request, TB_PLACEMENT))
		keep_knob(&chooser, tb_cpu_knob(machine, request->program));
}
