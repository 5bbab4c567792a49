#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"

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

int tb_command_show(const struct tb_args *args, struct tb_error *err)
{
	if (args->operands.count != 1) {
		tb_error_cause(err, "tbench show takes one report, and got %zu",
			       args->operands.count);
		tb_error_fix(err, "write tbench show REPORT; for several, use tbench compare");
		return TB_EXIT_USAGE;
	}
	struct tb_report *report = tb_load_input(args, args->operands.items[0], err);
	if (report)
		report->wants_details = args->details || args->filter.wanted.count > 0;
	int status = report ? show(args, report, err) : TB_EXIT_USAGE;
	tb_report_free(report);
	return status;
}
