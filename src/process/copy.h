/*
 * A copy is one running instance of a user's command or server. It has a process group of its own,
 * so that a script's "kill 0" reaches only what the script started.
 */
#pragma once

#include <poll.h>

#include "util/text.h"

enum tb_channel { TB_STDOUT, TB_STDERR, TB_EXTRA, TB_CHANNELS };

/* What becomes of what it prints. */
struct tb_listening {
	size_t keep[TB_CHANNELS]; /* how many bytes of each to keep; TB_EXTRA is descriptor 3 */
	bool echo;		  /* also pass it on to our stderr */
	bool as_one_log;	  /* its stdout goes where its stderr does */
};

struct tb_copy {
	struct tb_strings argv, env; /* the caller fills them, and tb_copies_free() frees them */
	long group;		     /* 0 unless it has been started, and not yet ended */
	bool is_running, has_one_log;
	int status; /* as wait() gives it, once it no longer runs */
	int pipes[TB_CHANNELS];
	struct tb_text printed[TB_CHANNELS];
};

struct tb_copies {
	struct tb_copy *items;
	size_t count;
};

/* Adds one that runs a line of the shell, in this process's environment. */
struct tb_copy *tb_add_shell_copy(struct tb_copies *copies, const char *line);

/* `input` is a descriptor, or TB_DEV_NULL. */
bool tb_copy_start(struct tb_copy *copy, int input, const struct tb_listening *listening,
		   struct tb_error *err);
void tb_copies_drain(struct tb_copies *copies, const struct tb_listening *listening);
/* Writes an event for each pipe, and returns how many. */
nfds_t tb_copies_events(const struct tb_copies *copies, struct pollfd *events);
/* Notes the status of each that has ended or stopped, and returns how many still run. */
size_t tb_copies_reap(struct tb_copies *copies);
bool tb_copies_have(const struct tb_copies *copies, long running_pid);
/* Whether any process is left in their groups. */
bool tb_copies_have_groups(const struct tb_copies *copies);
void tb_copies_signal(const struct tb_copies *copies, int signal);
/* Kills their groups, and closes their pipes. They can then be started again. */
void tb_copies_end(struct tb_copies *copies);
void tb_copies_free(struct tb_copies *copies);

/* Sets the cause to "WHO WHAT", with the end of its stderr. */
void tb_copy_blame(const struct tb_copy *copy, const char *who, const char *what,
		   struct tb_error *err);
/* The same for how it ended, with a fix. Returns false. */
bool tb_copy_fail(const struct tb_copy *copy, const char *who, struct tb_error *err);
