#include <math.h>

#include "advice/advice.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "process/signals.h"
#include "run/runner.h"
#include "util/unicode.h"

enum { DEFAULT_ROUNDS = 10, DEFAULT_TIMEOUT_SECONDS = 120 };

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

static bool any_measured(const struct tb_runner *runner, const struct tb_bench *bench)
{
	TB_EACH(tally, &runner->tallies)
		if (tally->row.status == TB_OK &&
		    (bench ? tally->of->bench == bench : tally->of->bench != &tb_bench_reference))
			return true;
	return false;
}

/* A skip is fine unless the user named what is absent, or it leaves nothing of what was named. */
static bool was_asked_for(const struct tb_args *args, const struct tb_runner *runner,
			  const struct tb_tally *tally)
{
	return tb_request_sweep(&args->plan, tally->absent) ||
	       !any_measured(runner, args->operands.count ? tally->of->bench : NULL);
}

static bool check_all_measured(const struct tb_args *args, const struct tb_runner *runner,
			       struct tb_error *err)
{
	const struct tb_row *first = NULL;
	size_t count = 0, all = 0;
	TB_EACH(tally, &runner->tallies) {
		if (tally->of->bench == &tb_bench_reference)
			continue;
		all++;
		if (tally->row.status == TB_OK ||
		    (tally->row.status == TB_SKIPPED && !was_asked_for(args, runner, tally)))
			continue;
		first = first && (first->status == TB_FAILED || tally->row.status != TB_FAILED)
				? first
				: &tally->row;
		count++;
	}
	if (!first)
		return true;
	tb_error_cause(err, "%zu of %zu cases could not be measured; %s: %s", count, all, first->id,
		       first->reason);
	return tb_fail_fix(err, "%s", first->fix ? first->fix : "");
}

static int measure(const struct tb_args *args, const struct tb_machine *machine,
		   struct tb_plan *plan, struct tb_error *err)
{
	struct tb_runner_options options = { .timeout_seconds = args->timeout
									? args->timeout
									: DEFAULT_TIMEOUT_SECONDS,
					     .quiet = args->quiet };
	struct tb_report *report =
		tb_report_new("run", &args->typed, args->label, tb_machine_json(machine));
	struct tb_runner runner;
	tb_signals_catch_interruptions();
	tb_plan_add_references(plan, machine);
	tb_runner_init(&runner, plan, machine, &options);
	bool complete = tb_runner_measure(&runner, args->rounds ? args->rounds : DEFAULT_ROUNDS);
	tb_runner_fill(&runner, report);
	tb_json_set_bool(report->json, "complete", complete);
	tb_json_set_bool(tb_json_at(report->json, "run"), "default_threads",
			 !tb_request_sweep(&args->plan, "threads"));
	tb_advise(report, "run");
	int status = tb_deliver(args, report, err);
	if (complete && status != TB_EXIT_FAILED && !check_all_measured(args, &runner, err))
		status = TB_EXIT_FAILED;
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
	tb_machine_find_gpus(machine, args->timeout);
	if (tb_plan_make(&request, &args->filter, machine, &plan, err))
		status = args->list ? list_cases(&plan, err) : measure(args, machine, &plan, err);
	tb_plan_free(&plan);
	return status;
}

int tb_command_run(const struct tb_args *args, struct tb_error *err)
{
	struct tb_machine machine;
	int status = tb_machine_read(&machine, &args->source, err)
			     ? plan_and_measure(args, &machine, err)
			     : TB_EXIT_FAILED;
	tb_machine_free(&machine);
	return status;
}
