/*
 * Starts a program directly, with no shell in between. It also has the helpers that read the
 * program's output and describe how it ended.
 */
#pragma once

#include <sys/types.h>

#include "util/text.h"

enum { TB_SPAWN_DESCRIPTORS = 4, TB_INHERIT = 0, TB_DEV_NULL = -1 };

struct tb_spawn {
	const char *program; /* looked up in PATH unless it holds a slash */
	char *const *argv;
	const struct tb_strings *env;
	/* What the child gets as its descriptors 0 to 3: one of ours, TB_INHERIT or TB_DEV_NULL. */
	int descriptors[TB_SPAWN_DESCRIPTORS];
	/* A group of its own keeps Ctrl-C from it, and lets us end all that it starts. */
	bool own_group;
};

/* On failure, errno holds the cause. */
bool tb_spawn(const struct tb_spawn *spawn, pid_t *pid, struct tb_error *err);
/*
 * Replaces this process by the command, with the signals that tbench itself inherited. Returns an
 * errno value if that fails.
 */
int tb_become(char *const *argv, const struct tb_strings *env);
/* The same in a new process, which posix_spawn() cannot give an ignored signal. 0 on success. */
int tb_spawn_in_our_place(char *const *argv, const struct tb_strings *env, pid_t *pid);
/* Explains an errno value from starting `program`. Returns the exit status that goes with it. */
int tb_explain_spawn(const char *program, int code, struct tb_error *err);
/* A pipe that children do not inherit by accident, whose reading end never blocks. */
bool tb_open_pipe(int ends[2], struct tb_error *err);
/* Closes *fd unless it is -1, and sets it to -1. */
void tb_close(int *fd);
/*
 * Appends what a pipe holds now, keeps about the last `keep` bytes, and closes the pipe at its end.
 * With `echo` it also copies them to stderr.
 */
void tb_drain_pipe(int *fd, struct tb_text *into, size_t keep, bool echo);
/* "exited with status 2" or "was killed by signal 11 (Segmentation fault)". The caller frees it. */
char *tb_describe_ending(int wait_status);
/* The end of a program's output on one line, or NULL if it printed nothing. The caller frees it. */
char *tb_output_tail(const struct tb_text *output);
