#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "advice/advice.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "os/clock.h"
#include "os/environment.h"
#include "process/signals.h"
#include "process/spawn.h"
#include "watch/watch.h"

enum { DEFAULT_INTERVAL_MS = 50, REDRAW_NS = 1000000000 };

struct session {
	const struct tb_args *args;
	struct tb_machine machine;
	struct tb_watch watch;
	pid_t child; /* 0 with --pid */
	int status;  /* the child's, as a shell gives it; -1 while it runs */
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

/* The budget becomes the target's own. */
static void take_limits_of(struct tb_machine *machine, long pid)
{
	char *process = tb_format("/proc/%ld", pid);
	tb_strings_free(&machine->env);
	tb_limits_free(&machine->limits);
	tb_budget_free(&machine->budget);
	machine->env = tb_inspect_environment(pid);
	machine->limits = tb_limits_read("", process);
	/* OpenMP's binding has shrunk the main thread's mask, which then says nothing of the whole.
	 */
	if (tb_env_get(&machine->env, "OMP_PLACES") || tb_env_get(&machine->env, "OMP_PROC_BIND")) {
		hwloc_bitmap_free(machine->limits.mask.cpus);
		machine->limits.mask.cpus = NULL;
	}
	machine->budget = tb_budget_of(&machine->topology, &machine->limits, &machine->env);
	free(process);
}

static void reap(struct session *session, int options)
{
	int status;
	for (pid_t pid; session->status < 0 && (pid = waitpid(-1, &status, options)) > 0;)
		if (pid == session->child)
			session->status = WIFEXITED(status) ? WEXITSTATUS(status)
							    : TB_EXIT_SIGNAL + WTERMSIG(status);
}

static struct tb_report *make_report(const struct session *session)
{
	const struct tb_args *args = session->args;
	struct tb_report *report = tb_report_new("watch", &args->typed, args->label,
						 tb_machine_json(&session->machine));
	cJSON *watch = tb_json_set(report->json, "watch", tb_watch_json(&session->watch));
	struct rusage children;
	tb_json_set_number(watch, "pid",
			   session->child ? (double)session->child : (double)args->pid);
	tb_json_set_number(watch, "exit_status",
			   session->status < 0 ? NAN : (double)session->status);
	/* The kernel's total also has the children that sampling missed. */
	getrusage(RUSAGE_CHILDREN, &children);
	tb_json_set_number(
		watch, "cpus_used",
		fmax(tb_json_number(watch, "cpus_used"), (tb_timeval_seconds(children.ru_utime) +
							  tb_timeval_seconds(children.ru_stime)) /
								 tb_json_number(watch, "seconds")));
	tb_advise(report, "watch");
	return report;
}

static void draw_live_view(struct session *session)
{
	struct tb_terminal terminal = tb_terminal_of(STDOUT_FILENO);
	if (session->child || !terminal.interactive || session->args->quiet ||
	    session->args->format)
		return;
	struct tb_report *report = make_report(session);
	char *text = tb_render_text(report, &terminal);
	/* On the terminal's second screen, which leaves the user's own as it was. */
	tb_print(tb_format("%s\033[H\033[J%s\nCtrl-C ends the watch.",
			   session->drawn ? "" : "\033[?1049h", text),
		 &(struct tb_error){ 0 });
	session->drawn = true;
	free(text);
	tb_report_free(report);
}

static bool is_over(const struct session *session)
{
	return session->child ? session->status >= 0
			      : tb_interruption() || session->watch.tree.processes.count == 0;
}

static void pause_until(struct session *session, double wake_ns)
{
	for (double left_ns; !is_over(session) && (left_ns = wake_ns - (double)tb_now_ns()) > 0;) {
		if (poll(&(struct pollfd){ tb_signals_fd(), POLLIN, 0 }, 1,
			 (int)ceil(left_ns / 1e6)) == 0)
			return;
		tb_signals_drain();
		reap(session, WNOHANG);
	}
}

static void sample_until_over(struct session *session)
{
	const struct tb_args *args = session->args;
	double end_ns = args->duration ? (double)tb_now_ns() + 1e9 * args->duration : INFINITY;
	for (int64_t drawn_ns = 0;;) {
		double affordable_ns = (double)tb_watch_sample(&session->watch);
		int64_t now = tb_now_ns();
		if (is_over(session) || (double)now >= end_ns)
			break;
		if (now - drawn_ns >= REDRAW_NS) {
			draw_live_view(session);
			drawn_ns = now;
		}
		pause_until(
			session,
			fmin(end_ns, (double)now + (args->interval ? 1e6 * args->interval
								   : fmax(1e6 * DEFAULT_INTERVAL_MS,
									  affordable_ns))));
	}
	if (session->drawn)
		tb_print(tb_strdup("\033[?1049l"), &(struct tb_error){ 0 });
}

static int start_target(struct session *session, struct tb_error *err)
{
	const struct tb_args *args = session->args;
	if (args->pid) {
		tb_signals_catch_interruptions();
		return TB_EXIT_OK;
	}
	tb_signals_watch_children();
	tb_tree_adopt_orphans();
	if (!tb_spawn(&(struct tb_spawn){ .program = args->program.argv.items[0],
					  .argv = args->program.argv.items,
					  .env = &session->machine.env },
		      &session->child, err))
		return tb_explain_spawn(args->program.argv.items[0], errno, err);
	tb_signals_forward_to(session->child);
	return TB_EXIT_OK;
}

static int watch_target(struct session *session, FILE *trace, struct tb_error *err)
{
	tb_watch_start(&session->watch, &session->machine, (long)session->args->pid, trace);
	int status = start_target(session, err);
	if (status == TB_EXIT_OK) {
		sample_until_over(session);
		struct tb_report *report = make_report(session);
		status = tb_deliver_to(session->child ? STDERR_FILENO : STDOUT_FILENO,
				       session->args, report, err);
		tb_report_free(report);
	}
	tb_watch_end(&session->watch);
	return status;
}

static int watch_with_trace(struct session *session, struct tb_error *err)
{
	const char *path = session->args->trace;
	FILE *trace = path ? fopen(path, "we") : NULL;
	int status = !path || trace ? watch_target(session, trace, err) : TB_EXIT_FAILED;
	if (!path || (trace && (ferror(trace) | fclose(trace)) == 0))
		return status;
	tb_error_cause(err, "cannot write %s: %s", path, strerror(errno));
	tb_error_fix(err, "name a file in a folder that has room and that you may write to");
	return TB_EXIT_FAILED;
}

int tb_command_watch(const struct tb_args *args, struct tb_error *err)
{
	struct session session = { .args = args, .status = -1 };
	int status = TB_EXIT_FAILED;
	if (!check_options(args, err))
		return TB_EXIT_USAGE;
	if (!tb_tree_is_supported()) {
		tb_error_cause(err, "tbench watch needs Linux's /proc");
		tb_error_fix(err, "sweep the program instead: tbench run -- COMMAND");
		return status;
	}
	if (tb_machine_read(&session.machine, &args->source, err)) {
		if (args->pid)
			take_limits_of(&session.machine, (long)args->pid);
		status = watch_with_trace(&session, err);
	}
	/* After --duration, the command goes on to its own end. */
	if (session.child)
		reap(&session, 0);
	tb_machine_free(&session.machine);
	return session.status > 0 ? session.status : status;
}
