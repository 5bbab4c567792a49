#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "advice/advice.h"
#include "advice/lookups.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "os/clock.h"
#include "os/environment.h"
#include "os/write.h"
#include "probe/runtimes/variables.h"
#include "process/pause.h"
#include "process/relay.h"
#include "process/signals.h"
#include "process/spawn.h"
#include "report/masking.h"
#include "watch/session.h"

struct session {
	const struct tb_args *args;
	struct tb_machine machine;
	struct tb_session sampling;
	pid_t relay; /* 0 without a command */
	bool drawn;
};

static bool check_options(const struct tb_args *args, struct tb_error *err)
{
	if (!args->pid == !args->program.argv.count) {
		tb_error_cause(err, "tbench watch takes either a command or --pid");
		return tb_fail_fix(
			err, "write tbench watch -- python infer.py, or tbench watch --pid 1234");
	}
	if (!args->pid || kill((pid_t)args->pid, 0) == 0 || errno == EPERM)
		return true;
	tb_error_cause(err, "there is no process %u", (unsigned)args->pid);
	return tb_fail_fix(err, "find its id with pgrep NAME");
}

/* A process shows none while it is in execve(), and its secrets would then go unmasked. */
static struct tb_strings environment_of(long pid)
{
	enum { TRIES = 20, PAUSE_NS = 5000000 };
	struct tb_strings env = tb_env_of_process(pid);
	for (int i = 0; env.count == 0 && i < TRIES; i++) {
		tb_sleep_ns(PAUSE_NS);
		env = tb_env_of_process(pid);
	}
	return env;
}

static bool binds_threads(const struct tb_strings *env)
{
	struct tb_dict variables = tb_thread_variables(env);
	bool binds = tb_binding_variable(&variables) != NULL;
	tb_dict_free(&variables);
	return binds;
}

/* The budget becomes the target's own. */
static void take_limits_of(struct tb_machine *machine, long pid)
{
	char *process = tb_format("/proc/%ld", pid);
	tb_strings_free(&machine->env);
	tb_limits_free(&machine->limits);
	tb_budget_free(&machine->budget);
	machine->env = environment_of(pid);
	machine->limits = tb_limits_read("", process);
	/* OpenMP's binding shrinks the main thread's mask, which then says nothing of the rest. */
	if (binds_threads(&machine->env)) {
		hwloc_bitmap_free(machine->limits.mask.cpus);
		machine->limits.mask.cpus = NULL;
	}
	machine->budget = tb_budget_of(&machine->topology, &machine->limits, &machine->env);
	free(process);
}

static struct tb_report *make_report(const struct session *session)
{
	const struct tb_args *args = session->args;
	const struct tb_session *sampling = &session->sampling;
	struct tb_report *report = tb_report_new(TB_WATCH_REPORT, &args->typed, args->label);
	struct tb_watch_facts *watch = &report->watch;
	report->machine = tb_machine_facts_of(&session->machine);
	*watch = tb_watch_facts_of(&sampling->watch);
	watch->pid = sampling->child ? (double)sampling->child : (double)args->pid;
	if (sampling->exit_status != TB_STILL_RUNNING)
		watch->exit_status = sampling->exit_status;
	tb_advise(report, TB_ON_WATCH);
	/* With --pid, that is another process's environment. */
	tb_mask_report(report, &session->machine.env);
	return report;
}

static void draw_live_view(void *context)
{
	struct session *session = context;
	struct tb_terminal terminal = tb_terminal_of(STDOUT_FILENO);
	if (session->sampling.child || !terminal.interactive || session->args->quiet ||
	    tb_was_given(session->args, &session->args->format))
		return;
	struct tb_report *report = make_report(session);
	char *text = tb_render_text(report, &terminal);
	/* On the terminal's second screen, which leaves the user's own as it was. */
	tb_print_and_free(tb_format("%s\033[H\033[J%s\nCtrl-C ends the watch.",
				    session->drawn ? "" : "\033[?1049h", text),
			  &(struct tb_error){ 0 });
	session->drawn = true;
	free(text);
	tb_report_free(report);
}

static void leave_live_view(void *context)
{
	struct session *session = context;
	if (session->drawn)
		tb_print_and_free(tb_strdup("\033[?1049l"), &(struct tb_error){ 0 });
	session->drawn = false;
}

