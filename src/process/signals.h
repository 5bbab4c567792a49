/*
 * Turns interruptions and the ends of children into events that a poll() loop can wait for. The
 * handlers only note the signal and write a byte to a pipe.
 */
#pragma once

#include <stdbool.h>

/* Catches SIGCHLD. Calling it again does nothing. */
void tb_signals_watch_children(void);
/* Also catches SIGINT, SIGTERM and, except under nohup, SIGHUP. */
void tb_signals_catch_interruptions(void);
/* Lets them end this process at once again, for long work that leaves nothing to clean up. */
void tb_signals_stop_catching(void);
/* Call it first. It notes what this process inherited, and makes failed writes return errors. */
void tb_signals_prepare(void);
/* Ignores and blocks what was so at the start, and no more: for the moment before an exec. */
void tb_signals_restore(void);

bool tb_signal_is_ignored(int signal);

/* The first interruption that arrived, or 0. */
int tb_interruption(void);
/* Whether a Ctrl-C has followed it, so that the user will wait no longer. */
bool tb_was_interrupted_again(void);
/* Readable after any caught signal, until tb_signals_drain(). */
int tb_signals_fd(void);
void tb_signals_drain(void);
/* Makes it readable. A handler may call this. */
void tb_signals_wake(void);
/* Ends this process by `signal`, so that a calling shell stops its script too. */
void tb_die_by_signal(int signal);
