/* tbench compare: reads the reports, chooses how to compare, and gives the gate's status. */
#include "judge/compare.h"

#include <math.h>

#include "advice/advice.h"
#include "advice/card.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/keep.h"
#include "cli/output.h"
#include "judge/fleet.h"
#include "judge/hardware.h"
#include "judge/measures.h"
#include "judge/traces.h"
#include "judge/watches.h"
#include "report/id.h"

struct inputs {
	struct tb_reports reports, baselines;
	struct tb_strings hosts;
};

static bool check_mode(const struct tb_args *args, struct tb_error *err)
{
	bool has_baselines = args->baselines.count > 0;
	if ((args->fleet && (args->rules.by || has_baselines)) ||
	    (args->rules.by && has_baselines)) {
		tb_error_cause(err, "--fleet, --by and --baseline each choose the base");
		return tb_fail_fix(err, "give only one of them");
	}
	if (args->rules.prices.count && (args->fleet || args->rules.by || has_baselines)) {
		tb_error_cause(err, "--price ranks machines, with one report for each");
		return tb_fail_fix(err, "leave out --fleet, --by and --baseline");
	}
	if (!args->hosts || args->fleet)
		return true;
	tb_error_cause(err, "--hosts lists the nodes of a fleet");
	return tb_fail_fix(err, "add --fleet");
}

static bool any_row_has(const struct tb_reports *reports, const char *axis)
{
	TB_EACH(report, reports) {
		TB_EACH(row, &(*report)->results) {
			char *value = tb_row_value(row, axis);
			bool has_value = value != NULL;
			free(value);
			if (has_value)
				return true;
		}
	}
	return false;
}

static bool has_axis(const struct tb_reports *reports, const char *option, const char *axis,
		     struct tb_error *err)
{
	enum { MOST_SUGGESTED = 64 };
	if (any_row_has(reports, axis))
		return true;
	struct tb_strings known = { 0 };
	TB_EACH(report, reports)
		TB_EACH(row, &(*report)->results)
			TB_EACH(each, &row->axes)
				if (known.count < MOST_SUGGESTED)
					tb_strings_add_once(&known, each->name);
	tb_error_cause(err, "%s: no row has the axis %.100s", option, axis);
	tb_error_fix(
		err,
		"these rows have no axes: compare two files, or for hyperfine use --by command");
	tb_error_suggest(err, axis, (const char *const *)known.items);
	tb_strings_free(&known);
	return false;
}

static bool is_usable_count(const struct tb_args *args, size_t reports)
{
	if (args->rules.by)
		return reports == 1;
	if (args->baselines.count || args->hosts)
		return reports >= 1;
	return reports >= 2;
}

static bool names_any(const struct tb_entry *price, const struct tb_reports *reports,
		      const struct tb_strings *names)
{
	struct tb_entry only = *price;
	struct tb_rules rules = { .prices = { &only, 1 } };
	for (size_t i = 0; i < reports->count; i++)
		if (!isnan(tb_price_of(&rules, reports->items[i], names->items[i])))
			return true;
	return false;
}

static bool check_prices(const struct tb_rules *rules, const struct tb_reports *reports,
			 const struct tb_strings *names, struct tb_error *err)
{
	TB_EACH(price, &rules->prices) {
		if (names_any(price, reports, names))
			continue;
		tb_error_cause(err, "--price: no report is called %.100s", price->name);
		tb_error_suggest(err, price->name, (const char *const *)names->items);
		return false;
	}
	for (size_t i = 0; i < reports->count; i++) {
		if (!isnan(tb_price_of(rules, reports->items[i], names->items[i])))
			continue;
		tb_error_cause(err, "--price: %.100s has no price", names->items[i]);
		return tb_fail_fix(err, "give every machine one, or leave its report out");
	}
	return true;
}

static bool has_prices_for(const struct tb_rules *rules, const struct tb_reports *reports,
			   struct tb_error *err)
{
	struct tb_strings names = tb_short_names(reports);
	bool is_valid = check_prices(rules, reports, &names, err);
	tb_strings_free(&names);
	return is_valid;
}

