/*
 * Numbers the stacks that a watch sees, as a tree from their outermost frames, in bounded memory.
 * Of native code only addresses are kept while the program runs, since finding names is slow.
 */
#pragma once

#include "stack/code.h"

enum tb_frame_kind {
	TB_NAME_FRAME, /* a process's or a thread's name, at the root */
	TB_NATIVE_FRAME,
	TB_OWN_FRAME,	  /* source code of the user's */
	TB_LIBRARY_FRAME, /* or of a library */
	TB_WAIT_FRAME,	  /* the kind of wait, at the end */
};

struct tb_stack_frame {
	enum tb_frame_kind kind;
	struct tb_source_frame source; /* of all but native frames */
	const struct tb_code *code;
	uint64_t address;
	bool is_scanned; /* and so may have returned already */
};

struct tb_stack_node {
	uint32_t parent;
	struct tb_stack_frame frame;
};

/* All zeros is an empty one. A stack's number is its node's position plus one, and 0 is none. */
struct tb_stacks {
	TB_VECTOR(struct tb_stack_node) nodes;
	uint32_t *slots;
};

/* The stack with one more frame. Once the table is full, `parent` stands in for a new one. */
uint32_t tb_stack_push(struct tb_stacks *stacks, uint32_t parent, struct tb_stack_frame frame);
void tb_stacks_free(struct tb_stacks *stacks);

/* NULL for 0. */
static inline const struct tb_stack_node *tb_stack_node(const struct tb_stacks *stacks,
							uint32_t stack)
{
	return stack ? &stacks->nodes.items[stack - 1] : NULL;
}
