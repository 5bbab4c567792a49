/* Reading a watch's stacks, whose numbers may come from any file. */
#pragma once

#include "report/account.h"

/* The name of a stack's frame, where 0 is the outermost. NULL beyond its last. */
const char *tb_profile_frame(const struct tb_profile *profile, const struct tb_profile_stack *stack,
			     size_t depth);
/* Its time, and 0 for one that is not of that kind or has no sensible time. */
double tb_profile_seconds(const struct tb_profile_stack *stack, bool waiting);
