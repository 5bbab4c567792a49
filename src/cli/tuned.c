#include "cli/tuned.h"

#include "cli/input.h"
#include "cli/setup.h"
#include "cli/tuned_env.h"
#include "judge/differences.h"
#include "os/cpuset.h"
#include "os/environment.h"
#include "os/os.h"
#include "probe/runtimes/settings.h"
#include "util/secrets.h"

static bool check_options(const struct tb_args *args, struct tb_error *err)
{
	if (!args->pin && !tb_was_given(args, &args->workers))
		return true;
	tb_error_cause(err,
		       "--tuned applies what was measured, which --pin and --workers would change");
	return tb_fail_fix(err, "leave them out, or give --workers to tbench tune");
}

static bool is_this_machine(const struct tb_report *report, const struct tb_machine *machine)
{
	struct tb_report *here = tb_report_new(TB_PROBE_REPORT, &(struct tb_strings){ 0 }, NULL);
	here->machine = tb_machine_facts_of(machine);
	bool is_same = tb_same_machine(report, here) &&
		       report->machine.budget.max_threads == here->machine.budget.max_threads;
	tb_report_free(here);
	return is_same;
}

/* False if they are not all allowed here. */
static bool bind_to(const char *cpus, const struct tb_machine *machine)
{
	hwloc_bitmap_t set = tb_cpuset_parse(cpus);
	bool is_bound =
		set && hwloc_bitmap_isincluded(set, machine->budget.allowed) && tb_os_bind(set);
	hwloc_bitmap_free(set);
	return is_bound;
}

static void add_doubts(struct tb_strings *doubts, const struct tb_args *args,
		       const struct tb_report *report, const struct tb_machine *machine)
{
	const struct tb_tuning *tuning = &report->tuning;
	bool places_workers = tb_program_mentions(&args->program, TB_WORKERS);
	if (!is_this_machine(report, machine))
		tb_strings_add(doubts, "was tuned on a different machine, or with different CPUs; "
				       "run tbench tune here");
	if (tuning->answer == TB_UNCONFIRMED)
		tb_strings_add(
			doubts,
			"has settings that were never confirmed; run tbench tune to its end");
	else if (tuning->answer > TB_UNCONFIRMED)
		tb_strings_add(
			doubts,
			"recommends no settings, so the program gets those that stood for today's");
	if (tuning->workers > 1 && !places_workers && !tb_was_given(args, &args->worker))
		tb_strings_take(
			doubts,
			tb_format("was measured with %g workers, and this starts one; start "
				  "them all with --worker I, or write {workers} in the command",
				  tuning->workers));
}

static void take_variable(const char *name, const char *value, const struct tb_strings *env,
			  struct tb_dict *settings, struct tb_strings *doubts)
{
	const char *own = tb_env_get(env, name);
	char *plain = tb_plain_part(name, value);
	bool is_secret = strstr(value, TB_MASK_WORD);
	if (plain && !strstr(plain, TB_MASK_WORD))
		tb_dict_set_text(settings, name, plain);
	/* A secret is not in the file, so the user's own value stands for it. */
	if (is_secret && !own)
		tb_strings_take(doubts, tb_format("does not hold the secret in %s; set that "
						  "variable yourself",
						  name));
	if (!is_secret && !tb_equal(plain, value) && !tb_equal(own, value)) {
		char *assignment = tb_setting_for_shell(name, value);
		tb_strings_take(doubts,
				tb_format("has a value that could choose which code runs, so it "
					  "is left out; if you trust it, set it yourself: %s",
					  assignment));
		free(assignment);
	}
	free(plain);
}

static void take_variables(const struct tb_tuning *tuning, const struct tb_strings *env,
			   struct tb_dict *settings, struct tb_strings *doubts)
{
	TB_EACH(variable, &tuning->env) {
		char *value = tb_entry_show(variable);
		if (value)
			take_variable(variable->name, value, env, settings, doubts);
		free(value);
	}
}

static void say_what_is_set(const struct tb_args *args, const struct tb_dict *settings,
			    const struct tb_dict *placeholders, const char *cpus)
{
	struct tb_text all = { 0 };
	TB_EACH(setting, settings)
		tb_text_add(&all, " %s=%s", setting->name, setting->text);
	TB_EACH(placeholder, placeholders) {
		char *value = tb_entry_show(placeholder);
		if (value && tb_program_mentions(&args->program, placeholder->name))
			tb_text_add(&all, " {%s}=%s", placeholder->name, value);
		free(value);
	}
	if (cpus)
		tb_text_add(&all, " CPUs %s", cpus);
	tb_say("%s sets%s", args->tuned, tb_text_or(all.data, " nothing"));
	free(all.data);
}

static int apply(const struct tb_args *args, const struct tb_report *report,
		 const struct tb_machine *machine, struct tb_dict *settings, struct tb_error *err)
{
	const struct tb_tuning *tuning = &report->tuning;
	struct tb_strings doubts = { 0 };
	add_doubts(&doubts, args, report, machine);
	take_variables(tuning, &machine->env, settings, &doubts);
	bool is_bound = tuning->cpus && bind_to(tuning->cpus, machine);
	if (tuning->cpus && !is_bound)
		tb_strings_add(&doubts,
			       "names CPUs that are not allowed here, so the program is not bound");
	TB_EACH(doubt, &doubts)
		if (!args->quiet || args->strict)
			tb_say("warning: %s %s", args->tuned, *doubt);
	bool refuses = args->strict && doubts.count > 0;
	tb_strings_free(&doubts);
	if (!refuses && !args->quiet)
		say_what_is_set(args, settings, &tuning->axes, is_bound ? tuning->cpus : NULL);
	if (!refuses)
		return TB_EXIT_OK;
	tb_error_cause(err, "--strict: the program was not started, because of the warnings");
	return TB_EXIT_JUDGED;
}

static bool fill_in(const struct tb_args *args, const struct tb_tuning *tuning,
		    struct tb_strings *command, struct tb_error *err)
{
	TB_EACH(axis, &tuning->axes) {
		if (axis->text && strstr(axis->text, TB_MASK_WORD) &&
		    tb_program_mentions(&args->program, axis->name)) {
			tb_error_cause(err, "%s does not hold the secret in {%s}", args->tuned,
				       axis->name);
			return tb_fail_fix(err, "write its value in the command");
		}
	}
	struct tb_dict values = tb_dict_copy(&tuning->axes);
	tb_dict_set_number(&values, TB_WORKER, (double)args->worker);
	TB_EACH(word, &args->program.argv)
		tb_strings_take(command, tb_dict_substitute(&values, *word));
	tb_dict_free(&values);
	return true;
}

int tb_take_tuned(const struct tb_args *args, struct tb_strings *command, struct tb_dict *settings,
		  struct tb_error *err)
{
	struct tb_report *report =
		check_options(args, err) ? tb_load_input(args, args->tuned, err) : NULL;
	if (!report)
		return TB_EXIT_USAGE;
	struct tb_machine machine = { 0 };
	int status = TB_EXIT_USAGE;
	if (!TB_PRESENT(report->tuning)) {
		tb_error_cause(err, "%s holds no tuned settings", args->tuned);
		tb_error_fix(err, "write one with tbench tune -o FILE -- COMMAND");
	} else if (fill_in(args, &report->tuning, command, err)) {
		status = tb_read_chosen_machine(&machine, args, err);
	}
	if (status == TB_EXIT_OK)
		status = apply(args, report, &machine, settings, err);
	tb_machine_free(&machine);
	tb_report_free(report);
	return status;
}
