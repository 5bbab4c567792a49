#include "cli/input.h"

#include "report/read.h"

struct tb_report *tb_load_input(const struct tb_args *args, const char *path, struct tb_error *err)
{
	struct tb_report *report = tb_report_load(path, err);
	if (!report)
		return NULL;
	bool needs_rows = !tb_report_is(report, "probe") && !tb_report_is(report, "watch") &&
			  !tb_report_is(report, "compare");
	if (needs_rows && report->results.count == 0) {
		tb_error_cause(err, "%s: it has no rows", report->path);
		tb_error_fix(err, "check that the job that wrote it ran its benchmarks");
		tb_report_free(report);
		return NULL;
	}
	tb_report_filter(report, &args->filter);
	return report;
}
