#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "judge/measures.h"
#include "judge/row_histories.h"

static bool is_emptied_by_filter(const struct tb_filter *filter, const struct tb_report *report)
{
	if (filter->wanted.count == 0 && filter->unwanted.count == 0)
		return false;
	if (tb_report_is_rowless(report))
		return false;
	return report->results.count == 0 && report->comparisons.count == 0;
}

static int show(const struct tb_args *args, struct tb_report *report, struct tb_error *err)
{
	tb_warn_of_unmatched_patterns(args);
	int status = tb_deliver(args, report, err);
	if (status == TB_EXIT_FAILED || !is_emptied_by_filter(&args->filter, report))
		return status;
	if (!args->strict) {
		tb_say("warning: --filter and --exclude leave no row");
		return status;
	}
	tb_error_cause(err, "--strict: --filter and --exclude leave no row");
	tb_error_fix(err, "see the rows' ids with tbench show REPORT --format csv");
	return TB_EXIT_JUDGED;
}

static int show_history(const struct tb_args *args, struct tb_reports *reports,
			struct tb_error *err)
{
	struct tb_report *report = tb_report_new(TB_HISTORY_REPORT, &args->typed, NULL);
	unsigned measures =
		args->rules.measures ? args->rules.measures : tb_measures_judged(reports);
	int status = TB_EXIT_USAGE;
	TB_EACH(each, reports)
		tb_choose_measures(*each, measures);
	tb_add_histories(reports, &args->rules, report);
	if (report->history.count > 0) {
		status = tb_deliver(args, report, err);
	} else {
		tb_error_cause(err, "%s: no .json file in it has a measured row",
			       args->operands.items[0]);
		tb_error_fix(err, "fill it with tbench run --baseline DIR --keep, and check "
				  "--filter and --exclude");
	}
	tb_report_free(report);
	return status;
}

static int show_folder(const struct tb_args *args, struct tb_error *err)
{
	struct tb_reports reports = { 0 };
	int status = tb_load_inputs(args, &args->operands, &reports, err)
			     ? show_history(args, &reports, err)
			     : TB_EXIT_USAGE;
	tb_reports_free(&reports);
	return status;
}

int tb_command_show(const struct tb_args *args, struct tb_error *err)
{
	if (args->operands.count == 0) {
		tb_error_cause(err, "tbench show takes a report, a folder or traces, and got none");
		tb_error_fix(err, "write tbench show REPORT");
		return TB_EXIT_USAGE;
	}
	if (args->operands.count == 1 && tb_is_folder(args->operands.items[0]))
		return show_folder(args, err);
	struct tb_report *report = args->operands.count == 1
					   ? tb_load_input(args, args->operands.items[0], err)
					   : tb_load_ranks(&args->operands, err);
	if (report)
		report->wants_details = args->details || args->filter.wanted.count > 0;
	int status = report ? show(args, report, err) : TB_EXIT_USAGE;
	tb_report_free(report);
	return status;
}
