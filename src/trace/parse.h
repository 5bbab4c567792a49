/*
 * Reads Chrome's trace format, as torch.profiler exports it, a block at a time. It holds only the
 * event that it is in, so that the file's size is no concern.
 */
#pragma once

#include "os/input.h"
#include "trace/events.h"

/* Whether a file that starts with this text is a trace. */
bool tb_is_trace(const char *start);

/* Adds to `events` from `input`, or else from `text`. False if the trace is not whole. */
bool tb_read_events(struct tb_input *input, const char *text, struct tb_events *events,
		    struct tb_error *err);
