/* Gives stacks their names, once the watch is over. */
#pragma once

#include "report/account.h"
#include "watch/stacks.h"

/* The frame that says most to the user. Its line takes longer to find. Free it as a record. */
struct tb_place tb_place_of(const struct tb_stacks *stacks, uint32_t stack, bool with_line);
/* A new string that is the same for all stacks of one place, at whatever line. */
char *tb_place_key(const struct tb_stacks *stacks, uint32_t stack);
/* A new string, such as "load (data.py)". */
char *tb_frame_in_words(const struct tb_stack_frame *frame);
