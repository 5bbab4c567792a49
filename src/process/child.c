#include "process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/os.h"
#include "os/write.h"
#include "process/descendants.h"
#include "process/pause.h"
#include "process/signals.h"
#include "process/spawn.h"

enum { CHANNEL_FD = 3, MESSAGE_LIMIT = 64 << 20, OUTPUT_KEPT = 4096 };
enum { TICK_MS = 1000 };
/* Follows each message. JSON cannot hold it. */
#define END_OF_MESSAGE "\x1e"
/* How long a child gets to end its tree after a signal, and how often to look. */
enum { PATIENCE_SECONDS = 5, REAP_PAUSE_NS = 1000000 };

struct tb_child {
	pid_t pid;
	int channel, output;
	struct tb_text reply, printed;
	bool is_leaving; /* it has been told that no more requests will come */
	bool ended, timed_out, is_gone;
	int status;
};

static bool open_channel(int ends[2], struct tb_error *err)
{
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
		return tb_fail(err, "cannot open a channel to the measuring process: %s",
			       strerror(errno));
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
	return true;
}

static bool spawn_self(struct tb_child *child, const struct tb_child_call *call, int channel,
		       int output, struct tb_error *err)
{
	char *self = tb_os_own_program();
	if (!self)
		return tb_fail(err, "cannot find tbench's own executable: %s", strerror(errno));
	int printed = call->show_output ? STDERR_FILENO : output;
	char *argv[] = { (char *)"tbench", (char *)TB_CHILD_COMMAND, (char *)call->role, NULL };
	struct tb_spawn spawn = { .program = self,
				  .argv = argv,
				  .env = call->env,
				  .descriptors = { call->runs_program ? TB_INHERIT : TB_DEV_NULL,
						   printed, printed, channel },
				  .own_group = true };
	bool started = tb_spawn(&spawn, &child->pid, err);
	free(self);
	return started;
}

/* The caller closes the child's `channel` and `output`, even after a failure. */
static bool start(struct tb_child *child, const struct tb_child_call *call, struct tb_error *err)
{
	int channel[2] = { -1, -1 };
	int output[2] = { -1, -1 };
	bool started = open_channel(channel, err) && tb_open_pipe(output, err) &&
		       spawn_self(child, call, channel[1], output[1], err);
	child->channel = channel[0];
	child->output = output[0];
	tb_close(&channel[1]);
	tb_close(&output[1]);
	return started;
}

/* A child that is gone already shows in its exit status, so errors need no handling here. */
static void send_request(const struct tb_child *child, const cJSON *request)
{
	/* Not tb_json_print(), which would mend arguments and paths that are not UTF-8. */
	char *text = tb_must(cJSON_PrintUnformatted(request));
	tb_write_all(child->channel, text, strlen(text));
	tb_write_all(child->channel, END_OF_MESSAGE, 1);
	fcntl(child->channel, F_SETFL, O_NONBLOCK);
	free(text);
}

static void dismiss(struct tb_child *child)
{
	shutdown(child->channel, SHUT_WR);
	child->is_leaving = true;
}

static bool has_replied(const struct tb_child *child)
{
	return child->reply.length && child->reply.data[child->reply.length - 1] == *END_OF_MESSAGE;
}

static void collect(struct tb_child *child)
{
	tb_drain_pipe(&child->channel, &child->reply, MESSAGE_LIMIT, false);
	tb_drain_pipe(&child->output, &child->printed, OUTPUT_KEPT, false);
}

static void signal_tree(pid_t pid, int signal)
{
	struct tb_tree tree = { .root = pid };
	kill(-pid, signal);
	tb_signal_descendants(&tree, signal);
	tb_tree_free(&tree);
}

/* The child is not in our process group, so Ctrl-Z reaches only us. */
static void pause_with(const struct tb_child *child)
{
	signal_tree(child->pid, SIGSTOP);
	tb_pause(SIGTSTP);
	signal_tree(child->pid, SIGCONT);
}

/* A clock that stands still during pauses. */
static double running_ms(void)
{
	return (double)(tb_now_ns() - tb_paused_ns()) / 1e6;
}

