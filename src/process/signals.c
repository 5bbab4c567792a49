#include "process/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/error.h"

static volatile sig_atomic_t interruption, was_interrupted_again;
static sigset_t ignored_at_start, blocked_at_start;
static int wake_pipe[2] = { -1, -1 };

void tb_signals_wake(void)
{
	int saved = errno;
	/* If the pipe is full, it is readable already. */
	ssize_t ignored = write(wake_pipe[1], "", 1);
	(void)ignored;
	errno = saved;
}

static void note_signal(int signal)
{
	if (signal == SIGINT && interruption)
		was_interrupted_again = true;
	if (signal != SIGCHLD && !interruption)
		interruption = signal;
	tb_signals_wake();
}

static void catch_signal(int signal)
{
	struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART };
	sigset_t unblocked;
	sigemptyset(&unblocked);
	sigaddset(&unblocked, signal);
	sigaction(signal, &action, NULL);
	sigprocmask(SIG_UNBLOCK, &unblocked, NULL);
}

bool tb_signal_is_ignored(int signal)
{
	struct sigaction current;
	return sigaction(signal, NULL, &current) == 0 && current.sa_handler == SIG_IGN;
}

void tb_signals_watch_children(void)
{
	if (wake_pipe[0] >= 0 || pipe(wake_pipe) != 0)
		return;
	for (int end = 0; end < 2; end++) {
		fcntl(wake_pipe[end], F_SETFD, FD_CLOEXEC);
		fcntl(wake_pipe[end], F_SETFL, O_NONBLOCK);
	}
	catch_signal(SIGCHLD);
}

void tb_signals_catch_interruptions(void)
{
	tb_signals_watch_children();
	catch_signal(SIGINT);
	catch_signal(SIGTERM);
	if (!tb_signal_is_ignored(SIGHUP))
		catch_signal(SIGHUP);
}

void tb_signals_stop_catching(void)
{
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	if (interruption)
		tb_die_by_signal(interruption);
}

int tb_interruption(void)
{
	return interruption;
}

bool tb_was_interrupted_again(void)
{
	return was_interrupted_again;
}

int tb_signals_fd(void)
{
	return wake_pipe[0];
}

void tb_signals_drain(void)
{
	char bytes[64];
	while (read(wake_pipe[0], bytes, sizeof(bytes)) > 0)
		continue;
}

static void exit_as_if_by(int signal)
{
	_exit(TB_EXIT_SIGNAL + signal);
}

void tb_die_by_signal(int signal)
{
	sigaction(signal, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	raise(signal);
	/* Only the first process of a container gets here. */
	exit_as_if_by(signal);
}

/* The first process of a container is spared every signal that it does not catch. */
static void obey_as_init(void)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	for (size_t i = 0; i < TB_COUNT(endings) && getpid() == 1; i++)
		if (!tb_signal_is_ignored(endings[i]))
			signal(endings[i], exit_as_if_by);
}

static void do_nothing(int signal)
{
	(void)signal;
}

void tb_signals_prepare(void)
{
	static const int failed_writes[] = { SIGPIPE, SIGXFSZ };
	sigprocmask(SIG_BLOCK, NULL, &blocked_at_start);
	sigemptyset(&ignored_at_start);
	for (int number = 1; number < NSIG; number++)
		if (tb_signal_is_ignored(number))
			sigaddset(&ignored_at_start, number);
	/* Not SIG_IGN, which children would inherit. */
	for (size_t i = 0; i < TB_COUNT(failed_writes); i++)
		if (!tb_signal_is_ignored(failed_writes[i]))
			signal(failed_writes[i], do_nothing);
	obey_as_init();
}

void tb_signals_restore(void)
{
	for (int number = 1; number < NSIG; number++)
		signal(number, sigismember(&ignored_at_start, number) == 1 ? SIG_IGN : SIG_DFL);
	sigprocmask(SIG_SETMASK, &blocked_at_start, NULL);
}
