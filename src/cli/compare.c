#include "report/compare.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"

int tb_command_compare(const struct tb_args *args, struct tb_error *err)
{
	if (args->operands.count != 2) {
		tb_error_cause(err, "tbench compare takes two reports, and got %zu",
			       args->operands.count);
		tb_error_fix(err, "write tbench compare BASE.json NEW.json");
		return TB_EXIT_USAGE;
	}
	struct tb_report *base = tb_load_input(args, args->operands.items[0], err);
	struct tb_report *other = base ? tb_load_input(args, args->operands.items[1], err) : NULL;
	int status = TB_EXIT_USAGE;
	if (other) {
		struct tb_report *report =
			tb_report_new("compare", &args->typed, NULL,
				      cJSON_Duplicate(tb_report_machine(other), true));
		size_t tested = tb_compare(base, other, report);
		status = tb_deliver(args, report, err);
		if (status == TB_EXIT_OK && tested == 0) {
			tb_error_cause(err, "the reports have no measured row in common");
			tb_error_fix(err, "run both with the same benchmarks and --threads");
			status = TB_EXIT_FAILED;
		}
		tb_report_free(report);
	}
	tb_report_free(other);
	tb_report_free(base);
	return status;
}
