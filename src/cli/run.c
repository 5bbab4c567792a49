/* tbench run: plans the cases, measures them, and delivers the report. */
#include <math.h>

#include "advice/advice.h"
#include "advice/card.h"
#include "advice/recommend.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/keep.h"
#include "cli/output.h"
#include "cli/run_checks.h"
#include "cli/setup.h"
#include "judge/compare.h"
#include "judge/measures.h"
#include "probe/source.h"
#include "process/signals.h"
#include "process/tree.h"
#include "run/against_baselines.h"
#include "run/diagnose.h"
#include "run/forecast.h"
#include "run/quick.h"
#include "run/until_settled.h"
#include "run/unused_axes.h"
#include "tune/sweep.h"
#include "util/unicode.h"

static struct tb_plan_request request_of(const struct tb_args *args)
{
	struct tb_plan_request request = args->plan;
	request.benchmarks = args->operands;
	request.program = args->program.argv.count ? &args->program : NULL;
	return request;
}

/* Whoever picks cases, or sets values against each other, wants to see their rows. */
static bool is_whole_suite(const struct tb_args *args, const struct tb_plan *plan)
{
	static const char *const on_card[] = { TB_THREADS, TB_STREAMS, TB_BACKEND, NULL };
	if (args->operands.count || args->program.argv.count || args->rules.by ||
	    args->baselines.count || args->filter.wanted.count)
		return false;
	TB_EACH(sweep, &args->plan.sweeps)
		if (tb_index_of(on_card, sweep->name) < 0 && tb_plan_varies(plan, sweep->name))
			return false;
	return true;
}

/* What is wrong with the plan is said at once, as a long run would be wasted. */
static void start_report(const struct tb_args *args, const struct tb_plan *plan,
			 struct tb_report *report)
{
	struct tb_plan_request request = request_of(args);
	tb_record_start(&tb_run_type, &report->run);
	report->run.default_threads = !tb_request_sweep(&request, TB_THREADS);
	report->run.whole_suite = is_whole_suite(args, plan);
	report->wants_details = args->details;
	report->run.command = tb_strings_copy(&args->program.argv);
	report->run.server = tb_strdup(args->program.server);
	report->run.unused_axes = tb_unused_axes(&request, plan);
	tb_advise(report, TB_ON_PLAN);
	if (!args->quiet)
		tb_say_warnings(report);
}

static size_t rounds_of(const struct tb_args *args)
{
	if (tb_was_given(args, &args->rounds))
		return args->rounds;
	return TB_MIN(args->plan.quick ? TB_QUICK_ROUNDS : args->rounds, args->max_rounds);
}

static bool has_spare_time(const struct tb_args *args)
{
	return args->plan.quick && !args->rules.by && !args->baselines.count &&
	       !tb_was_given(args, &args->rounds);
}

/* Returns the seconds that it gave, or 0. A program's time is known only once it has run. */
static double say_expected_time(const struct tb_args *args, const struct tb_plan *plan,
				const struct tb_machine *machine, bool whole_suite)
{
	enum { WORTH_SAYING_SECONDS = 2, LONG_SECONDS = 2 * TB_QUICK_SECONDS };
	if (args->quiet || args->program.argv.count)
		return 0;
	double seconds = tb_forecast_seconds(plan, machine, rounds_of(args));
	if (has_spare_time(args))
		seconds = fmax(seconds, TB_QUICK_SECONDS);
	if (!whole_suite && seconds < WORTH_SAYING_SECONDS)
		return 0;
	char *duration = tb_show_duration(seconds);
	bool could_be_quicker = whole_suite && !args->plan.quick && seconds >= LONG_SECONDS;
	tb_say("This will take about %s%s.%s", duration,
	       args->rules.by || args->baselines.count ? " or more" : "",
	       could_be_quicker ? " For the machine's card alone, use --quick." : "");
	free(duration);
	return seconds;
}

static int list_cases(const struct tb_args *args, const struct tb_machine *machine,
		      const struct tb_plan *plan, struct tb_error *err)
{
	struct tb_text ids = { 0 };
	TB_EACH(item, plan) {
		char *id = tb_printable(item->id);
		tb_text_add(&ids, "%s\n", id);
		free(id);
	}
	if (!tb_print_and_free(tb_text_take(&ids), err))
		return TB_EXIT_FAILED;
	/* There is no other way to learn it for a saved machine. */
	if (tb_count_replays(args))
		say_expected_time(args, plan, machine, is_whole_suite(args, plan));
	return TB_EXIT_OK;
}

