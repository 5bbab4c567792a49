/* Which watched processes have the ends of each pipe and socket. */
#pragma once

#include "process/tree.h"

struct tb_streams;

struct tb_other_end {
	bool is_listener;
	bool is_watched;
	long pid; /* 0 if several other processes have it */
};

/* For one that `pid` reads or writes. It makes *streams at first, and renews it now and then. */
struct tb_other_end tb_other_end_of(struct tb_streams **streams, const struct tb_tree *tree,
				    long pid, uint64_t inode, bool is_socket, bool is_write);
void tb_streams_free(struct tb_streams *streams);
