#include <math.h>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "judge/differences.h"

struct inputs {
	struct tb_reports reports, baselines;
	struct tb_strings hosts;
};

static bool check_mode(const struct tb_args *args, struct tb_error *err)
{
	if (args->fleet + !!args->rules.by + !!args->baselines.count > 1) {
		tb_error_cause(err, "--fleet, --by and --baseline each choose the base");
		return tb_fail_fix(err, "give only one of them");
	}
	if (!args->hosts || args->fleet)
		return true;
	tb_error_cause(err, "--hosts lists the nodes of a fleet");
	return tb_fail_fix(err, "add --fleet");
}

static bool has_axis(const struct tb_reports *reports, const char *option, const char *axis,
		     struct tb_error *err)
{
	struct tb_strings known = { 0 };
	TB_EACH(report, reports)
		TB_EACH(row, &(*report)->results)
			TB_EACH_JSON(each, row->axes)
				if (known.count < 64 || tb_equal(each->string, axis))
					tb_strings_add_once(&known, each->string);
	bool found = tb_strings_has(&known, axis);
	if (!found) {
		tb_error_cause(err, "%s: no row has the axis %.100s", option, axis);
		tb_error_fix(err, "these rows have no axes: compare two files instead");
		tb_error_suggest(err, axis, (const char *const *)known.items);
	}
	tb_strings_free(&known);
	return found;
}

static bool check_inputs(const struct tb_args *args, const struct tb_reports *reports,
			 struct tb_error *err)
{
	size_t count = reports->count;
	if (args->rules.by ? count != 1
			   : count < (args->baselines.count || args->hosts ? 1U : 2U)) {
		tb_error_cause(err, "tbench compare%s cannot work on %zu report%s",
			       args->rules.by ? " --by" : "", count, tb_plural((double)count));
		return tb_fail_fix(err, "write tbench compare BASE.json NEW.json, or tbench "
					"compare ONE.json --by AXIS");
	}
	TB_EACH(axis, &args->best_over)
		if (!has_axis(reports, "--best-over", *axis, err))
			return false;
	return !args->rules.by || has_axis(reports, "--by", args->rules.by, err);
}

/* Returns SIZE_MAX when there is no baseline to use, which is for the gate to weigh. */
static size_t compare_with_baselines(const struct inputs *inputs, const struct tb_rules *rules,
				     struct tb_report *into)
{
	struct tb_reports matching = { 0 }, sides = { 0 };
	size_t tested = SIZE_MAX;
	TB_EACH(baseline, &inputs->baselines)
		if (tb_same_machine(*baseline, inputs->reports.items[0]))
			*TB_PUSH(&matching) = *baseline;
	/* With none that matches, another machine's still shows what differs. */
	if (matching.count == 0 && inputs->baselines.count &&
	    (!(rules->allow & TB_ALLOW_NO_BASELINE) || (rules->allow & TB_ALLOW_MACHINE)))
		*TB_PUSH(&matching) = inputs->baselines.items[inputs->baselines.count - 1];
	if (matching.count) {
		*TB_PUSH(&sides) = tb_pool_baselines(&matching);
		TB_EACH(report, &inputs->reports)
			*TB_PUSH(&sides) = *report;
		tested = tb_compare(&sides, rules, into);
	} else {
		tb_json_set(into->json, "comparisons", cJSON_CreateArray());
		tb_add_gate(into, &(struct tb_pairs){ 0 },
			    &(struct tb_circumstances){ .no_baseline = true }, rules);
	}
	free(matching.items);
	free(sides.items);
	return tested;
}

static size_t fill_report(const struct tb_args *args, const struct inputs *inputs,
			  struct tb_report *into)
{
	const struct tb_report *first = inputs->reports.items[0];
	struct tb_rules rules = args->rules;
	if (args->fleet)
		return tb_compare_fleet(&inputs->reports, &inputs->hosts, &rules, into);
	if (args->baselines.count)
		return compare_with_baselines(inputs, &rules, into);
	if (!rules.by)
		return tb_compare(&inputs->reports, &rules, into);
	/* A run that looked several times has already shared its level among the looks. */
	rules.level = fmin(rules.level, tb_json_number(first->json, "judging.level"));
	return tb_compare_by(first, &rules, into);
}

static bool all_are_probes(const struct tb_reports *reports)
{
	TB_EACH(report, reports)
		if (!tb_report_is(*report, "probe"))
			return false;
	return true;
}

static int compare(const struct tb_args *args, const struct inputs *inputs, struct tb_error *err)
{
	const struct tb_report *last = inputs->reports.items[inputs->reports.count - 1];
	struct tb_report *report =
		tb_report_new("compare", &args->typed, args->label,
			      args->fleet ? NULL : cJSON_Duplicate(tb_report_machine(last), true));
	size_t tested = fill_report(args, inputs, report);
	/* The last report's rows come along, for the curves and for the trackers' formats. */
	for (size_t i = 0; !args->fleet && i < last->results.count; i++)
		*TB_PUSH(&report->results) = tb_row_copy(&last->results.items[i]);
	int status = tb_deliver(args, report, err);
	if (status != TB_EXIT_FAILED)
		status = tb_gate_status(args, report, status, err);
	bool nothing_judged =
		tested == 0 ? !all_are_probes(&inputs->reports)
			    : tested == SIZE_MAX && !(args->rules.allow & TB_ALLOW_NO_BASELINE);
	if (status != TB_EXIT_FAILED && nothing_judged) {
		tb_error_cause(err, "%s",
			       tested ? "there is no baseline"
				      : "the reports have no measured row in common");
		tb_error_fix(err, "%s",
			     tested ? "on a first run, add --allow no-baseline"
				    : "run them with the same options, or use --best-over threads");
		status = TB_EXIT_FAILED;
	}
	tb_report_free(report);
	return status;
}

/* An empty list is more likely a failed export than a fleet, and would let every gate pass. */
static bool load_hosts(const char *given, struct tb_strings *hosts, struct tb_error *err)
{
	if (!tb_load_hosts(given, hosts, err))
		return false;
	if (hosts->count)
		return true;
	tb_error_cause(err, "--hosts %.200s names no host", given);
	return tb_fail_fix(err, "give a file with one host on each line, or a list such as n1,n2");
}

int tb_command_compare(const struct tb_args *args, struct tb_error *err)
{
	struct inputs inputs = { 0 };
	bool ready = check_mode(args, err) &&
		     (!args->hosts || load_hosts(args->hosts, &inputs.hosts, err)) &&
		     tb_load_inputs(args, &args->baselines, &inputs.baselines, err) &&
		     tb_load_inputs(args, &args->operands, &inputs.reports, err) &&
		     check_inputs(args, &inputs.reports, err);
	int status = ready && inputs.reports.items ? compare(args, &inputs, err) : TB_EXIT_USAGE;
	tb_reports_free(&inputs.reports);
	tb_reports_free(&inputs.baselines);
	tb_strings_free(&inputs.hosts);
	return status;
}
