#include "trace/host.h"

#include "trace/order.h"

static int calls_by_start(const void *a, const void *b)
{
	const struct tb_call *x = a, *y = b;
	return x->start != y->start ? TB_ORDER(x->start, y->start)
				    : TB_ORDER(x->correlation, y->correlation);
}

static int calls_by_correlation(const void *a, const void *b)
{
	return TB_ORDER((*(const struct tb_call *const *)a)->correlation,
			(*(const struct tb_call *const *)b)->correlation);
}

static int ops_by_start(const void *a, const void *b)
{
	return TB_ORDER(((const struct tb_op *)a)->start, ((const struct tb_op *)b)->start);
}

/* An operator comes before those inside it. */
static int ops_by_thread(const void *a, const void *b)
{
	const struct tb_op *x = a, *y = b;
	if (x->thread != y->thread)
		return TB_ORDER(x->thread, y->thread);
	if (x->start != y->start)
		return TB_ORDER(x->start, y->start);
	return x->end != y->end ? TB_ORDER(y->end, x->end) : TB_ORDER(x->serial, y->serial);
}

struct tb_call *tb_launch_of(const struct tb_host *host, const struct tb_work *work)
{
	if (work->correlation < 0 || host->by_correlation.count == 0)
		return NULL;
	const struct tb_call *wanted = &(struct tb_call){ .correlation = work->correlation };
	struct tb_call **found =
		bsearch(&wanted, host->by_correlation.items, host->by_correlation.count,
			sizeof(struct tb_call *), calls_by_correlation);
	return found ? *found : NULL;
}

/* A copy with pageable memory blocks its caller, even if the call is named Async. */
static void correct_kinds(const struct tb_host *host)
{
	TB_EACH(work, &host->events->works) {
		struct tb_call *call = tb_launch_of(host, work);
		if (!call)
			continue;
		if (work->is_pageable)
			call->kind = work->is_read_back ? TB_SYNC_CALL : TB_PAGEABLE_CALL;
		else if (call->kind == TB_OTHER_CALL)
			call->kind = TB_LAUNCH_CALL;
	}
}

/* PyTorch follows a blocking copy with a synchronising call, which is part of that copy's cost. */
static void read_in_sequence(struct tb_events *events)
{
	enum tb_call_kind *last = tb_alloc(events->threads.keys.count + 1, sizeof(*last));
	TB_EACH(call, &events->calls) {
		enum tb_call_kind kind = call->kind;
		bool ends_copy = call->kind == TB_SYNC_CALL &&
				 last[call->thread] == TB_PAGEABLE_CALL &&
				 strstr(events->names.keys.items[call->name], "StreamSynchronize");
		if (ends_copy)
			call->kind = TB_PAGEABLE_CALL;
		call->follows_stream_wait = last[call->thread] == TB_STREAM_WAIT_CALL;
		if (kind != TB_OTHER_CALL)
			last[call->thread] = kind;
	}
	free(last);
}

/* The operators that a thread is in, the outermost first, and how far its spans have got. */
struct nest {
	struct tb_ops open;
	int64_t until;
};

/* Gives the time up to `time` to the innermost operator. */
static void advance(struct nest *nest, int64_t time, struct tb_ops *spans)
{
	while (nest->open.count > 0) {
		struct tb_op span = nest->open.items[nest->open.count - 1];
		bool has_ended = span.end <= time;
		span.start = nest->until;
		span.end = TB_MIN(span.end, time);
		if (span.end > span.start) {
			*TB_PUSH(spans) = span;
			nest->until = span.end;
		}
		if (!has_ended)
			break;
		nest->open.count--;
	}
	nest->until = time;
}

/* Users call aten::item, and do not know the operators inside it. */
static void flatten(const struct tb_ops *ops, struct tb_ops *spans)
{
	struct nest nest = { 0 };
	TB_EACH(op, ops) {
		if (op > ops->items && op->thread != op[-1].thread)
			advance(&nest, INT64_MAX, spans);
		const struct tb_op *inner =
			nest.open.count ? &nest.open.items[nest.open.count - 1] : NULL;
		if (op->kind == TB_STEP ||
		    (inner && inner->kind == TB_OPERATOR && op->start < inner->end))
			continue;
		advance(&nest, op->start, spans);
		*TB_PUSH(&nest.open) = *op;
	}
	advance(&nest, INT64_MAX, spans);
	free(nest.open.items);
}

/* The backward pass runs in a thread of its own, while the thread that asked for it waits. */
static uint32_t *find_leaders(const struct tb_events *events)
{
	size_t threads = events->threads.keys.count;
	uint32_t *leaders = tb_alloc(threads + 1, sizeof(*leaders));
	size_t *launches = tb_alloc(threads + 1, sizeof(*launches));
	bool *is_backward = tb_alloc(threads + 1, sizeof(*is_backward));
	TB_EACH(op, &events->ops)
		is_backward[op->thread] |= op->kind == TB_BACKWARD;
	uint32_t busiest = 0;
	TB_EACH(call, &events->calls)
		if (call->kind == TB_LAUNCH_CALL && !is_backward[call->thread] &&
		    ++launches[call->thread] > launches[busiest])
			busiest = call->thread;
	for (uint32_t thread = 0; thread < threads; thread++)
		leaders[thread] = is_backward[thread] && launches[busiest] ? busiest : thread;
	free(is_backward);
	free(launches);
	return leaders;
}

struct tb_host tb_host_of(struct tb_events *events)
{
	struct tb_host host = { .events = events };
	TB_SORT(&events->calls, calls_by_start);
	TB_EACH(call, &events->calls)
		*TB_PUSH(&host.by_correlation) = call;
	TB_SORT(&host.by_correlation, calls_by_correlation);
	correct_kinds(&host);
	read_in_sequence(events);

	TB_SORT(&events->ops, ops_by_thread);
	flatten(&events->ops, &host.spans);
	TB_EACH(op, &events->ops) {
		if (op->kind == TB_LOADER)
			*TB_PUSH(&host.loaders) = *op;
		else if (op->kind == TB_STEP)
			*TB_PUSH(&host.steps) = *op;
	}
	TB_SORT(&host.loaders, ops_by_start);
	TB_SORT(&host.steps, ops_by_start);
	host.leaders = find_leaders(events);
	return host;
}

void tb_host_free(struct tb_host *host)
{
	free(host->by_correlation.items);
	free(host->spans.items);
	free(host->loaders.items);
	free(host->steps.items);
	free(host->leaders);
}

const struct tb_op *tb_span_from(const struct tb_host *host, uint32_t thread, int64_t time)
{
	size_t low = 0, high = host->spans.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct tb_op *span = &host->spans.items[middle];
		if (span->thread < thread || (span->thread == thread && span->end <= time))
			low = middle + 1;
		else
			high = middle;
	}
	return low < host->spans.count && host->spans.items[low].thread == thread
		       ? &host->spans.items[low]
		       : NULL;
}

const struct tb_op *tb_span_at(const struct tb_host *host, uint32_t thread, int64_t time)
{
	const struct tb_op *span = tb_span_from(host, thread, time);
	return span && span->start <= time ? span : NULL;
}

bool tb_blocks_host(const struct tb_call *call)
{
	return call->kind == TB_SYNC_CALL || call->kind == TB_PAGEABLE_CALL ||
	       call->kind == TB_ALLOCATION_CALL;
}
