#include "advice/advice.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run_checks.h"
#include "process/signals.h"
#include "run/until_settled.h"
#include "util/unicode.h"

enum {
	DEFAULT_ROUNDS = 10,
	DEFAULT_MAX_ROUNDS = 160,
	BENCHMARK_TIMEOUT_SECONDS = 120,
	COMMAND_TIMEOUT_SECONDS = 3600
};

static int list_cases(const struct tb_plan *plan, struct tb_error *err)
{
	struct tb_text ids = { 0 };
	TB_EACH(item, plan) {
		char *id = tb_printable(item->id);
		tb_text_add(&ids, "%s\n", id);
		free(id);
	}
	return tb_print(tb_text_take(&ids), err) ? TB_EXIT_OK : TB_EXIT_FAILED;
}

static void fill_report(const struct tb_args *args, struct tb_runner *runner,
			struct tb_report *report)
{
	struct tb_rules rules = args->rules;
	size_t rounds = args->rounds ? args->rounds
				     : TB_MIN(DEFAULT_ROUNDS,
					      args->max_rounds ? args->max_rounds : SIZE_MAX);
	bool complete = rules.by ? tb_measure_until_settled(runner, report, rounds,
							    args->max_rounds ? args->max_rounds
									     : DEFAULT_MAX_ROUNDS,
							    &rules)
				 : tb_runner_measure(runner, rounds, report);
	cJSON *facts = tb_json_at(report->json, "run");
	tb_json_set_bool(report->json, "complete", complete);
	tb_json_set_bool(facts, "default_threads", !tb_request_sweep(&args->plan, "threads"));
	if (args->program.argv.count)
		tb_json_set_strings(facts, "command", &args->program.argv);
	tb_advise(report, "run");
	if (rules.by)
		tb_compare_by(report, &rules, report);
}

static int measure(const struct tb_args *args, const struct tb_machine *machine,
		   struct tb_plan *plan, struct tb_error *err)
{
	double timeout =
		args->program.argv.count ? COMMAND_TIMEOUT_SECONDS : BENCHMARK_TIMEOUT_SECONDS;
	struct tb_runner_options options = { .timeout_seconds =
						     args->timeout ? args->timeout : timeout,
					     .quiet = args->quiet,
					     .filter = &args->filter };
	struct tb_report *report =
		tb_report_new("run", &args->typed, args->label, tb_machine_json(machine));
	struct tb_runner runner;
	tb_signals_catch_interruptions();
	tb_plan_add_references(plan, machine);
	tb_runner_init(&runner, plan, machine, &options);
	fill_report(args, &runner, report);
	int status = tb_deliver(args, report, err);
	/* The gate's order puts a slowdown before a failed case. */
	bool gate_decides = args->rules.gate &&
			    tb_json_number(report->json, "gate.exit_status") == TB_EXIT_JUDGED;
	if (status != TB_EXIT_FAILED && !tb_report_is_incomplete(report))
		status = !gate_decides && !tb_check_all_measured(args, &runner, report, err)
				 ? TB_EXIT_FAILED
				 : tb_gate_status(args, report, status, err);
	tb_runner_free(&runner);
	tb_report_free(report);
	return status;
}

static int plan_and_measure(const struct tb_args *args, struct tb_machine *machine,
			    struct tb_error *err)
{
	struct tb_plan_request request = args->plan;
	struct tb_plan plan = { 0 };
	int status = TB_EXIT_USAGE;
	request.benchmarks = args->operands;
	request.program = args->program.argv.count ? &args->program : NULL;
	tb_machine_find_gpus(machine, args->timeout);
	if (tb_plan_make(&request, &args->filter, machine, &plan, err) &&
	    tb_check_plan(args, &plan, err))
		status = args->list ? list_cases(&plan, err) : measure(args, machine, &plan, err);
	tb_plan_free(&plan);
	return status;
}

int tb_command_run(const struct tb_args *args, struct tb_error *err)
{
	struct tb_machine machine;
	if (!tb_check_run_options(args, err))
		return TB_EXIT_USAGE;
	int status = tb_machine_read(&machine, &args->source, err)
			     ? plan_and_measure(args, &machine, err)
			     : TB_EXIT_FAILED;
	tb_machine_free(&machine);
	return status;
}