static void fill_report(const struct tb_args *args, const struct tb_reports *baselines,
			struct tb_runner *runner, struct tb_report *report)
{
	struct tb_rules rules = args->rules;
	size_t rounds = rounds_of(args);
	if (rules.by) {
		report->complete =
			tb_measure_until_settled(runner, report, rounds, args->max_rounds, &rules);
		struct tb_report *judged = tb_report_copy(report);
		tb_choose_measures(judged, rules.measures);
		tb_compare_by(judged, &rules, report);
		tb_report_free(judged);
	} else if (args->baselines.count) {
		tb_measure_against(baselines, runner, report, rounds, args->max_rounds, &rules);
	} else if (has_spare_time(args)) {
		report->complete = tb_measure_quickly(runner, report, rounds);
	} else {
		report->complete = tb_runner_measure(runner, rounds, report);
	}
	tb_warn_of_unmatched_rules(args, report);
	bool is_judged = TB_PRESENT(report->gate);
	if (args->program.argv.count && report->complete && !is_judged && !args->no_diagnosis &&
	    tb_tree_is_supported())
		tb_diagnose_curves(runner, args->deep, report);
	tb_advise(report, is_judged ? TB_ON_RUN | TB_ON_JUDGED : TB_ON_RUN);
	tb_recommend(report, rules.margin);
	if (report->complete && !is_judged)
		tb_answer_sweep(runner, rules.margin, report);
	tb_make_card(report, &report->summary);
}

static int deliver(const struct tb_args *args, const struct tb_reports *baselines,
		   const struct tb_runner *runner, struct tb_report *report, struct tb_error *err)
{
	int status = tb_deliver(args, report, err);
	if (status == TB_EXIT_FAILED || !report->complete)
		return status;
	/* The gate's order puts a slowdown before a failed case. */
	bool found_slowdown = report->gate.enforced && report->gate.status == TB_GATE_FAIL;
	if (!found_slowdown && !tb_check_all_measured(args, runner, report, err))
		return TB_EXIT_FAILED;
	if (!tb_keep(args, report, report, baselines, err))
		return TB_EXIT_FAILED;
	return tb_gate_status(report, tb_limits_status(report, status, err), err);
}

static int measure(const struct tb_args *args, const struct tb_machine *machine,
		   const struct tb_reports *baselines, struct tb_plan *plan, struct tb_error *err)
{
	struct tb_runner_options options = { .timeout_seconds = args->timeout,
					     .quiet = args->quiet,
					     .filter = &args->filter };
	struct tb_report *report = tb_report_new(TB_RUN_REPORT, &args->typed, args->label);
	struct tb_runner runner;
	report->machine = tb_machine_facts_of(machine);
	report->source = tb_read_source();
	start_report(args, plan, report);
	tb_signals_catch_interruptions();
	tb_plan_add_references(plan, machine);
	tb_runner_init(&runner, plan, machine, &options);
	runner.said_seconds = say_expected_time(args, plan, machine, report->run.whole_suite);
	fill_report(args, baselines, &runner, report);
	int status = deliver(args, baselines, &runner, report, err);
	tb_runner_free(&runner);
	tb_report_free(report);
	return status;
}

static int plan_and_measure(const struct tb_args *args, struct tb_machine *machine,
			    struct tb_error *err)
{
	struct tb_plan_request request = request_of(args);
	struct tb_plan plan = { 0 };
	struct tb_reports baselines = { 0 };
	int status;
	/* A --timeout that the user gives also holds for the GPU driver. */
	tb_machine_find_gpus(machine, tb_was_given(args, &args->timeout) ? args->timeout
									 : args->driver_timeout);
	if (!tb_plan_make(&request, &args->filter, machine, &plan, err) ||
	    !tb_check_plan(args, &plan, err) ||
	    (!args->list && !tb_load_inputs(args, &args->baselines, &baselines, err)))
		status = TB_EXIT_USAGE;
	else if (args->list)
		status = list_cases(args, machine, &plan, err);
	else
		status = measure(args, machine, &baselines, &plan, err);
	tb_reports_free(&baselines);
	tb_plan_free(&plan);
	return status;
}

int tb_command_run(const struct tb_args *args, struct tb_error *err)
{
	struct tb_machine machine = { 0 };
	if (!tb_check_run_options(args, err))
		return TB_EXIT_USAGE;
	int status = tb_read_chosen_machine(&machine, args, err);
	if (status == TB_EXIT_OK)
		status = plan_and_measure(args, &machine, err);
	tb_machine_free(&machine);
	return status;
}
