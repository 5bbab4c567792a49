#include "process/copy.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/environment.h"
#include "process/spawn.h"

struct tb_copy *tb_add_shell_copy(struct tb_copies *copies, const char *line)
{
	struct tb_copy *copy = TB_PUSH(copies);
	copy->env = tb_env_of_this_process();
	tb_strings_add(&copy->argv, "/bin/sh");
	tb_strings_add(&copy->argv, "-c");
	tb_strings_add(&copy->argv, line);
	return copy;
}

/* Opens a pipe for each channel that is kept, and makes its writing end the copy's descriptor. */
static bool open_pipes(struct tb_copy *copy, const struct tb_listening *listening,
		       struct tb_spawn *spawn, struct tb_error *err)
{
	for (int channel = 0; channel < TB_CHANNELS; channel++) {
		copy->printed[channel].length = 0;
		if (!listening->keep[channel])
			continue;
		int ends[2];
		if (!tb_open_pipe(ends, err))
			return false;
		copy->pipes[channel] = ends[0];
		spawn->descriptors[STDOUT_FILENO + channel] = ends[1];
	}
	if (listening->as_one_log)
		spawn->descriptors[STDOUT_FILENO] = spawn->descriptors[STDERR_FILENO];
	return true;
}

bool tb_copy_start(struct tb_copy *copy, int input, const struct tb_listening *listening,
		   struct tb_error *err)
{
	struct tb_spawn spawn = { .program = copy->argv.items[0],
				  .argv = copy->argv.items,
				  .env = &copy->env,
				  .descriptors = { input,
						   listening->echo ? TB_INHERIT : TB_DEV_NULL },
				  .own_group = true };
	pid_t pid = 0;
	memset(copy->pipes, -1, sizeof(copy->pipes));
	copy->is_running = open_pipes(copy, listening, &spawn, err) && tb_spawn(&spawn, &pid, err);
	copy->group = copy->is_running ? pid : 0;
	copy->status = 0;
	copy->has_one_log = listening->as_one_log;
	for (int channel = 0; channel < TB_CHANNELS; channel++) {
		if (copy->pipes[channel] >= 0)
			close(spawn.descriptors[STDOUT_FILENO + channel]);
		if (!copy->is_running)
			tb_close(&copy->pipes[channel]);
	}
	return copy->is_running;
}

void tb_copies_drain(struct tb_copies *copies, const struct tb_listening *listening)
{
	TB_EACH(copy, copies)
		for (int channel = 0; copy->group && channel < TB_CHANNELS; channel++)
			tb_drain_pipe(&copy->pipes[channel], &copy->printed[channel],
				      listening->keep[channel],
				      listening->echo && channel != TB_EXTRA);
}

nfds_t tb_copies_events(const struct tb_copies *copies, struct pollfd *events)
{
	nfds_t count = 0;
	TB_EACH(copy, copies)
		for (int channel = 0; copy->group && channel < TB_CHANNELS; channel++)
			events[count++] = (struct pollfd){ copy->pipes[channel], POLLIN, 0 };
	return count;
}

/* Nobody will continue one that the terminal has stopped. Others may be stopped on purpose. */
static bool waits_for_terminal(int status)
{
	return WIFSTOPPED(status) && (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU);
}

size_t tb_copies_reap(struct tb_copies *copies)
{
	size_t running = 0;
	TB_EACH(copy, copies) {
		int status;
		if (copy->is_running &&
		    waitpid((pid_t)copy->group, &status, WNOHANG | WUNTRACED) > 0 &&
		    (!WIFSTOPPED(status) || waits_for_terminal(status))) {
			copy->is_running = false;
			copy->status = status;
		}
		running += copy->is_running;
	}
	return running;
}

bool tb_copies_have(const struct tb_copies *copies, long running_pid)
{
	TB_EACH(copy, copies)
		if (copy->is_running && copy->group == running_pid)
			return true;
	return false;
}

bool tb_copies_have_groups(const struct tb_copies *copies)
{
	TB_EACH(copy, copies)
		if (copy->group && kill((pid_t)-copy->group, 0) == 0)
			return true;
	return false;
}

void tb_copies_signal(const struct tb_copies *copies, int signal)
{
	TB_EACH(copy, copies)
		if (copy->group)
			kill((pid_t)-copy->group, signal);
}

void tb_copies_end(struct tb_copies *copies)
{
	tb_copies_signal(copies, SIGKILL);
	TB_EACH(copy, copies) {
		for (int channel = 0; copy->group && channel < TB_CHANNELS; channel++)
			tb_close(&copy->pipes[channel]);
		copy->group = 0;
		copy->is_running = false;
	}
}

void tb_copies_free(struct tb_copies *copies)
{
	TB_EACH(copy, copies) {
		tb_strings_free(&copy->argv);
		tb_strings_free(&copy->env);
		for (int channel = 0; channel < TB_CHANNELS; channel++)
			free(copy->printed[channel].data);
	}
	free(copies->items);
}

void tb_copy_blame(const struct tb_copy *copy, const char *who, const char *what,
		   struct tb_error *err)
{
	char *tail = tb_output_tail(&copy->printed[TB_STDERR]);
	if (tail)
		tb_error_cause(err, "%.200s %s; its %s ends: %s", who, what,
			       copy->has_one_log ? "log" : "stderr", tail);
	else
		tb_error_cause(err, "%.200s %s", who, what);
	free(tail);
}

bool tb_copy_fail(const struct tb_copy *copy, const char *who, struct tb_error *err)
{
	if (waits_for_terminal(copy->status)) {
		tb_copy_blame(copy, who,
			      "waited for the terminal, which a timed command does not get", err);
		return tb_fail_fix(err,
				   "give it its answers by an option or a file, as with sudo -n, "
				   "ssh -o BatchMode=yes or ffmpeg -nostdin");
	}
	char *ending = tb_describe_ending(copy->status);
	tb_copy_blame(copy, who, ending, err);
	free(ending);
	if (WIFSIGNALED(copy->status) && WTERMSIG(copy->status) == SIGTERM)
		return tb_fail_fix(err,
				   "if a script's \"kill 0\" ends the script too, put trap '' TERM "
				   "before it; else see all of its output with --show-output");
	return tb_fail_fix(err, "see all of its output with --show-output");
}
