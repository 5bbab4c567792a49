#include "cli/run_checks.h"

static bool check_program(const struct tb_args *args, struct tb_error *err)
{
	const struct tb_program *program = &args->program;
	bool has_options = program->name || program->prepare || program->warmup ||
			   program->show_output || tb_metrics_any(&program->metrics) ||
			   tb_request_sweep(&args->plan, "workers");
	if (program->argv.count == 0 &&
	    (has_options || tb_strings_has(&args->operands, "command"))) {
		tb_error_cause(err, "these options are for a command, and none is given");
		return tb_fail_fix(
			err, "put it at the end, after --, as in tbench run -- python infer.py");
	}
	if (program->argv.count &&
	    args->operands.count > tb_strings_has(&args->operands, "command")) {
		tb_error_cause(err, "a run takes benchmarks or a command, not both");
		return tb_fail_fix(err, "put the whole command after --");
	}
	if (!tb_metrics_any(&program->metrics) || !tb_request_sweep(&args->plan, "metric"))
		return true;
	tb_error_cause(err, "the axis name metric is taken by the command's figures");
	return tb_fail_fix(err, "call yours something else");
}

bool tb_check_run_options(const struct tb_args *args, struct tb_error *err)
{
	if (!args->rules.by && (args->rules.gate || args->max_rounds)) {
		tb_error_cause(err, "--gate and --max-rounds need two sides to compare");
		return tb_fail_fix(err, "add --by AXIS, or write a report and use tbench compare");
	}
	if (args->max_rounds && args->max_rounds < args->rounds) {
		tb_error_cause(err, "--max-rounds is less than --rounds");
		return tb_fail_fix(err, "raise the first or lower the second");
	}
	return check_program(args, err);
}

bool tb_check_plan(const struct tb_args *args, const struct tb_plan *plan, struct tb_error *err)
{
	const char *by = args->rules.by;
	const cJSON *first = NULL;
	TB_EACH(item, plan) {
		const cJSON *value = by ? tb_json_member(item->labels, by) : NULL;
		if (!by || (first && value && !cJSON_Compare(first, value, true)))
			return true;
		first = first ? first : value;
	}
	tb_error_cause(err, "--by %.100s: the cases do not have two values of that axis", by);
	return tb_fail_fix(err, "give it two, the base first, as in --axis %.100s=base,head", by);
}

static bool any_measured(const struct tb_report *report, const char *benchmark)
{
	TB_EACH(row, &report->results)
		if (row->status == TB_OK && (!benchmark || tb_equal(row->benchmark, benchmark)))
			return true;
	return false;
}

/* A skip is fine unless the user named what is absent, or it leaves nothing of what was named. */
static const struct tb_row *skip_that_matters(const struct tb_args *args,
					      const struct tb_runner *runner,
					      const struct tb_report *report)
{
	TB_EACH(tally, &runner->tallies)
		if (tally->row.status == TB_SKIPPED &&
		    (tb_request_sweep(&args->plan, tally->absent) ||
		     !any_measured(report, args->operands.count ? tally->row.benchmark : NULL)))
			return &tally->row;
	return NULL;
}

bool tb_check_all_measured(const struct tb_args *args, const struct tb_runner *runner,
			   const struct tb_report *report, struct tb_error *err)
{
	const struct tb_row *first = NULL;
	TB_EACH(row, &report->results)
		first = !first && row->status == TB_FAILED ? row : first;
	first = first ? first : skip_that_matters(args, runner, report);
	if (first) {
		tb_error_cause(err, "could not measure %s: %s", first->id, first->reason);
		return tb_fail_fix(err, "%s", first->fix ? first->fix : "");
	}
	return any_measured(report, NULL) || tb_fail(err, "no row was measured") ||
	       tb_fail_fix(err, "check --filter and --exclude");
}
