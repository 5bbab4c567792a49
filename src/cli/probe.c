#include "advice/advice.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/setup.h"
#include "probe/runtimes/variables.h"
#include "probe/save.h"

static char *cpu_lists(const struct tb_setup *setup)
{
	struct tb_text lines = { 0 };
	TB_EACH(share, &setup->shares) {
		char *list = tb_cpuset_text(share->cpus);
		if (!setup->share_is_known || share == setup->share)
			tb_text_add(&lines, "%s\n", list);
		free(list);
	}
	return tb_text_take(&lines);
}

static int print_answer(const struct tb_args *args, struct tb_setup *setup, struct tb_error *err)
{
	bool cpus = tb_equal(args->print, "cpus");
	char *answer = cpus			      ? cpu_lists(setup)
		       : tb_equal(args->print, "env") ? tb_settings_script(setup->settings)
						      : tb_format("%u\n", setup->share->threads);
	return tb_print(answer, err) ? tb_setup_apply(setup, args, cpus, err) : TB_EXIT_FAILED;
}

static int answer(const struct tb_args *args, struct tb_setup *setup, struct tb_error *err)
{
	if (args->save && !tb_machine_save(&setup->machine, args->save, err))
		return TB_EXIT_FAILED;
	struct tb_report *report = tb_setup_report(setup, args);
	tb_advise(report, "probe");
	int status = !args->print			   ? tb_deliver(args, report, err)
		     : tb_write_outputs(args, report, err) ? print_answer(args, setup, err)
							   : TB_EXIT_FAILED;
	tb_report_free(report);
	return status;
}

int tb_command_probe(const struct tb_args *args, struct tb_error *err)
{
	struct tb_setup setup;
	int status =
		tb_setup_make(&setup, args, !args->print || args->save || args->outputs.count, err);
	if (status == TB_EXIT_OK)
		status = answer(args, &setup, err);
	tb_setup_free(&setup);
	return status;
}
