/*
 * Reads Chrome's trace format a block at a time. It holds only the event that it is in, so that the
 * file's size is no concern.
 */
#pragma once

#include "trace/source.h"
#include "util/json.h"

/* An event, and where the value of each of its members starts in the text that it was read from. */
struct tb_json_event {
	const cJSON *json;
	const char *text;
	const size_t *members;
};

/* Returns whether that was an event. */
typedef bool tb_json_event_fn(void *context, const struct tb_json_event *event);

/* Whether a file that starts with this text is in that format. */
bool tb_is_chrome_trace(const char *start);
/*
 * Counts the events in `events`, and skips those that are not valid JSON. Returns the trace with an
 * empty list of events, for cJSON_Delete(); or NULL if it is not whole.
 */
cJSON *tb_read_chrome_trace(const struct tb_trace_file *file, struct tb_events *events,
			    tb_json_event_fn *take, void *context, struct tb_error *err);
