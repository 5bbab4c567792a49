/*
 * A child process is a fresh copy of tbench that serves requests, usually just one. The parent and
 * the child exchange JSON on a socket of their own, because libraries may print to stdout.
 */
#pragma once

#include "util/json.h"

/* The hidden subcommand that a child is started with. */
#define TB_CHILD_COMMAND "__child"

struct tb_child_call {
	const char *role; /* the child's second argument, which says what it is to do */
	const cJSON *request;
	const struct tb_strings *env;
	double timeout_seconds;
	double stop_seconds; /* that its server may take to shut down */
	bool show_output;    /* the child prints to our stderr */
	/* It then gets our standard input, and the program's processes end with it even if it is
	 * killed. */
	bool runs_program;
	/* Called about once a second while waiting, if set. */
	void (*tick)(void *context);
	void *context;
};

/*
 * Returns the reply, which the caller frees, or NULL if the child crashed, hung or was interrupted.
 * Either way, the child and its process group have been ended.
 */
cJSON *tb_child_call(const struct tb_child_call *call, struct tb_error *err);

/* A child that stays for more than one request. */
struct tb_child;

/* Takes the call's role, environment and `show_output`. NULL on failure. */
struct tb_child *tb_child_start(const struct tb_child_call *call, struct tb_error *err);
/* Like tb_child_call(), but after a reply the child waits for the next request. */
cJSON *tb_child_ask(struct tb_child *child, const struct tb_child_call *call, struct tb_error *err);
/* Frees it. False if it crashes or hangs only now. */
bool tb_child_end(struct tb_child *child, double timeout_seconds, struct tb_error *err);

/* The child's side: reads each request, then sends and frees the reply that `serve` returns. */
bool tb_child_serve(cJSON *(*serve)(const cJSON *request), struct tb_error *err);
