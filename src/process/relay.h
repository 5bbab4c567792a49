/*
 * Passes the signals that are sent to this process on to its command, once.
 *
 * One that was sent to the whole process group has reached the command already, and nothing in a
 * signal says which way it came. So a second process, the relay, waits in the group with those
 * signals blocked, and passes on only those that it did not get as well.
 */
#pragma once

#include <sys/types.h>

#include "util/error.h"

#define TB_RELAY_COMMAND "__relay"

/* From now on, signals are held for the command. One that we began by ignoring stays ignored. */
bool tb_relay_start(pid_t *relay, struct tb_error *err);
void tb_relay_to(pid_t command);

/* Whether this process got SIGINT, by either way. */
bool tb_relay_saw_interrupt(void);

/* Stops this process as the command has stopped, until either of them is continued. */
void tb_relay_pause(int signal);

void tb_relay_end(pid_t relay);

/* The relay's own work. */
void tb_relay_serve(void);
