/* tbench tune: searches a program's settings, and delivers the report. */
#include "tune/tune.h"
#include "advice/advice.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run_checks.h"
#include "cli/setup.h"
#include "process/signals.h"
#include "process/tree.h"
#include "run/unused_axes.h"
#include "tune/users_knobs.h"

#include <stdlib.h>

/* What is wrong with the axes is said at once, as the search would be wasted. */
static void start_report(const struct tb_args *args, struct tb_grid *grid,
			 const struct tb_knobs *knobs, struct tb_report *report)
{
	struct tb_plan plan = tb_sample_plan(grid, knobs);
	tb_record_start(&tb_run_type, &report->run);
	report->run.command = tb_strings_copy(&args->program.argv);
	report->run.server = tb_strdup(args->program.server);
	report->run.unused_axes = tb_unused_axes(grid->request, &plan);
	tb_plan_free(&plan);
	tb_advise(report, TB_ON_PLAN);
	if (!args->quiet)
		tb_say_warnings(report);
}

static int deliver(const struct tb_args *args, struct tb_report *report, struct tb_error *err)
{
	int status = tb_deliver(args, report, err);
	if (status == TB_EXIT_FAILED || !report->complete)
		return status;
	const struct tb_row *today = report->results.items;
	if (report->results.count > 0 && today->status != TB_OK) {
		tb_error_cause(err, "could not measure today's settings: %s", today->reason);
		tb_error_fix(err, "%s", tb_text_or(today->fix, ""));
		return TB_EXIT_FAILED;
	}
	enum tb_answer answer = report->tuning.answer;
	if (answer != TB_UNCONFIRMED && answer != TB_CANNOT_TELL)
		return tb_limits_status(report, status, err);
	tb_error_cause(err, "no answer was confirmed");
	tb_error_fix(err, "give a longer --time, or a smaller piece of the work");
	return TB_EXIT_FAILED;
}

static int search(const struct tb_args *args, struct tb_grid *grid,
		  const struct tb_machine *machine, struct tb_knobs *knobs, struct tb_error *err)
{
	struct tb_runner_options running = { .timeout_seconds = args->timeout,
					     .quiet = args->quiet,
					     .filter = &args->filter };
	struct tb_tune_options tuning = { .seconds = args->time,
					  .margin = args->rules.margin,
					  .diagnoses =
						  !args->no_diagnosis && tb_tree_is_supported(),
					  .deep = args->deep };
	struct tb_report *report = tb_report_new(TB_TUNE_REPORT, &args->typed, args->label);
	struct tb_plan no_plan = { 0 };
	struct tb_runner runner;
	report->machine = tb_machine_facts_of(machine);
	start_report(args, grid, knobs, report);
	if (!args->quiet)
		tb_say("This will take at most %g s. Ctrl-C keeps the trials so far.", args->time);
	tb_signals_catch_interruptions();
	tb_runner_init(&runner, &no_plan, machine, &running);
	tb_tune(grid, knobs, &runner, &tuning, report);
	tb_advise(report, TB_ON_TUNE);
	int status = deliver(args, report, err);
	tb_runner_free(&runner);
	tb_report_free(report);
	return status;
}

int tb_command_tune(const struct tb_args *args, struct tb_error *err)
{
	if (args->program.argv.count == 0) {
		tb_error_cause(err, "tbench tune needs a command");
		tb_error_fix(err, "write tbench tune -- python infer.py");
		return TB_EXIT_USAGE;
	}
	if (!tb_check_run_options(args, err))
		return TB_EXIT_USAGE;
	struct tb_plan_request request = args->plan;
	struct tb_machine machine = { 0 };
	struct tb_knobs knobs = { 0 };
	struct tb_planner planner = { .context.machine = &machine };
	struct tb_grid grid = { &planner, &request, tb_bench_with_role(TB_RUNS_PROGRAM) };
	request.program = &args->program;
	request.is_search = true;
	int status = tb_read_chosen_machine(&machine, args, err);
	if (status == TB_EXIT_OK)
		status = tb_users_knobs(&grid, &knobs, err)
				 ? search(args, &grid, &machine, &knobs, err)
				 : TB_EXIT_USAGE;
	tb_knobs_free(&knobs);
	tb_grid_free(&grid);
	tb_planner_free(&planner);
	tb_machine_free(&machine);
	return status;
}
