/* A source turns one profiler's file into events. sources.def lists them. */
#pragma once

#include "os/input.h"
#include "trace/events.h"

struct tb_trace_file {
	const char *path;
	struct tb_input *input; /* NULL if all of it is in `text` */
	const char *text;	/* or else its start */
};

struct tb_trace_source {
	bool (*is_its)(const struct tb_trace_file *file);
	/* False if the file is not whole. */
	bool (*read)(const struct tb_trace_file *file, struct tb_events *events,
		     struct tb_error *err);
};

#define SOURCE(name) extern const struct tb_trace_source tb_source_##name;
#include "trace/sources.def"
#undef SOURCE
