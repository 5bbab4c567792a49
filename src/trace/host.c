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

static int moments_in_order(const void *a, const void *b)
{
	const struct tb_stream_moment *x = a, *y = b;
	return x->stream != y->stream ? TB_ORDER(x->stream, y->stream) : TB_ORDER(x->time, y->time);
}

static int times_in_order(const void *a, const void *b)
{
	return TB_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

/* How many of the sorted items come before `key`. */
static size_t count_before(const void *key, const void *items, size_t count, size_t size,
			   int (*order)(const void *, const void *))
{
	size_t low = 0, high = count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (order((const char *)items + middle * size, key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

#define COUNT_BEFORE(key, vector, order) \
	count_before(key, (vector)->items, (vector)->count, sizeof(*(vector)->items), order)

/* A kernel's first launch loads it. One that is slow since the queue is full starts much later. */
static bool loads_kernel(const struct tb_events *events, const struct tb_call *call,
			 const struct tb_work *work, bool is_first)
{
	enum { LOADING_NS = 1000000 };
	size_t next = COUNT_BEFORE(&call->start, &events->loadings, times_in_order);
	if (call->end - call->start < LOADING_NS)
		return false;
	return (is_first && work->start - call->end < LOADING_NS) ||
	       (next < events->loadings.count && events->loadings.items[next].start < call->end);
}

/* A copy with pageable memory blocks its caller, even if the call is named Async. */
static void correct_kinds(const struct tb_host *host)
{
	bool *was_launched = tb_alloc(host->events->names.keys.count + 1, sizeof(*was_launched));
	TB_EACH(work, &host->events->works) {
		struct tb_call *call = tb_launch_of(host, work);
		bool is_first = !was_launched[work->name];
		was_launched[work->name] = true;
		if (!call)
			continue;
		call->copies_data = work->direction == TB_UPLOAD ||
				    (work->direction == TB_DOWNLOAD && !work->is_small);
		if (work->is_pageable || (call->kind == TB_SYNC_CALL && work->kind == TB_COPY))
			call->kind = call->copies_data ? TB_PAGEABLE_CALL : TB_SYNC_CALL;
		else if (work->kind != TB_COPY && loads_kernel(host->events, call, work, is_first))
			call->kind = TB_LOADING_CALL;
		else if (call->kind == TB_OTHER_CALL)
			call->kind = TB_LAUNCH_CALL;
	}
	free(was_launched);
}

/* PyTorch follows a blocking copy with a synchronising call, which is part of that copy's cost. */
static void read_in_sequence(struct tb_events *events)
{
	const struct tb_call **last = tb_alloc(events->threads.keys.count + 1, sizeof(*last));
	TB_EACH(call, &events->calls) {
		const struct tb_call *before = last[call->thread];
		if (before && before->copies_data && call->kind == TB_SYNC_CALL &&
		    (before->kind == TB_PAGEABLE_CALL ||
		     call->start - before->end <= TB_START_LATENCY_NS) &&
		    strstr(tb_event_name(events, call->name), "StreamSynchronize"))
			call->kind = TB_PAGEABLE_CALL;
		call->follows_stream_wait = before && before->kind == TB_STREAM_WAIT_CALL;
		if (call->kind != TB_OTHER_CALL)
			last[call->thread] = call;
	}
	free(last);
}

static uint32_t *find_blockers(const struct tb_host *host)
{
	uint32_t *blockers = tb_alloc(host->spans.count + 1, sizeof(*blockers));
	const struct tb_call *calls = host->events->calls.items;
	TB_EACH(call, &host->events->calls) {
		const struct tb_op *span =
			tb_blocks_host(call) ? tb_span_at(host, call->thread, call->start) : NULL;
		if (!span || span->kind != TB_OPERATOR)
			continue;
		uint32_t *kept = &blockers[span - host->spans.items];
		if (!*kept ||
		    call->end - call->start > calls[*kept - 1].end - calls[*kept - 1].start)
			*kept = (uint32_t)(call - calls) + 1;
	}
	return blockers;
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
	TB_SORT(&events->loadings, times_in_order);
	TB_SORT(&events->stream_waits, moments_in_order);
	TB_SORT(&events->default_streams, times_in_order);
	TB_SORT(&events->non_blocking_streams, times_in_order);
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
	free(events->ops.items);
	events->ops = (struct tb_ops){ 0 };
	host.blockers = find_blockers(&host);
	TB_EACH(work, &events->works)
		if (events->works.items->device !=
		    events->works.items[events->works.count - 1].device)
			*TB_PUSH(&host.ends) = work->end;
	TB_SORT(&host.ends, times_in_order);
	return host;
}

void tb_host_free(struct tb_host *host)
{
	free(host->by_correlation.items);
	free(host->spans.items);
	free(host->loaders.items);
	free(host->steps.items);
	free(host->leaders);
	free(host->blockers);
	free(host->ends.items);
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
	       call->kind == TB_ALLOCATION_CALL || call->kind == TB_LOADING_CALL;
}

const struct tb_call *tb_blocker_in(const struct tb_host *host, const struct tb_op *span)
{
	uint32_t position = host->blockers[span - host->spans.items];
	return position ? &host->events->calls.items[position - 1] : NULL;
}

/* Where the source does not say which stream waits, it is taken to be the next that gets work. */
bool tb_awaits_event(const struct tb_host *host, const struct tb_work *work,
		     const struct tb_call *launch, int64_t since)
{
	const struct tb_events *events = host->events;
	if (events->stream_waits.count == 0)
		return launch->follows_stream_wait;
	struct tb_stream_moment from = { work->stream, since }, to = { work->stream, launch->end };
	return COUNT_BEFORE(&from, &events->stream_waits, moments_in_order) <
	       COUNT_BEFORE(&to, &events->stream_waits, moments_in_order);
}

bool tb_any_work_ends_in(const struct tb_host *host, struct tb_stretch stretch)
{
	int64_t after = stretch.end + 1;
	return COUNT_BEFORE(&stretch.start, &host->ends, times_in_order) <
	       COUNT_BEFORE(&after, &host->ends, times_in_order);
}

static bool is_listed(const int64_t *streams, size_t count, int64_t stream)
{
	return count > 0 && bsearch(&stream, streams, count, sizeof(stream), times_in_order);
}

enum tb_stream_kind tb_kind_of_stream(const struct tb_events *events, int64_t stream)
{
	if (is_listed(events->default_streams.items, events->default_streams.count, stream))
		return TB_DEFAULT_STREAM;
	return is_listed(events->non_blocking_streams.items, events->non_blocking_streams.count,
			 stream)
		       ? TB_NON_BLOCKING_STREAM
		       : TB_BLOCKING_STREAM;
}
