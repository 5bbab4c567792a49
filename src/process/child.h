/*
 * One request, served in one fresh process. The parent starts its own executable and exchanges JSON
 * with it on a socket of their own, since libraries print to stdout.
 */
#pragma once

#include "util/json.h"

/* The hidden subcommand that a child is started with. */
#define TB_CHILD_COMMAND "__child"

struct tb_child_call {
	const char *role; /* what it is for: its second argument */
	const cJSON *request;
	const struct tb_strings *env;
	double timeout_seconds;
	bool show_output; /* the child prints to our stderr */
	/* Called about once a second while waiting, if set. */
	void (*tick)(void *context);
	void *context;
};

/* The reply, or NULL when the child crashed, hung or was interrupted. Nothing of it lives on. */
cJSON *tb_child_call(const struct tb_child_call *call, struct tb_error *err);

/* The child's side: reads the request, and sends back what `serve` makes of it. */
bool tb_child_serve(cJSON *(*serve)(const cJSON *request), struct tb_error *err);