/* Until it ends or runs out of time; or, unless it is leaving, until it replies. */
static void await(struct tb_child *child, const struct tb_child_call *call)
{
	double deadline_ms = running_ms() + 1e3 * call->timeout_seconds;
	tb_defer_pauses(true);
	for (;;) {
		tb_signals_drain();
		if (tb_pause_is_due())
			pause_with(child);
		/* A stopped child counts as ended: its timing would be wrong if it went on. */
		child->ended = waitpid(child->pid, &child->status, WNOHANG | WUNTRACED) > 0;
		collect(child);
		double left_ms = deadline_ms - running_ms();
		bool is_done = child->ended || (!child->is_leaving && has_replied(child));
		child->timed_out = !is_done && left_ms <= 0;
		if (is_done || child->timed_out || tb_interruption())
			break;
		struct pollfd events[] = { { child->channel, POLLIN, 0 },
					   { child->output, POLLIN, 0 },
					   { tb_signals_fd(), POLLIN, 0 } };
		int ready = poll(events, TB_COUNT(events), (int)ceil(fmin(left_ms, TICK_MS)));
		if (ready == 0 && call->tick)
			call->tick(call->context);
	}
	tb_defer_pauses(false);
}

/* False if it has not ended in time. It passes on a second Ctrl-C, which ends the child's wait. */
static bool reap_patiently(pid_t pid, double extra_seconds)
{
	double deadline_ns = (double)tb_now_ns() + 1e9 * (PATIENCE_SECONDS + extra_seconds);
	while ((double)tb_now_ns() < deadline_ns) {
		if (waitpid(pid, NULL, WNOHANG) != 0)
			return true;
		if (tb_was_interrupted_again())
			kill(pid, SIGINT);
		tb_sleep_ns(REAP_PAUSE_NS);
	}
	return false;
}

/* SIGTERM comes first, so that a child that runs the user's command can end its whole tree. */
static void end_group(struct tb_child *child, const struct tb_child_call *call)
{
	child->is_gone = true;
	bool reaped = child->ended && !WIFSTOPPED(child->status);
	if (!reaped) {
		kill(child->pid, SIGTERM);
		kill(child->pid, SIGCONT);
		reaped = reap_patiently(child->pid, call->stop_seconds);
	}
	kill(-child->pid, SIGKILL);
	/* Bounded, since a process that is stuck in a driver cannot be killed. */
	if (!reaped)
		reap_patiently(child->pid, 0);
}

/* The caller frees the text. */
static char *describe_failure(const struct tb_child *child, const struct tb_child_call *call)
{
	if (child->timed_out)
		return tb_format("timed out after %g s", call->timeout_seconds);
	if (!child->ended)
		return tb_strdup("was interrupted");
	char *ending = tb_describe_ending(child->status);
	if (child->status == 0)
		tb_replace(&ending, tb_format("%s before it answered", ending));
	return ending;
}

static void explain_failure(const struct tb_child *child, const struct tb_child_call *call,
			    struct tb_error *err)
{
	char *ending = describe_failure(child, call);
	char *tail = tb_output_tail(&child->printed);
	if (tail)
		tb_error_cause(err, "the measuring process %s; it printed: %s", ending, tail);
	else
		tb_error_cause(err, "the measuring process %s", ending);
	if (child->timed_out)
		tb_error_fix(err, "if the work is just long, raise --timeout");
	else if (child->ended && WIFSIGNALED(child->status) && WTERMSIG(child->status) == SIGKILL)
		tb_error_fix(err, "if it ran out of memory, ask for a smaller case");
	free(tail);
	free(ending);
}

static void free_child(struct tb_child *child)
{
	tb_close(&child->channel);
	tb_close(&child->output);
	free(child->reply.data);
	free(child->printed.data);
	free(child);
}

struct tb_child *tb_child_start(const struct tb_child_call *call, struct tb_error *err)
{
	struct tb_child *child = tb_alloc(1, sizeof(*child));
	tb_signals_watch_children();
	if (start(child, call, err))
		return child;
	free_child(child);
	return NULL;
}

