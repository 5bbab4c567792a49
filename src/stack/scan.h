/*
 * Finds a running thread's stack without its registers, from the outermost frame inwards. Each
 * return address must fit its caller's frame, and lie in the function that was called. The outer
 * frames are then sure, but the innermost may be those of a call that has returned since.
 */
#pragma once

#include "stack/unwind.h"

/* Where the return address of the outermost frame lies, searching down from `top`; or 0. */
uint64_t tb_find_root(struct tb_space *space, uint64_t top);
/* From that root. The stack is empty if there is no such frame there. */
void tb_scan_stack(struct tb_space *space, uint64_t root, struct tb_stack *stack);
/* The function that the call before that return address leads to; 0 if a register says which. */
uint64_t tb_call_target(struct tb_space *space, uint64_t return_address);
bool tb_follows_call(struct tb_space *space, uint64_t address);