static bool check_inputs(const struct tb_args *args, const struct tb_reports *reports,
			 struct tb_error *err)
{
	if (!is_usable_count(args, reports->count)) {
		tb_error_cause(err, "tbench compare%s cannot work on %zu report%s",
			       args->rules.by ? " --by" : "", reports->count,
			       tb_plural((double)reports->count));
		return tb_fail_fix(err, "write tbench compare BASE.json NEW.json, or tbench "
					"compare ONE.json --by AXIS");
	}
	if (args->rules.prices.count && !has_prices_for(&args->rules, reports, err))
		return false;
	TB_EACH(axis, &args->best_over)
		if (!has_axis(reports, "--best-over", *axis, err))
			return false;
	return !args->rules.by || has_axis(reports, "--by", args->rules.by, err);
}

static bool read_inputs(const struct tb_args *args, struct inputs *inputs, struct tb_error *err)
{
	if (!check_mode(args, err))
		return false;
	if (args->hosts && !tb_load_hosts(args->hosts, &inputs->hosts, err))
		return false;
	return tb_load_inputs(args, &args->baselines, &inputs->baselines, err) &&
	       tb_load_inputs(args, &args->operands, &inputs->reports, err) &&
	       check_inputs(args, &inputs->reports, err);
}

static void choose_base(const struct tb_args *args, const struct inputs *inputs,
			struct tb_report *into)
{
	struct tb_rules rules = args->rules;
	if (args->fleet) {
		tb_compare_fleet(&inputs->reports, &inputs->hosts, &rules, into);
	} else if (args->baselines.count) {
		tb_compare_with_baselines(&inputs->baselines, &inputs->reports, &rules, into);
	} else if (rules.by) {
		const struct tb_report *run = inputs->reports.items[0];
		/* A run that judged its pairs several times has divided its level already. */
		rules.level = fmin(rules.level, run->judging.level);
		tb_compare_by(run, &rules, into);
	} else {
		tb_compare(&inputs->reports, &rules, into);
	}
}

/* On copies, since --keep stores a report with the rows that it came with. */
static void judge(const struct tb_args *args, const struct inputs *inputs, struct tb_report *into)
{
	if (!args->rules.measures) {
		choose_base(args, inputs, into);
		return;
	}
	struct inputs copies = { tb_with_measures(&inputs->reports, args->rules.measures),
				 tb_with_measures(&inputs->baselines, args->rules.measures),
				 inputs->hosts };
	choose_base(args, &copies, into);
	tb_reports_free(&copies.reports);
	tb_reports_free(&copies.baselines);
}

/* From their samples, so that a report from before there were cards gets one too. */
static void add_cards(const struct inputs *inputs, struct tb_report *into)
{
	const struct tb_reports *reports = &inputs->reports;
	if (!(into->hardware.count || tb_any_decisive(&into->differences)) ||
	    into->reports.count != reports->count)
		return;
	for (size_t i = 0; i < reports->count; i++)
		tb_make_card(reports->items[i], &into->reports.items[i].summary);
}

static struct tb_report *make_report(const struct tb_args *args, const struct inputs *inputs)
{
	struct tb_report *report = tb_report_new(TB_COMPARE_REPORT, &args->typed, args->label);
	report->wants_details = args->details;
	judge(args, inputs, report);
	tb_warn_of_unmatched_rules(args, report);
	tb_advise(report, TB_ON_JUDGED);
	if (args->fleet)
		return report;
	add_cards(inputs, report);
	/* The last report's rows come along, for the curves and for the trackers' formats. */
	const struct tb_report *last = inputs->reports.items[inputs->reports.count - 1];
	tb_record_copy(&tb_machine_type, &report->machine, &last->machine);
	TB_EACH(row, &last->results)
		*TB_PUSH(&report->results) = tb_row_copy(row);
	return report;
}

static bool all_are_probes(const struct tb_reports *reports)
{
	TB_EACH(report, reports)
		if ((*report)->kind != TB_PROBE_REPORT)
			return false;
	return true;
}

/* Comparing nothing is a failure even without --gate. */
static bool check_judged(const struct tb_args *args, const struct inputs *inputs,
			 const struct tb_report *report, struct tb_error *err)
{
	const struct tb_gate *gate = &report->gate;
	if (gate->lacks_baseline) {
		if (args->rules.allow & TB_ALLOW_NO_BASELINE)
			return true;
		tb_error_cause(err, "there is no baseline");
		return tb_fail_fix(err, "on a first run, add --allow no-baseline");
	}
	if (gate->judged_any || report->hardware.count || all_are_probes(&inputs->reports))
		return true;
	tb_error_cause(err, "the reports have no measured row in common");
	return tb_fail_fix(err, "run them with the same options, or use --best-over threads");
}

