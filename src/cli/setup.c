#include "cli/setup.h"

#include <math.h>

#include "advice/advice.h"
#include "cli/output.h"
#include "probe/limits/launcher.h"
#include "probe/runtimes/variables.h"

static int count_replays(const struct tb_machine_source *source)
{
	return !!source->sysroot + !!source->topology + !!source->cpuid;
}

static bool check_options(const struct tb_args *args, struct tb_error *err)
{
	if (count_replays(&args->source) > 1) {
		tb_error_cause(err, "--sysroot, --topology and --cpuid each name a whole machine");
		return tb_fail_fix(err, "give only one of them");
	}
	if (args->worker == TB_NO_WORKER || args->worker < args->workers)
		return true;
	tb_error_cause(err, "--worker %u is not one of %u workers", (unsigned)args->worker,
		       (unsigned)args->workers);
	return tb_fail_fix(err, "give --workers N too, and count --worker from 0 to N-1");
}

static void choose_share(struct tb_setup *setup, const struct tb_args *args)
{
	struct tb_launcher launcher = tb_launcher_of(&setup->machine.env);
	double worker = args->worker != TB_NO_WORKER ? (double)args->worker
			: setup->shares.count == 1   ? 0
			: args->print		     ? NAN
						     : launcher.local_rank;
	setup->share_is_known = worker < (double)setup->shares.count;
	setup->share = &setup->shares.items[setup->share_is_known ? (size_t)worker : 0];
	TB_EACH(share, &setup->shares)
		if (!setup->share_is_known && share->threads < setup->share->threads)
			setup->share = share;
}

int tb_setup_make(struct tb_setup *setup, const struct tb_args *args, bool with_gpus,
		  struct tb_error *err)
{
	*setup = (struct tb_setup){ 0 };
	if (!check_options(args, err))
		return TB_EXIT_USAGE;
	if (!tb_machine_read(&setup->machine, &args->source, err))
		return count_replays(&args->source) ? TB_EXIT_USAGE : TB_EXIT_FAILED;
	if (with_gpus || args->workers > 1)
		tb_machine_find_gpus(&setup->machine, args->timeout);
	setup->shares = tb_split_budget(&setup->machine, (unsigned)TB_MAX(args->workers, 1));
	choose_share(setup, args);
	setup->settings =
		tb_settings(&setup->machine, setup->share->threads,
			    args->pin ? setup->share->threads : setup->share->max_threads);
	return TB_EXIT_OK;
}

struct tb_report *tb_setup_report(const struct tb_setup *setup, const struct tb_args *args)
{
	struct tb_report *report =
		tb_report_new("probe", &args->typed, args->label, tb_machine_json(&setup->machine));
	tb_json_set_copy(report->json, "settings", setup->settings);
	if (args->workers)
		tb_json_set(report->json, "workers", tb_shares_json(&setup->shares));
	return report;
}

int tb_setup_apply(struct tb_setup *setup, const struct tb_args *args, bool pinning,
		   struct tb_error *err)
{
	tb_apply_settings(&setup->machine.env, setup->settings);
	struct tb_report *report = tb_setup_report(setup, args);
	tb_advise(report, "exec");
	if (pinning)
		tb_advise(report, "pin");
	TB_EACH_JSON(finding, tb_json_at(report->json, "findings")) {
		if (tb_equal(tb_json_text(finding, "severity"), "info") ||
		    (args->quiet && !args->strict))
			continue;
		tb_say("warning: %s [%s]", tb_json_text(finding, "message"),
		       tb_json_text(finding, "id"));
		tb_say("    fix: %s", tb_json_text(finding, "fix"));
	}
	int status = tb_strict_status(args, report, err);
	tb_report_free(report);
	return status;
}

void tb_setup_free(struct tb_setup *setup)
{
	cJSON_Delete(setup->settings);
	tb_shares_free(&setup->shares);
	tb_machine_free(&setup->machine);
}
