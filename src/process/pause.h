/* Ctrl-Z, for a process that has something to put in order before it stops. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* While it is deferred, SIGTSTP only wakes tb_signals_fd(). A due pause follows at its end. */
void tb_defer_pauses(bool defers);
bool tb_pause_is_due(void);

/* Stops this process by `signal`, and returns once it is continued. */
void tb_pause(int signal);

/* The total of the pauses so far. */
int64_t tb_paused_ns(void);
