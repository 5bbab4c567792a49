#include "advice/advice.h"
#include "cli/commands.h"
#include "cli/output.h"

static int print_answer(const struct tb_args *args, const struct tb_machine *machine,
			const struct tb_report *report, struct tb_error *err)
{
	if (!tb_write_outputs(args, report, err) ||
	    !tb_print(tb_format("%u\n", machine->budget.threads), err))
		return TB_EXIT_FAILED;
	return tb_strict_status(args, report, err);
}

int tb_command_probe(const struct tb_args *args, struct tb_error *err)
{
	struct tb_machine machine;
	int status = TB_EXIT_FAILED;
	if (tb_machine_read(&machine, &args->source, err)) {
		if (!args->print)
			tb_machine_find_gpus(&machine, args->timeout);
		struct tb_report *report = tb_report_new("probe", &args->typed, args->label,
							 tb_machine_json(&machine));
		tb_advise(report);
		status = args->print ? print_answer(args, &machine, report, err)
				     : tb_deliver(args, report, err);
		tb_report_free(report);
	}
	tb_machine_free(&machine);
	return status;
}
