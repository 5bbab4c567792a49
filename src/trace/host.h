/*
 * The host's side of a trace, put in order so that it can be asked which call launched a kernel,
 * which calls blocked a thread, and which operator a thread was in at some time.
 */
#pragma once

#include "trace/events.h"

/* Launched work that has nothing to wait for starts within this time. */
enum { TB_START_LATENCY_NS = 30000 };

/* All but `events` is this struct's own. */
struct tb_host {
	const struct tb_events *events;
	TB_VECTOR(struct tb_call *) by_correlation;
	/* By thread and time, none overlapping: the operator that a user would know, if any. */
	struct tb_ops spans;
	/* Each by time. */
	struct tb_ops loaders, steps;
	/* For each thread, the one that it works for: a backward thread's caller, else itself. */
	uint32_t *leaders;
};

/* Sorts the calls by time, and corrects their kinds by what they launched. */
struct tb_host tb_host_of(struct tb_events *events);
void tb_host_free(struct tb_host *host);

/* NULL if the trace lacks it. */
struct tb_call *tb_launch_of(const struct tb_host *host, const struct tb_work *work);
/* The thread's first span that ends after `time`. NULL if there is none. */
const struct tb_op *tb_span_from(const struct tb_host *host, uint32_t thread, int64_t time);
/* NULL if the thread was in none. */
const struct tb_op *tb_span_at(const struct tb_host *host, uint32_t thread, int64_t time);
bool tb_blocks_host(const struct tb_call *call);
