/*
 * One job in one fresh process. The parent starts its own executable and exchanges JSON with it
 * on a socket of their own, since libraries print to stdout.
 */
#pragma once

#include "util/json.h"

/* The hidden subcommand that a worker is started with. */
#define TB_WORKER_COMMAND "__worker"

struct tb_worker_call {
	const char *job;
	const cJSON *request;
	const struct tb_strings *env;
	double timeout_seconds;
	bool show_output; /* the worker prints to our stderr */
	/* Called about once a second while waiting, if set. */
	void (*tick)(void *context);
	void *context;
};

/* The reply, or NULL when the worker crashed, hung or was interrupted. Nothing of it lives on. */
cJSON *tb_worker_call(const struct tb_worker_call *call, struct tb_error *err);

/* The worker's side: reads the request, and sends back what `serve` makes of it. */
bool tb_worker_serve(cJSON *(*serve)(const cJSON *request), struct tb_error *err);
