#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"

int tb_command_show(const struct tb_args *args, struct tb_error *err)
{
	if (args->operands.count != 1) {
		tb_error_cause(err, "tbench show takes one report, and got %zu",
			       args->operands.count);
		tb_error_fix(err, "write tbench show REPORT; for several, use tbench compare");
		return TB_EXIT_USAGE;
	}
	struct tb_report *report = tb_load_input(args, args->operands.items[0], err);
	int status = report ? tb_deliver(args, report, err) : TB_EXIT_USAGE;
	tb_report_free(report);
	return status;
}
