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
	uint32_t *blockers; /* for each of those: a position among the calls plus one, or 0 */
	/* Each by time. */
	struct tb_ops loaders, steps;
	/* For each thread, the one that it works for: a backward thread's caller, else itself. */
	uint32_t *leaders;
	TB_VECTOR(int64_t) ends; /* of all work, in order, if there are several GPUs */
};

/* The works must be by GPU and time. It corrects the calls' kinds, and takes the operators. */
struct tb_host tb_host_of(struct tb_events *events);
void tb_host_free(struct tb_host *host);

/* NULL if the trace lacks it. */
struct tb_call *tb_launch_of(const struct tb_host *host, const struct tb_work *work);
/* The thread's first span that ends after `time`. NULL if there is none. */
const struct tb_op *tb_span_from(const struct tb_host *host, uint32_t thread, int64_t time);
/* NULL if the thread was in none. */
const struct tb_op *tb_span_at(const struct tb_host *host, uint32_t thread, int64_t time);
bool tb_blocks_host(const struct tb_call *call);
/* The call that blocked its thread longest within an operator's span, or NULL. */
const struct tb_call *tb_blocker_in(const struct tb_host *host, const struct tb_op *span);
/* Whether the work's stream was told to await an event since `since`, and before its launch. */
bool tb_awaits_event(const struct tb_host *host, const struct tb_work *work,
		     const struct tb_call *launch, int64_t since);
/* Whether work on any of several GPUs ended within the stretch. */
bool tb_any_work_ends_in(const struct tb_host *host, struct tb_stretch stretch);

/* Work on the legacy default stream runs apart from all that is on blocking ones. */
enum tb_stream_kind { TB_BLOCKING_STREAM, TB_DEFAULT_STREAM, TB_NON_BLOCKING_STREAM };
enum tb_stream_kind tb_kind_of_stream(const struct tb_events *events, int64_t stream);