static int compare(const struct tb_args *args, const struct inputs *inputs, struct tb_error *err)
{
	struct tb_report *report = make_report(args, inputs);
	int status = tb_deliver(args, report, err);
	if (status != TB_EXIT_FAILED)
		status = tb_gate_status(report, status, err);
	if (status != TB_EXIT_FAILED && !check_judged(args, inputs, report, err))
		status = TB_EXIT_FAILED;
	TB_EACH(judged, &inputs->reports)
		if (!tb_keep(args, report, *judged, &inputs->baselines, err))
			status = TB_EXIT_FAILED;
	tb_report_free(report);
	return status;
}

static bool all_are_watches(const struct tb_reports *reports)
{
	TB_EACH(report, reports)
		if (!TB_PRESENT((*report)->watch) || !TB_PRESENT((*report)->watch.time))
			return false;
	return true;
}

static int compare_watches(const struct tb_args *args, const struct inputs *inputs,
			   struct tb_error *err)
{
	const struct tb_reports *reports = &inputs->reports;
	if (reports->count != 2 || args->rules.gate || args->fleet || args->baselines.count ||
	    args->rules.prices.count) {
		tb_error_cause(err,
			       "a watch is a single run, so two can be compared, but none judged");
		tb_error_fix(err, "write tbench compare BEFORE.json AFTER.json, or gate with "
				  "tbench run -- COMMAND");
		return TB_EXIT_USAGE;
	}
	struct tb_report *report = tb_report_new(TB_COMPARE_REPORT, &args->typed, args->label);
	tb_compare_watches(reports->items[0], reports->items[1], report);
	tb_record_copy(&tb_machine_type, &report->machine, &reports->items[1]->machine);
	int status = tb_deliver(args, report, err);
	tb_report_free(report);
	return status;
}

static size_t count_traces(const struct tb_reports *reports)
{
	size_t count = 0;
	TB_EACH(report, reports)
		count += (*report)->kind == TB_TRACE_REPORT;
	return count;
}

static int compare_traces(const struct tb_args *args, const struct inputs *inputs,
			  struct tb_error *err)
{
	const struct tb_reports *reports = &inputs->reports, *baselines = &inputs->baselines;
	if (count_traces(reports) + count_traces(baselines) != 2 ||
	    reports->count + baselines->count != 2 || args->fleet || args->keep ||
	    args->rules.prices.count) {
		tb_error_cause(err, "a profiler's trace is compared only with one other trace");
		tb_error_fix(
			err,
			"write tbench compare BEFORE AFTER; for a job's ranks, use tbench show");
		return TB_EXIT_USAGE;
	}
	struct tb_report *report = tb_report_new(TB_COMPARE_REPORT, &args->typed, args->label);
	const struct tb_report *new = reports->items[reports->count - 1];
	int status = TB_EXIT_USAGE;
	if (tb_compare_traces((baselines->count ? baselines : reports)->items[0], new, &args->rules,
			      report, err)) {
		TB_EACH(row, &new->results)
			*TB_PUSH(&report->results) = tb_row_copy(row);
		status = tb_deliver(args, report, err);
		status = status == TB_EXIT_FAILED ? status : tb_gate_status(report, status, err);
	}
	tb_report_free(report);
	return status;
}

static int compare_by_kind(const struct tb_args *args, const struct inputs *inputs,
			   struct tb_error *err)
{
	if (count_traces(&inputs->reports) + count_traces(&inputs->baselines) > 0)
		return compare_traces(args, inputs, err);
	return all_are_watches(&inputs->reports) ? compare_watches(args, inputs, err)
						 : compare(args, inputs, err);
}

int tb_command_compare(const struct tb_args *args, struct tb_error *err)
{
	struct inputs inputs = { 0 };
	int status = TB_EXIT_USAGE;
	if (read_inputs(args, &inputs, err) && inputs.reports.items)
		status = compare_by_kind(args, &inputs, err);
	tb_reports_free(&inputs.reports);
	tb_reports_free(&inputs.baselines);
	tb_strings_free(&inputs.hosts);
	return status;
}
