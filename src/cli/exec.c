#include <errno.h>

#include "cli/commands.h"
#include "cli/setup.h"
#include "cli/tuned.h"
#include "os/environment.h"
#include "os/os.h"
#include "probe/runtimes/settings.h"
#include "probe/runtimes/variables.h"
#include "process/spawn.h"

static int pin(struct tb_setup *setup, struct tb_error *err)
{
	if (!setup->share_is_known) {
		tb_error_cause(err, "--pin must know which of the workers this is");
		tb_error_fix(err, "add --worker I, or start it under mpirun or srun");
		return TB_EXIT_USAGE;
	}
	if (tb_os_bind(setup->share->cpus)) {
		char *cpus = tb_cpuset_text(setup->share->cpus);
		tb_dict_set_text(&setup->settings, TB_PINNED_VARIABLE, cpus);
		free(cpus);
		return TB_EXIT_OK;
	}
	tb_error_cause(err, "cannot pin: %s", strerror(errno));
	tb_error_fix(err, "leave --pin out");
	return TB_EXIT_FAILED;
}

static int become(const struct tb_strings *command, const struct tb_dict *settings,
		  struct tb_error *err)
{
	struct tb_strings env = tb_env_of_this_process();
	tb_apply_settings(&env, settings);
	int code = tb_become(command->items, &env);
	tb_strings_free(&env);
	return tb_explain_spawn(command->items[0], code, err);
}

static int become_tuned(const struct tb_args *args, struct tb_error *err)
{
	struct tb_strings command = { 0 };
	struct tb_dict settings = { 0 };
	int status = tb_take_tuned(args, &command, &settings, err);
	if (status == TB_EXIT_OK)
		status = become(&command, &settings, err);
	tb_strings_free(&command);
	tb_dict_free(&settings);
	return status;
}

int tb_command_exec(const struct tb_args *args, struct tb_error *err)
{
	if (args->program.argv.count == 0) {
		tb_error_cause(err, "tbench exec needs a command");
		tb_error_fix(err, "write tbench exec -- python serve.py");
		return TB_EXIT_USAGE;
	}
	if (args->tuned)
		return become_tuned(args, err);
	struct tb_setup setup;
	int status = tb_setup_make(&setup, args, false, err);
	if (status == TB_EXIT_OK)
		status = tb_setup_apply(&setup, args, args->pin, err);
	if (status == TB_EXIT_OK && args->pin)
		status = pin(&setup, err);
	if (status == TB_EXIT_OK)
		status = become(&args->program.argv, &setup.settings, err);
	tb_setup_free(&setup);
	return status;
}
