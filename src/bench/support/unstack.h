/* New threads can all start on one CPU, and spin there for longer than an observation. */
#pragma once

#include <stdbool.h>

/*
 * Moves each running thread that shares its CPU to a free one. The threads keep their masks. The
 * caller is the process's first thread, and its CPU counts as free if it will sleep.
 */
void tb_unstack_threads(bool caller_will_sleep);
