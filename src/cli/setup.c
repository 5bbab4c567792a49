#include "cli/setup.h"

#include <math.h>

#include "advice/advice.h"
#include "cli/output.h"
#include "probe/limits/launch_command.h"
#include "probe/limits/launcher.h"
#include "probe/ranks.h"
#include "probe/runtimes/settings.h"

int tb_count_replays(const struct tb_args *args)
{
	return !!args->source.sysroot + !!args->source.topology + !!args->source.cpuid;
}

int tb_read_chosen_machine(struct tb_machine *machine, const struct tb_args *args,
			   struct tb_error *err)
{
	if (tb_count_replays(args) > 1) {
		tb_error_cause(err, "--sysroot, --topology and --cpuid each name a whole machine");
		tb_error_fix(err, "give only one of them");
		return TB_EXIT_USAGE;
	}
	if (tb_machine_read(machine, &args->source, err))
		return TB_EXIT_OK;
	return tb_count_replays(args) ? TB_EXIT_USAGE : TB_EXIT_FAILED;
}

static bool check_options(const struct tb_args *args, struct tb_error *err)
{
	if (!tb_was_given(args, &args->worker))
		return true;
	if (!tb_was_given(args, &args->workers)) {
		tb_error_cause(err, "--worker needs to know how many workers there are");
		return tb_fail_fix(err, "give --workers N too");
	}
	if (args->worker < args->workers)
		return true;
	tb_error_cause(err, "--worker %u is not one of %u workers", (unsigned)args->worker,
		       (unsigned)args->workers);
	return tb_fail_fix(err, "count --worker from 0 to %u", (unsigned)args->workers - 1);
}

static bool is_exec(const struct tb_args *args)
{
	return args->program.argv.count > 0;
}

static const struct tb_share *smallest(const struct tb_shares *shares)
{
	const struct tb_share *least = &shares->items[0];
	TB_EACH(share, shares)
		if (share->threads < least->threads)
			least = share;
	return least;
}

/* Only exec follows a launcher unasked. --print answers for all workers, whatever started it. */
static void choose_share(struct tb_setup *setup, const struct tb_args *args)
{
	bool follows_launcher = is_exec(args) && !tb_was_given(args, &args->workers);
	struct tb_division division =
		tb_divide(&setup->machine, follows_launcher ? 0 : (unsigned)args->workers);
	double worker = args->print && division.shares.count > 1 ? NAN : division.own;
	if (tb_was_given(args, &args->worker))
		worker = (double)args->worker;
	setup->shares = division.shares;
	setup->share_is_known = worker < (double)setup->shares.count;
	setup->share = setup->share_is_known ? &setup->shares.items[(size_t)worker]
					     : smallest(&setup->shares);
}

/* NAN if that is not known. */
static double count_copies(struct tb_setup *setup, const struct tb_args *args,
			   const struct tb_launch_command *command)
{
	/* --workers with no worker of its own counts those very copies. */
	if (tb_was_given(args, &args->workers) && (!setup->share_is_known || args->workers == 1))
		return 1;
	if (command->one_per_gpu && !TB_PRESENT(setup->machine.cuda))
		tb_machine_find_gpus(&setup->machine, args->driver_timeout);
	if (command->one_per_gpu && setup->machine.cuda.devices.count)
		return (double)setup->machine.cuda.devices.count;
	return command->one_per_cpu ? setup->machine.budget.allowed_cpus : command->copies;
}

/* With nothing divided yet, a launcher's copies have the job's whole grant, and not one task's. */
static void divide_among_copies(struct tb_wanted *wanted, const struct tb_setup *setup,
				bool is_pinned, double copies)
{
	if (setup->shares.count == 1 && !is_pinned) {
		struct tb_shares whole =
			tb_split_capped(&setup->machine, setup->machine.budget.host_cap, 1);
		wanted->threads = whole.items->threads;
		wanted->max_threads = whole.items->max_threads;
		tb_shares_free(&whole);
	}
	wanted->threads = (unsigned)fmax(1, floor(wanted->threads / copies));
	wanted->max_threads = (unsigned)fmax(1, floor(wanted->max_threads / copies));
}

static void choose_settings(struct tb_setup *setup, const struct tb_args *args)
{
	const struct tb_share *share = setup->share;
	struct tb_launch_command command =
		tb_launch_command_of(&args->program.argv, &setup->machine.env);
	double copies = count_copies(setup, args, &command);
	bool was_told = args->workers > 1 || setup->machine.budget.is_overridden;
	struct tb_wanted wanted = { share->threads, args->pin ? share->threads : share->max_threads,
				    /* A variable would crowd a copy that is bound to one core. */
				    .is_exact = was_told && !command.binds };
	if (copies > 1)
		divide_among_copies(&wanted, setup, args->pin, copies);
	if (!isnan(copies))
		setup->settings = tb_settings(&setup->machine, wanted);
	setup->facts = (struct tb_share_facts){
		.threads = wanted.threads,
		.max_threads = wanted.max_threads,
		.sharers = setup->shares.sharers,
		.room = setup->shares.room,
		.cap = setup->shares.cap,
		.undivided_launcher = isnan(copies) ? command.name : NULL,
		.launcher_is_server = command.is_server,
	};
}

int tb_setup_make(struct tb_setup *setup, const struct tb_args *args, bool with_gpus,
		  struct tb_error *err)
{
	*setup = (struct tb_setup){ 0 };
	if (!check_options(args, err))
		return TB_EXIT_USAGE;
	int status = tb_read_chosen_machine(&setup->machine, args, err);
	if (status != TB_EXIT_OK)
		return status;
	/* The GPUs decide only which cores a rank gets. */
	bool places_ranks = args->pin && tb_launcher_of(&setup->machine.env).local_ranks > 1;
	if (with_gpus || args->workers > 1 || places_ranks)
		tb_machine_find_gpus(&setup->machine, args->driver_timeout);
	choose_share(setup, args);
	choose_settings(setup, args);
	return TB_EXIT_OK;
}

struct tb_report *tb_setup_report(const struct tb_setup *setup, const struct tb_args *args)
{
	struct tb_report *report = tb_report_new(TB_PROBE_REPORT, &args->typed, args->label);
	report->machine = tb_machine_facts_of(&setup->machine);
	report->settings = tb_dict_copy(&setup->settings);
	report->share = setup->facts;
	if (tb_was_given(args, &args->workers))
		for (size_t worker = 0; worker < setup->shares.count; worker++)
			*TB_PUSH(&report->workers) = tb_share_facts(&setup->shares, worker);
	return report;
}

int tb_setup_apply(struct tb_setup *setup, const struct tb_args *args, bool pinning,
		   struct tb_error *err)
{
	tb_apply_settings(&setup->machine.env, &setup->settings);
	struct tb_report *report = tb_setup_report(setup, args);
	report->share.is_applied = true;
	tb_advise(report, pinning ? TB_ON_EXEC | TB_ON_PINNING : TB_ON_EXEC);
	if (!args->quiet || args->strict)
		tb_say_warnings(report);
	int status = tb_strict_status(args, report, err);
	tb_report_free(report);
	return status;
}

void tb_setup_free(struct tb_setup *setup)
{
	tb_dict_free(&setup->settings);
	tb_shares_free(&setup->shares);
	tb_machine_free(&setup->machine);
}
