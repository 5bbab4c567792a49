#include "cli/run_checks.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/setup.h"
#include "os/paths.h"
#include "report/id.h"

/* An axis, or a variable. */
static bool has_sweep_named(const struct tb_args *args, const char *name)
{
	TB_EACH(sweep, &args->plan.sweeps)
		if (tb_equal(sweep->name, name))
			return true;
	return false;
}

static bool check_program(const struct tb_args *args, struct tb_error *err)
{
	const struct tb_program *program = &args->program;
	bool has_options = program->name || program->prepare || program->warmup ||
			   program->show_output || program->server || program->ready ||
			   args->deep || args->no_diagnosis || tb_metrics_any(&program->metrics) ||
			   tb_request_sweep(&args->plan, TB_WORKERS);
	/* "tbench run command -- ls" names the benchmark that runs commands. */
	bool names_command =
		tb_strings_has(&args->operands, tb_bench_with_role(TB_RUNS_PROGRAM)->name);
	if (program->argv.count == 0 && (has_options || names_command)) {
		tb_error_cause(err, "these options are for a command, and none is given");
		return tb_fail_fix(
			err, "put it at the end, after --, as in tbench run -- python infer.py");
	}
	if (program->argv.count && args->operands.count > (names_command ? 1 : 0)) {
		tb_error_cause(err, "a run takes benchmarks or a command, not both");
		return tb_fail_fix(err, "put the whole command after --");
	}
	if (!tb_metrics_any(&program->metrics) || !has_sweep_named(args, TB_METRIC))
		return true;
	tb_error_cause(err, "the axis name metric is taken by the command's figures");
	return tb_fail_fix(err, "call yours something else");
}

/* What a shell makes of <(COMMAND). Standard input has its own check, as the command runs. */
static bool check_pipes(const struct tb_strings *command, struct tb_error *err)
{
	TB_EACH(word, command) {
		const char *path = strstr(*word, "/dev/fd/");
		int fd = tb_descriptor_named(tb_text_or(path, ""));
		struct stat status;
		if (fd <= STDERR_FILENO || fstat(fd, &status) != 0 || !S_ISFIFO(status.st_mode) ||
		    (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
			continue;
		tb_error_cause(err, "%s is a pipe, which only the first run could read", path);
		return tb_fail_fix(err, "save its data in a file, and name that");
	}
	return true;
}

static bool check_server(const struct tb_args *args, struct tb_error *err)
{
	const struct tb_program *program = &args->program;
	if (!program->server)
		return true;
	if (!program->ready && !tb_mentions(program->server, TB_PORT)) {
		tb_error_cause(err, "--server: there is no way to tell when the server is ready");
		return tb_fail_fix(err, "write {port} where its port goes, or add --ready REGEX");
	}
	if (has_sweep_named(args, TB_PORT)) {
		tb_error_cause(err, "the axis name port is taken by the server's port");
		return tb_fail_fix(err, "call yours something else");
	}
	return true;
}

static bool check_ready(const struct tb_program *program, struct tb_error *err)
{
	if (!program->ready)
		return true;
	if (!program->server) {
		tb_error_cause(err, "--ready is for a server, and none is given");
		return tb_fail_fix(err, "add --server LINE, or leave --ready out");
	}
	regex_t *pattern = tb_regex_compile(program->ready, err);
	bool is_valid = pattern != NULL;
	tb_regex_free(pattern);
	return is_valid || tb_fail_in(err, "--ready");
}

bool tb_check_run_options(const struct tb_args *args, struct tb_error *err)
{
	bool limits_rounds = tb_was_given(args, &args->max_rounds);
	if (tb_count_replays(args) && !args->list) {
		tb_error_cause(err, "a saved machine can be planned for, but not measured");
		return tb_fail_fix(err, "add --list");
	}
	if (args->rules.by && args->baselines.count) {
		tb_error_cause(err, "--by and --baseline each choose the base");
		return tb_fail_fix(err, "give only one of them");
	}
	if (!args->rules.by && !args->baselines.count && (args->rules.gate || limits_rounds)) {
		tb_error_cause(err, "--gate and --max-rounds need two sides to compare");
		return tb_fail_fix(err, "add --baseline DIR, or --by AXIS");
	}
	if (!args->rules.by && !args->baselines.count &&
	    (args->rules.measures || args->rules.accepted.wanted.count ||
	     args->rules.own_margins.count)) {
		tb_error_cause(
			err,
			"--judge, --accept and a row's own --margin need two sides to compare");
		return tb_fail_fix(err, "add --baseline DIR, or --by AXIS");
	}
	if (limits_rounds && tb_was_given(args, &args->rounds) && args->max_rounds < args->rounds) {
		tb_error_cause(err, "--max-rounds is less than --rounds");
		return tb_fail_fix(err, "raise the first or lower the second");
	}
	if ((args->rules.by || args->baselines.count) && args->program.bounds.count) {
		tb_error_cause(err, "--limit chooses a setting, and %s compares two sides",
			       args->rules.by ? "--by" : "--baseline");
		return tb_fail_fix(err, "leave one of them out");
	}
	return check_program(args, err) && check_pipes(&args->program.argv, err) &&
	       check_server(args, err) && check_ready(&args->program, err);
}

bool tb_check_plan(const struct tb_args *args, const struct tb_plan *plan, struct tb_error *err)
{
	const char *by = args->rules.by;
	if (!by || tb_plan_varies(plan, by))
		return true;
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

static bool fail_for(const struct tb_row *row, struct tb_error *err)
{
	char *id = tb_id_as_typed(row->id);
	tb_error_cause(err, "could not measure %s: %s", id, row->reason);
	free(id);
	return tb_fail_fix(err, "%s", tb_text_or(row->fix, ""));
}

/* A case that only the new side can run yet. */
static bool is_base_of_added(const struct tb_report *report, const struct tb_row *row)
{
	TB_EACH(comparison, &report->comparisons)
		if (comparison->verdict == TB_ADDED && tb_equal(comparison->base_id, row->id))
			return report->gate.judged_any;
	return false;
}

bool tb_check_all_measured(const struct tb_args *args, const struct tb_runner *runner,
			   const struct tb_report *report, struct tb_error *err)
{
	TB_EACH(row, &report->results)
		if (row->status == TB_FAILED && !is_base_of_added(report, row))
			return fail_for(row, err);
	const struct tb_row *skipped = skip_that_matters(args, runner, report);
	if (skipped)
		return fail_for(skipped, err);
	if (any_measured(report, NULL))
		return true;
	tb_error_cause(err, "no row was measured");
	return tb_fail_fix(err, "check --filter and --exclude");
}

int tb_limits_status(const struct tb_report *report, int status, struct tb_error *err)
{
	const struct tb_tuning *tuning = &report->tuning;
	if (tuning->limits.count == 0 || tuning->answer < TB_OVER_LIMITS)
		return status;
	if (tuning->answer == TB_OVER_LIMITS) {
		tb_error_cause(err, "no setting meets the limits");
		tb_error_fix(err, "loosen --limit, or give more values to try");
		return TB_EXIT_JUDGED;
	}
	TB_EACH(candidate, &tuning->candidates)
		if (tb_equal(candidate->limits, tb_limit_status_names[TB_MET]))
			return status;
	tb_error_cause(err, "no setting is within the limits with confidence");
	tb_error_fix(err, "give more --rounds");
	return TB_EXIT_FAILED;
}
