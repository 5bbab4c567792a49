#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/keep.h"
#include "cli/options.h"
#include "cli/output.h"
#include "os/environment.h"
#include "os/os.h"
#include "probe/gpu_query.h"
#include "process/child.h"
#include "process/relay.h"
#include "process/signals.h"
#include "run/observe.h"

const struct tb_command tb_commands[] = {
	{ "probe", TB_PROBE, NULL, "what this machine has, what I may use, what to set",
	  tb_command_probe },
	{ "exec", TB_EXEC, "-- COMMAND...", "start my program with those settings",
	  tb_command_exec },
	{ "run", TB_RUN, "[BENCHMARK...] [-- COMMAND...]",
	  "measure benchmarks, or my program, across thread counts", tb_command_run },
	{ "tune", TB_TUNE, "-- COMMAND...", "find my program's best settings, and confirm them",
	  tb_command_tune },
	{ "watch", TB_WATCH, "-- COMMAND... | --pid PID", "what a program's threads really do",
	  tb_command_watch },
	{ "compare", TB_COMPARE, "REPORT...", "judge reports against each other",
	  tb_command_compare },
	{ "show", TB_SHOW, "REPORT | DIR | TRACE...",
	  "render a report or a folder's history, or explain a trace", tb_command_show },
	{ 0 },
};

static void prepare_process(void)
{
	/* With one of these closed, a report or a child's channel would take its number. */
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY | O_CLOEXEC);
	tb_signals_prepare();
	tb_json_init();
}

static int print_and_free(char *text, struct tb_error *err)
{
	return tb_print_and_free(text, err) ? TB_EXIT_OK : TB_EXIT_FAILED;
}

static int print_version(struct tb_error *err)
{
	return print_and_free(tb_strdup("tbench " TB_VERSION "\n"), err);
}

static int check_and_run(const struct tb_command *command, const struct tb_args *args,
			 struct tb_error *err)
{
	struct tb_strings env = tb_env_of_this_process();
	tb_never_say_secrets_of(&args->typed, &env);
	tb_strings_free(&env);
	int status = tb_check_outputs(command, args, err);
	if (status == TB_EXIT_OK)
		status = tb_prepare_keeping(args, err);
	if (status != TB_EXIT_OK)
		return status;
	return command->run(args, err);
}

static int run_command(const struct tb_command *command, char **argv, struct tb_error *err)
{
	struct tb_args args = { 0 };
	int status;
	if (!tb_parse_arguments(command, argv, &args, err))
		status = TB_EXIT_USAGE;
	else if (args.help)
		status = print_and_free(tb_help(command), err);
	else if (args.version)
		status = print_version(err);
	else
		status = check_and_run(command, &args, err);
	tb_args_free(&args);
	return status;
}

static const struct tb_command *find_command(const char *name, struct tb_error *err)
{
	struct tb_strings known = { 0 };
	const struct tb_command *command = tb_commands;
	for (; command->name && !tb_equal(command->name, name); command++)
		tb_strings_add(&known, command->name);
	if (!command->name) {
		tb_error_cause(err, "there is no command called \"%.200s\"", name);
		tb_error_suggest(err, name, (const char *const *)known.items);
	}
	tb_strings_free(&known);
	return command->name ? command : NULL;
}

static int serve_parent(const char *role, struct tb_error *err)
{
	tb_os_name_thread("tbench");
	bool served =
		tb_child_serve(tb_equal(role, TB_GPUS_ROLE) ? tb_gpus_query : tb_observe, err);
	tb_end_observing();
	return served ? TB_EXIT_OK : TB_EXIT_USAGE;
}

static int dispatch(char **argv, struct tb_error *err)
{
	if (!*argv) {
		char *help = tb_help(NULL);
		fputs(help, stderr);
		free(help);
		return TB_EXIT_USAGE;
	}
	if (tb_equal(*argv, TB_CHILD_COMMAND))
		return serve_parent(argv[1], err);
	if (tb_equal(*argv, TB_RELAY_COMMAND)) {
		tb_relay_serve();
		return TB_EXIT_OK;
	}
	if (tb_equal(*argv, "__complete"))
		return print_and_free(tb_complete(argv + 1), err);
	if (tb_equal(*argv, "--version"))
		return print_version(err);
	bool wants_help = tb_has_word("help --help -h", " ", *argv);
	if (wants_help && !argv[1])
		return print_and_free(tb_help(NULL), err);
	const struct tb_command *command = find_command(wants_help ? argv[1] : argv[0], err);
	if (!command)
		return TB_EXIT_USAGE;
	return wants_help ? print_and_free(tb_help(command), err)
			  : run_command(command, argv + 1, err);
}

int main(int argc, char **argv)
{
	struct tb_error err = { 0 };
	prepare_process();
	int status = dispatch(argc > 0 ? argv + 1 : argv, &err);
	if (err.cause[0] && status != TB_EXIT_OK) {
		tb_say("error: %s", err.cause);
		if (err.fix[0])
			tb_say("  fix: %s", err.fix);
	}
	if (tb_interruption())
		tb_die_by_signal(tb_interruption());
	return status;
}
