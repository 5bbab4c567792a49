/*
 * A feed gives each run of a command the standard input that the user gave tbench. A file is opened
 * anew for each. A pipe can be read only once, and may not even be meant for the command, as in a
 * `while read` loop. So it is never read: the command gets a pipe of ours, which has a byte once
 * the user's has any, and a command that takes that byte is refused.
 */
#pragma once

#include <poll.h>
#include <sys/types.h>

#include "util/error.h"

enum tb_feed_kind { TB_NO_FEED, TB_FILE_FEED, TB_PIPE_FEED };

/* All zeros gives /dev/null. */
struct tb_feed {
	enum tb_feed_kind kind;
	off_t offset; /* at which the file stood */
	int ends[2];  /* of our pipe, during a run */
	bool has_offered;
};

/* For this process's standard input. A terminal gives none. */
struct tb_feed tb_feed_of_stdin(void);

bool tb_feed_start(struct tb_feed *feed, struct tb_error *err);
/* A descriptor for one copy, which the caller closes, or TB_DEV_NULL. */
bool tb_feed_open(const struct tb_feed *feed, int *fd, struct tb_error *err);
/* What to wait for, before calling tb_feed_tend(). */
struct pollfd tb_feed_event(const struct tb_feed *feed);
void tb_feed_tend(struct tb_feed *feed);
/* False if the command has read from a pipe that had data for it. */
bool tb_feed_end(struct tb_feed *feed, struct tb_error *err);
