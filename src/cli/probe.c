#include "advice/advice.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/setup.h"
#include "probe/runtimes/settings.h"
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

/* A new string with what --print asks for. */
static char *printed_answer(const char *what, const struct tb_setup *setup)
{
	if (tb_equal(what, "cpus"))
		return cpu_lists(setup);
	if (tb_equal(what, "env"))
		return tb_settings_script(&setup->settings);
	return tb_format("%u\n", setup->share->threads);
}

static int deliver(const struct tb_args *args, struct tb_setup *setup, struct tb_report *report,
		   struct tb_error *err)
{
	if (!args->print)
		return tb_deliver(args, report, err);
	if (!tb_write_outputs(args, report, err) ||
	    !tb_print_and_free(printed_answer(args->print, setup), err))
		return TB_EXIT_FAILED;
	return tb_setup_apply(setup, args, tb_equal(args->print, "cpus"), err);
}

static int answer(const struct tb_args *args, struct tb_setup *setup, struct tb_error *err)
{
	if (args->save && !tb_machine_save(&setup->machine, args->save, err))
		return TB_EXIT_FAILED;
	struct tb_report *report = tb_setup_report(setup, args);
	tb_advise(report, TB_ON_PROBE);
	int status = deliver(args, setup, report, err);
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
