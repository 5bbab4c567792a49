/*
 * Finds a running Go program's goroutines, without symbols. It relies only on the start of the
 * runtime's record of one, which has not changed since Go 1.17.
 */
#pragma once

#include "stack/unwind.h"

/* Where the runtime's list of them lies, or 0. It starts with its address and its length. */
uint64_t tb_find_goroutines(struct tb_space *space, const struct tb_mapping *program);

struct tb_goroutine {
	uint64_t stack_top;
	uint64_t machine;	    /* the record of the thread that it is on, or 0 */
	uint64_t stack_pointer, pc; /* where it has stopped; the first is 0 while it runs */
	uint64_t mark;		    /* changes whenever it has run */
};

/* False if there is none at that address. */
bool tb_read_goroutine(long pid, uint64_t address, struct tb_goroutine *goroutine);
/* Exactly if it has stopped, and else by a scan. */
void tb_goroutine_stack(struct tb_space *space, const struct tb_goroutine *goroutine,
			struct tb_stack *stack);
