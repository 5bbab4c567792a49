/*
 * Walks a copied stack by the files' rules. libdw's own walker takes ten times as long, and stops
 * at the first function that needs a register which a sleeping thread does not show.
 */
#pragma once

#include "stack/snapshot.h"
#include "stack/space.h"

enum { TB_MOST_FRAMES = 96 };

struct tb_frame {
	struct tb_code *code;
	uint64_t pc;		/* in the process; for a caller, where the call returns to */
	uint64_t bias;		/* what is added to its file's addresses */
	uint64_t frame_pointer; /* if it keeps one; or 0 */
	bool is_entry;		/* `pc` is only where its function starts */
};

/* The innermost first. */
struct tb_stack {
	struct tb_frame items[TB_MOST_FRAMES];
	size_t count;
	bool is_whole; /* it reaches the thread's start */
	uint64_t root; /* if so, and it was unwound: where the last return address lies */
	uint64_t last_frame_pointer; /* if it was scanned: that of the last function called */
};

void tb_unwind(struct tb_space *space, const struct tb_snapshot *snapshot, struct tb_stack *stack);
