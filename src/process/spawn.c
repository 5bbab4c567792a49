#include "process/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/write.h"
#include "util/unicode.h"

static void arrange_descriptors(posix_spawn_file_actions_t *actions, const struct tb_spawn *spawn)
{
	for (int fd = 0; fd < TB_SPAWN_DESCRIPTORS; fd++) {
		if (spawn->descriptors[fd] == TB_DEV_NULL)
			posix_spawn_file_actions_addopen(actions, fd, "/dev/null", O_RDWR, 0);
		else if (spawn->descriptors[fd] != TB_INHERIT)
			posix_spawn_file_actions_adddup2(actions, spawn->descriptors[fd], fd);
	}
}

bool tb_spawn(const struct tb_spawn *spawn, pid_t *pid, struct tb_error *err)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	char *const no_variables[] = { NULL };
	posix_spawn_file_actions_init(&actions);
	arrange_descriptors(&actions, spawn);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, spawn->own_group ? POSIX_SPAWN_SETPGROUP : 0);
	int code = posix_spawnp(pid, spawn->program, &actions, &attributes, spawn->argv,
				spawn->env->items ? spawn->env->items : no_variables);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	if (code != 0)
		tb_explain_spawn(spawn->program, code, err);
	errno = code;
	return code == 0;
}

int tb_explain_spawn(const char *program, int code, struct tb_error *err)
{
	bool out_of_room = code == EAGAIN || code == ENOMEM;
	tb_error_cause(err, "cannot start %s: %s", program, strerror(code));
	tb_error_fix(err, "%s",
		     out_of_room ? "raise pids.max, ulimit -u or the memory limit"
				 : "check its path and that it is executable; for shell syntax, "
				   "use sh -c '...'");
	return out_of_room ? TB_EXIT_FAILED : TB_EXIT_USAGE;
}

bool tb_open_pipe(int ends[2], struct tb_error *err)
{
	if (pipe(ends) != 0)
		return tb_fail(err, "cannot open a pipe: %s", strerror(errno));
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	return true;
}

void tb_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void tb_drain_pipe(int *fd, struct tb_text *into, size_t keep, bool echo)
{
	char block[16384];
	/* Bounded, so that a program that prints without end cannot keep us from its deadline. */
	for (int reads = 0; *fd >= 0 && reads < 128; reads++) {
		ssize_t got = read(*fd, block, sizeof(block));
		if (got < 0 && (errno == EAGAIN || errno == EINTR))
			return;
		if (got <= 0) {
			tb_close(fd);
			return;
		}
		if (echo)
			tb_write_all(STDERR_FILENO, block, (size_t)got);
		for (ssize_t i = 0; i < got; i++)
			if (block[i] == '\0')
				block[i] = ' ';
		tb_text_bytes(into, block, (size_t)got);
		if (into->length / 2 > keep) {
			memmove(into->data, into->data + into->length - keep, keep + 1);
			into->length = keep;
		}
	}
}

char *tb_describe_ending(int wait_status)
{
	if (WIFEXITED(wait_status))
		return tb_format("exited with status %d", WEXITSTATUS(wait_status));
	bool stopped = WIFSTOPPED(wait_status);
	int signal = stopped ? WSTOPSIG(wait_status) : WTERMSIG(wait_status);
	return tb_format("was %s by signal %d (%s)", stopped ? "stopped" : "killed", signal,
			 strsignal(signal));
}

char *tb_output_tail(const struct tb_text *output)
{
	enum { TAIL_BYTES = 400 };
	if (!output->length)
		return NULL;
	size_t start = output->length > TAIL_BYTES ? output->length - TAIL_BYTES : 0;
	char *tail = tb_trim(tb_printable(output->data + start));
	if (start)
		tb_replace(&tail, tb_format("...%s", tail));
	if (!*tail)
		tb_replace(&tail, NULL);
	return tail;
}
