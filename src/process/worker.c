#include "process/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"
#include "os/os.h"
#include "os/write.h"
#include "process/signals.h"
#include "process/spawn.h"

enum { CHANNEL_FD = 3, MESSAGE_LIMIT = 64 << 20, OUTPUT_KEPT = 4096 };

struct worker {
	pid_t pid;
	int channel, output;
	struct tb_text reply, printed;
	bool ended, timed_out;
	int status;
};

static bool open_channel(int ends[2], struct tb_error *err)
{
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
		return tb_fail(err, "cannot open a channel to a worker: %s", strerror(errno));
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
	return true;
}

static bool start(struct worker *worker, const struct tb_worker_call *call, struct tb_error *err)
{
	int channel[2] = { -1, -1 }, output[2] = { -1, -1 };
	char *self = tb_os_executable();
	bool started = (self ||
			tb_fail(err, "cannot find tbench's own executable: %s", strerror(errno))) &&
		       open_channel(channel, err) && tb_open_pipe(output, err);
	if (started) {
		int printed = call->show_output ? STDERR_FILENO : output[1];
		char *argv[] = { self, (char *)TB_WORKER_COMMAND, (char *)call->job, NULL };
		struct tb_spawn spawn = { .program = self,
					  .argv = argv,
					  .env = call->env,
					  .descriptors = { TB_DEV_NULL, printed, printed,
							   channel[1] },
					  .own_group = true };
		started = tb_spawn(&spawn, &worker->pid, err);
	}
	worker->channel = channel[0];
	worker->output = output[0];
	tb_close(&channel[1]);
	tb_close(&output[1]);
	free(self);
	return started;
}

/* A worker that is gone already shows in its exit status, so errors need no handling here. */
static void send_request(const struct worker *worker, const cJSON *request)
{
	/* Not tb_json_print(), which would mend arguments and paths that are not UTF-8. */
	char *text = tb_must(cJSON_PrintUnformatted(request));
	tb_write_all(worker->channel, text, strlen(text));
	shutdown(worker->channel, SHUT_WR);
	fcntl(worker->channel, F_SETFL, O_NONBLOCK);
	free(text);
}

static void collect(struct worker *worker)
{
	tb_drain_pipe(&worker->channel, &worker->reply, MESSAGE_LIMIT, false);
	tb_drain_pipe(&worker->output, &worker->printed, OUTPUT_KEPT, false);
}

static void await_end(struct worker *worker, const struct tb_worker_call *call)
{
	double deadline_ms = (double)tb_now_ns() / 1e6 + 1e3 * call->timeout_seconds;
	for (;;) {
		tb_signals_drain();
		/* A stopped worker counts as ended: its timing would be wrong if it went on. */
		worker->ended = waitpid(worker->pid, &worker->status, WNOHANG | WUNTRACED) > 0;
		collect(worker);
		double left_ms = deadline_ms - (double)tb_now_ns() / 1e6;
		worker->timed_out = !worker->ended && left_ms <= 0;
		if (worker->ended || worker->timed_out || tb_interruption())
			return;
		struct pollfd events[] = { { worker->channel, POLLIN, 0 },
					   { worker->output, POLLIN, 0 },
					   { tb_signals_fd(), POLLIN, 0 } };
		if (poll(events, TB_COUNT(events), (int)ceil(fmin(left_ms, 1000))) == 0 &&
		    call->tick)
			call->tick(call->context);
	}
}

static bool reaped_within(pid_t pid, int64_t ns)
{
	for (int64_t deadline = tb_now_ns() + ns; tb_now_ns() < deadline; tb_sleep_ns(1000000))
		if (waitpid(pid, NULL, WNOHANG) != 0)
			return true;
	return false;
}

/* SIGTERM comes first, so that a worker that runs the user's command can end its whole tree. */
static void end_group(const struct worker *worker)
{
	const int64_t patience_ns = 2000000000;
	bool reaped = worker->ended && !WIFSTOPPED(worker->status);
	if (!reaped) {
		kill(worker->pid, SIGTERM);
		kill(worker->pid, SIGCONT);
		reaped = reaped_within(worker->pid, patience_ns);
	}
	kill(-worker->pid, SIGKILL);
	/* Bounded, since a process that is stuck in a driver cannot be killed. */
	if (!reaped)
		reaped_within(worker->pid, patience_ns);
}

static void explain_failure(const struct worker *worker, const struct tb_worker_call *call,
			    struct tb_error *err)
{
	char *ending = worker->ended ? tb_describe_ending(worker->status)
		       : worker->timed_out
			       ? tb_format("timed out after %g s", call->timeout_seconds)
			       : tb_strdup("was interrupted");
	char *tail = tb_output_tail(&worker->printed);
	bool unanswered = worker->ended && worker->status == 0;
	tb_error_cause(err, "the worker %s%s%s%s", ending, unanswered ? " before it answered" : "",
		       tail ? "; it printed: " : "", tail ? tail : "");
	if (worker->timed_out)
		tb_error_fix(err, "if the work is just long, raise --timeout");
	else if (worker->ended && WIFSIGNALED(worker->status) &&
		 WTERMSIG(worker->status) == SIGKILL)
		tb_error_fix(err, "if it ran out of memory, ask for a smaller case");
	free(tail);
	free(ending);
}

cJSON *tb_worker_call(const struct tb_worker_call *call, struct tb_error *err)
{
	struct worker worker = { 0 };
	cJSON *reply = NULL;
	tb_signals_watch_children();
	if (start(&worker, call, err)) {
		send_request(&worker, call->request);
		await_end(&worker, call);
		end_group(&worker);
		if (worker.ended && worker.status == 0 && worker.reply.data)
			reply = tb_json_parse(worker.reply.data, err);
		if (!reply)
			explain_failure(&worker, call, err);
	}
	tb_close(&worker.channel);
	tb_close(&worker.output);
	free(worker.reply.data);
	free(worker.printed.data);
	return reply;
}

/* The parent may have died before we asked to die with it; its end of the channel is then closed.
 */
static bool parent_is_alive(void)
{
	return send(CHANNEL_FD, " ", 1, MSG_NOSIGNAL) == 1;
}

bool tb_worker_serve(cJSON *(*serve)(const cJSON *request), struct tb_error *err)
{
	struct tb_text text = { 0 };
	cJSON *request = NULL;
	tb_os_signal_on_parent_death(SIGKILL);
	fcntl(CHANNEL_FD, F_SETFD, FD_CLOEXEC);
	if (parent_is_alive() && tb_read_all(CHANNEL_FD, MESSAGE_LIMIT, &text))
		request = tb_json_parse(text.data, err);
	free(text.data);
	if (!request)
		return tb_fail(err, TB_WORKER_COMMAND " is for tbench's own use");
	cJSON *reply = serve(request);
	char *answer = tb_json_print(reply);
	bool sent = tb_write_all(CHANNEL_FD, answer, strlen(answer)) ||
		    tb_fail(err, "cannot answer the parent: %s", strerror(errno));
	free(answer);
	cJSON_Delete(reply);
	cJSON_Delete(request);
	return sent;
}
