/* Turns interruptions and the ends of children into events that a poll() loop can wait for. */
#pragma once

#include <stdbool.h>

/* Catches SIGCHLD. Calling it again does nothing. */
void tb_signals_watch_children(void);
/* Also catches SIGINT, SIGTERM and SIGHUP, unless the caller had them ignored. */
void tb_signals_catch_interruptions(void);
/* The first interruption that arrived, or 0. */
int tb_interruption(void);
/* Readable after any caught signal, until tb_signals_drain(). */
int tb_signals_fd(void);
void tb_signals_drain(void);
/* Ends this process by `signal`, so that a calling shell stops its script too. */
void tb_die_by_signal(int signal);