static int start_target(struct session *session, struct tb_error *err)
{
	const struct tb_args *args = session->args;
	if (args->pid) {
		tb_signals_catch_interruptions();
		tb_defer_pauses(true);
		return TB_EXIT_OK;
	}
	tb_signals_watch_children();
	tb_tree_adopt_orphans();
	*TB_PUSH(&session->sampling.watch.tree.ignored) = session->relay;
	char *const *argv = args->program.argv.items;
	int code = tb_spawn_in_our_place(argv, &session->machine.env, &session->sampling.child);
	if (code != 0)
		return tb_explain_spawn(argv[0], code, err);
	tb_relay_to(session->sampling.child);
	return TB_EXIT_OK;
}

static int watch_target(struct session *session, FILE *trace, struct tb_error *err)
{
	const struct tb_args *args = session->args;
	tb_watch_start(&session->sampling.watch, &session->machine,
		       &(struct tb_watch_options){ .pid = (long)args->pid,
						   .trace = trace,
						   .interval_ms = args->interval,
						   .interval_is_exact =
							   tb_was_given(args, &args->interval),
						   .deep = args->deep });
	int status = start_target(session, err);
	if (status == TB_EXIT_OK) {
		if (trace)
			tb_trace_begin(trace);
		tb_session_sample(&session->sampling);
		leave_live_view(session);
		if (trace)
			tb_trace_end(trace);
		struct tb_report *report = make_report(session);
		status = tb_deliver_to(session->sampling.child ? STDERR_FILENO : STDOUT_FILENO,
				       session->args, report, err);
		tb_report_free(report);
	}
	tb_watch_end(&session->sampling.watch);
	return status;
}

/* An old trace is replaced only by a whole new one. */
static int watch_with_trace(struct session *session, struct tb_error *err)
{
	const char *path = session->args->trace;
	struct tb_draft draft;
	if (!path)
		return watch_target(session, NULL, err);
	if (!tb_check_write(path, tb_draft_open(&draft, path), err))
		return TB_EXIT_FAILED;
	FILE *trace = tb_must(fdopen(fcntl(draft.fd, F_DUPFD_CLOEXEC, 0), "w"));
	int status = watch_target(session, trace, err);
	int code = ferror(trace) ? EIO : 0;
	if (fclose(trace) != 0)
		code = errno;
	if (code == 0 && (session->args->pid || session->sampling.child))
		code = tb_draft_commit(&draft);
	else
		tb_draft_discard(&draft);
	return tb_check_write(path, code, err) ? status : TB_EXIT_FAILED;
}

/* After --duration, the command goes on to its own end. */
static void see_command_off(struct session *session)
{
	if (session->sampling.child)
		tb_session_await_child(&session->sampling);
	tb_relay_end(session->relay);
	/* A shell ends its loop at Ctrl-C only if the process that it waits for dies by it. */
	if (session->sampling.fatal_signal == SIGINT && tb_relay_saw_interrupt())
		tb_die_by_signal(SIGINT);
}

int tb_command_watch(const struct tb_args *args, struct tb_error *err)
{
	struct session session = { .args = args };
	session.sampling = (struct tb_session){ .exit_status = TB_STILL_RUNNING,
						.duration_seconds = args->duration,
						.tick = draw_live_view,
						.on_pause = leave_live_view,
						.context = &session };
	int status = TB_EXIT_FAILED;
	if (!check_options(args, err))
		return TB_EXIT_USAGE;
	if (!tb_tree_is_supported()) {
		tb_error_cause(
			err, "tbench watch needs Linux's /proc, and that of its own pid namespace");
		tb_error_fix(err, "mount it, as unshare --mount-proc does, or sweep the program "
				  "instead: tbench run -- COMMAND");
		return status;
	}
	if (tb_machine_read(&session.machine, &args->source, err) &&
	    (args->pid || tb_relay_start(&session.relay, err))) {
		if (args->pid)
			take_limits_of(&session.machine, (long)args->pid);
		status = watch_with_trace(&session, err);
	}
	if (session.relay)
		see_command_off(&session);
	tb_machine_free(&session.machine);
	return session.sampling.exit_status > 0 ? session.sampling.exit_status : status;
}