/* NULL if there is none. */
static cJSON *take_reply(struct tb_child *child, struct tb_error *err)
{
	if (!has_replied(child))
		return NULL;
	child->reply.data[child->reply.length - 1] = '\0';
	child->reply.length = 0;
	return tb_json_parse(child->reply.data, err);
}

/* Returns whether it ended well by itself. */
static bool see_off(struct tb_child *child, const struct tb_child_call *call)
{
	dismiss(child);
	await(child, call);
	end_group(child, call);
	return child->ended && child->status == 0;
}

/* Those that this process has already, such as a logger that its shell left it, are not the
 * child's. */
static struct tb_tree later_descendants(void)
{
	struct tb_tree later = tb_descendants();
	struct tb_tree earlier = tb_descendants();
	siginfo_t unused;
	tb_tree_adopt_orphans();
	if (waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0)
		tb_tree_sample(&earlier);
	TB_EACH(process, &earlier.processes)
		*TB_PUSH(&later.ignored) = process->pid;
	tb_tree_free(&earlier);
	return later;
}

static cJSON *call_once(const struct tb_child_call *call, struct tb_error *err)
{
	struct tb_child *child = tb_child_start(call, err);
	if (!child)
		return NULL;
	send_request(child, call->request);
	cJSON *reply = see_off(child, call) ? take_reply(child, err) : NULL;
	if (!reply)
		explain_failure(child, call, err);
	free_child(child);
	return reply;
}

cJSON *tb_child_call(const struct tb_child_call *call, struct tb_error *err)
{
	if (!call->runs_program)
		return call_once(call, err);
	struct tb_tree left = later_descendants();
	cJSON *reply = call_once(call, err);
	if (!reply && tb_tree_is_supported())
		tb_end_descendants(&left);
	tb_tree_free(&left);
	return reply;
}

cJSON *tb_child_ask(struct tb_child *child, const struct tb_child_call *call, struct tb_error *err)
{
	send_request(child, call->request);
	await(child, call);
	cJSON *reply = child->ended ? NULL : take_reply(child, err);
	if (!reply) {
		end_group(child, call);
		explain_failure(child, call, err);
	}
	return reply;
}

bool tb_child_end(struct tb_child *child, double timeout_seconds, struct tb_error *err)
{
	struct tb_child_call call = { .timeout_seconds = timeout_seconds };
	bool is_fine = child->is_gone || see_off(child, &call);
	if (!is_fine)
		explain_failure(child, &call, err);
	free_child(child);
	return is_fine;
}

/* Covers a parent that died before we asked to die with it: its end of the channel is closed. */
static bool parent_is_alive(void)
{
	return send(CHANNEL_FD, " ", 1, MSG_NOSIGNAL) == 1;
}

/* NULL once the parent has no more. */
static cJSON *read_request(FILE *channel, struct tb_error *err)
{
	char *text = NULL;
	size_t capacity = 0;
	cJSON *request = NULL;
	ssize_t length = getdelim(&text, &capacity, *END_OF_MESSAGE, channel);
	if (length > 0) {
		text[length - 1] = '\0';
		request = tb_json_parse(text, err);
	}
	free(text);
	return request;
}

/* Frees `reply`. */
static bool send_reply(cJSON *reply, struct tb_error *err)
{
	char *text = tb_json_print_and_free(reply);
	bool sent = tb_write_all(CHANNEL_FD, text, strlen(text)) &&
		    tb_write_all(CHANNEL_FD, END_OF_MESSAGE, 1);
	if (!sent)
		tb_error_cause(err, "cannot answer the parent: %s", strerror(errno));
	free(text);
	return sent;
}

bool tb_child_serve(cJSON *(*serve)(const cJSON *request), struct tb_error *err)
{
	tb_os_signal_on_parent_death(SIGKILL);
	fcntl(CHANNEL_FD, F_SETFD, FD_CLOEXEC);
	FILE *channel = parent_is_alive() ? fdopen(CHANNEL_FD, "r") : NULL;
	if (!channel)
		return tb_fail(err, TB_CHILD_COMMAND " is for tbench's own use");
	bool served = true;
	for (cJSON *request; served && (request = read_request(channel, err));) {
		served = send_reply(serve(request), err);
		cJSON_Delete(request);
	}
	fclose(channel);
	return served;
}
