#include "process/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/write.h"
#include "process/signals.h"
#include "util/unicode.h"

#ifdef __APPLE__
extern char **environ;
#endif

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

int tb_become(char *const *argv, const struct tb_strings *env)
{
	char *no_variables[] = { NULL };
	char **own = environ;
	environ = env->items ? env->items : no_variables;
	tb_signals_restore();
	execvp(argv[0], argv);
	environ = own;
	return errno;
}

int tb_spawn_in_our_place(char *const *argv, const struct tb_strings *env, pid_t *pid)
{
	int failure[2];
	sigset_t all, before;
	if (!tb_open_pipe(failure, &(struct tb_error){ 0 }))
		return errno;
	fcntl(failure[0], F_SETFL, 0);
	/* The child must not run our handlers. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	pid_t child = fork();
	int code = child < 0 ? errno : 0;
	if (child == 0) {
		code = tb_become(argv, env);
		_exit(tb_write_all(failure[1], &code, sizeof(code)) ? 0 : TB_EXIT_FAILED);
	}
	close(failure[1]);
	if (child > 0 && read(failure[0], &code, sizeof(code)) > 0)
		waitpid(child, NULL, 0);
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(failure[0]);
	*pid = code == 0 ? child : 0;
	return code;
}

int tb_explain_spawn(const char *program, int code, struct tb_error *err)
{
	tb_error_cause(err, "cannot start %s: %s", program, strerror(code));
	if (code == EAGAIN || code == ENOMEM) {
		tb_error_fix(err, "raise pids.max, ulimit -u or the memory limit");
		return TB_EXIT_FAILED;
	}
	tb_error_fix(err,
		     "check its path and that it is executable; for shell syntax, use sh -c '...'");
	return TB_EXIT_USAGE;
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

static void replace_nul_bytes(char *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (bytes[i] == '\0')
			bytes[i] = ' ';
}

/* Cuts only once the text has doubled, so that each byte is moved about once. */
static void keep_the_end(struct tb_text *text, size_t keep)
{
	if (text->length / 2 <= keep)
		return;
	memmove(text->data, text->data + text->length - keep, keep + 1);
	text->length = keep;
}

void tb_drain_pipe(int *fd, struct tb_text *into, size_t keep, bool echo)
{
	/* Bounded, so that a program that prints without end cannot keep us from its deadline. */
	enum { MOST_READS = 128, BLOCK_BYTES = 16384 };
	char block[BLOCK_BYTES];
	for (int reads = 0; *fd >= 0 && reads < MOST_READS; reads++) {
		ssize_t got = read(*fd, block, sizeof(block));
		if (got < 0 && (errno == EAGAIN || errno == EINTR))
			return;
		if (got <= 0) {
			tb_close(fd);
			return;
		}
		if (echo)
			tb_write_all(STDERR_FILENO, block, (size_t)got);
		replace_nul_bytes(block, (size_t)got);
		tb_text_bytes(into, block, (size_t)got);
		keep_the_end(into, keep);
	}
}

char *tb_describe_ending(int wait_status)
{
	if (WIFEXITED(wait_status))
		return tb_format("exited with status %d", WEXITSTATUS(wait_status));
	if (WIFSTOPPED(wait_status)) {
		int signal = WSTOPSIG(wait_status);
		return tb_format("was stopped by signal %d (%s)", signal, strsignal(signal));
	}
	int signal = WTERMSIG(wait_status);
	return tb_format("was killed by signal %d (%s)", signal, strsignal(signal));
}

char *tb_output_tail(const struct tb_text *output)
{
	enum { TAIL_BYTES = 400 };
	if (!output->length)
		return NULL;
	size_t start = output->length > TAIL_BYTES ? output->length - TAIL_BYTES : 0;
	/* At the start of a line or a word, since half a secret would not be recognised. */
	if (start) {
		const char *line = strchr(output->data + start, '\n');
		bool has_line = line && line[strspn(line, " \r\n")];
		start += strcspn(output->data + start, has_line ? "\n" : " \t\n\"");
	}
	char *tail = tb_without_escapes(output->data + start);
	tb_replace(&tail, tb_trim(tb_printable(tail)));
	if (start)
		tb_replace(&tail, tb_format("...%s", tail));
	if (!*tail)
		tb_replace(&tail, NULL);
	return tail;
}
