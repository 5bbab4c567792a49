/*
 * Why one stream's work did not run beside another's. Work that was launched and waited starts
 * right after what held it back, which names the reason. Work that was launched only once another
 * stream had finished was held back by the host, for as long as that stream ran.
 */
#include <math.h>

#include "stats/summary.h"
#include "trace/device.h"

/* What waited for something starts this soon after it, even under Windows' scheduler. */
enum { HAND_OVER_NS = 150000 };
/* No GPU has more multiprocessors. */
enum { MOST_MULTIPROCESSORS = 320, REMEMBERED_STREAMS = 4093 };

struct hold {
	enum tb_hold_reason reason;
	struct tb_stretch stretch;
	const struct tb_work *behind; /* may be NULL */
	const struct tb_call *call;   /* that blocked the host, or NULL */
};

struct lane_holds {
	double slices[TB_SLICES];
	double times[TB_HOLD_REASONS];
};

struct sweep {
	const struct tb_host *host;
	const struct tb_traced_gpu *gpu;
	/* Of the works that have started: the one that ends last, and the last of each kind. */
	const struct tb_work *latest, *kernel, *copies[TB_DOWNLOAD + 1], *on_default;
	const struct tb_work *of_stream[REMEMBERED_STREAMS];
	const struct tb_call *blocked; /* the last call that blocked a thread */
	size_t next_call;

	double times[TB_HOLD_REASONS], steady_times[TB_HOLD_REASONS];
	struct hold longest[TB_HOLD_REASONS];
	const struct tb_work *longest_of[TB_HOLD_REASONS];
	TB_VECTOR(struct tb_stretch) explained; /* within the steady part */
};

static bool hands_over(const struct tb_work *before, const struct tb_work *work, int64_t ready)
{
	return before && before->stream != work->stream && before->end > ready &&
	       work->start - before->end <= HAND_OVER_NS;
}

static const struct tb_work *behind_default_stream(const struct sweep *sweep,
						   const struct tb_work *work)
{
	const struct tb_events *events = sweep->host->events;
	enum tb_stream_kind kind = tb_kind_of_stream(events, work->stream);
	if (kind == TB_BLOCKING_STREAM)
		return sweep->on_default;
	return kind == TB_DEFAULT_STREAM && sweep->latest &&
			       tb_kind_of_stream(events, sweep->latest->stream) ==
				       TB_BLOCKING_STREAM
		       ? sweep->latest
		       : NULL;
}

static bool crosses_link(const struct tb_work *work)
{
	return work->direction == TB_UPLOAD || work->direction == TB_DOWNLOAD;
}

static const struct tb_work *behind_copy(const struct sweep *sweep, const struct tb_work *work)
{
	if (!crosses_link(work))
		return NULL;
	const struct tb_work *same = sweep->copies[work->direction];
	const struct tb_work *other = sweep->copies[TB_UPLOAD + TB_DOWNLOAD - work->direction];
	return sweep->gpu->copy_engines == 1 && other && (!same || other->end > same->end) ? other
											   : same;
}

static bool fills_gpu(const struct sweep *sweep, const struct tb_work *kernel)
{
	int64_t multiprocessors = sweep->gpu->multiprocessors;
	return kernel->blocks >= (multiprocessors > 0 ? multiprocessors : MOST_MULTIPROCESSORS);
}

static struct hold hold_on_gpu(const struct sweep *sweep, const struct tb_work *work,
			       struct tb_stretch wait, bool awaits_event)
{
	const struct tb_work *behind = behind_default_stream(sweep, work);
	if (hands_over(behind, work, wait.start) && behind->end <= work->start)
		return (struct hold){ TB_HELD_BY_DEFAULT_STREAM, wait, behind };
	behind = behind_copy(sweep, work);
	if (hands_over(behind, work, wait.start) && (!awaits_event || behind == sweep->latest))
		return (struct hold){ TB_HELD_BY_COPY_ENGINE, wait, behind };
	/* An event comes only at the end of a kernel, but room is made during its last blocks. */
	behind = sweep->kernel;
	if (work->kind != TB_COPY && hands_over(behind, work, wait.start) &&
	    fills_gpu(sweep, behind) && (!awaits_event || work->start < behind->end))
		return (struct hold){ TB_HELD_BY_FULL_GPU, wait, behind };
	behind = hands_over(sweep->latest, work, wait.start) ? sweep->latest : NULL;
	if (behind && awaits_event)
		return (struct hold){ TB_HELD_BY_EVENT, wait, behind };
	return (struct hold){ work->is_pageable ? TB_HELD_BY_PAGEABLE : TB_HELD_UNKNOWN, wait,
			      behind };
}

static struct hold hold_on_host(struct sweep *sweep, const struct tb_call *launch, int64_t free_at)
{
	const struct tb_events *events = sweep->host->events;
	const struct tb_work *before = sweep->latest;
	struct hold hold = { TB_HELD_BY_LAUNCH,
			     { TB_MAX(before->start, free_at), before->end },
			     before };
	for (; sweep->next_call < events->calls.count &&
	       events->calls.items[sweep->next_call].start <= launch->start;
	     sweep->next_call++) {
		const struct tb_call *call = &events->calls.items[sweep->next_call];
		if (tb_blocks_host(call) && call->start < before->end &&
		    sweep->host->leaders[call->thread] == sweep->host->leaders[launch->thread] &&
		    (!sweep->blocked || call->end > sweep->blocked->end))
			sweep->blocked = call;
	}
	const struct tb_call *call = sweep->blocked;
	if (call && 2 * tb_time_within(hold.stretch, call->start, call->end) >=
			    hold.stretch.end - hold.stretch.start) {
		hold.call = call;
		hold.reason =
			call->kind == TB_PAGEABLE_CALL ? TB_HELD_BY_PAGEABLE : TB_HELD_BY_SYNC;
		hold.reason = call->kind == TB_LOADING_CALL ? TB_HELD_BY_LAUNCH : hold.reason;
	}
	return hold;
}

/* Its stretch is empty if nothing held it back. */
static struct hold hold_of(struct sweep *sweep, const struct tb_work *work)
{
	const struct tb_call *launch = tb_launch_of(sweep->host, work);
	const struct tb_work *own = sweep->of_stream[work->stream % REMEMBERED_STREAMS];
	if (!launch)
		return (struct hold){ 0 };
	const struct tb_call *last_launch = own ? tb_launch_of(sweep->host, own) : NULL;
	bool awaits_event =
		tb_awaits_event(sweep->host, work, launch, last_launch ? last_launch->end : 0);
	/* A call that blocks for its copy has asked for it from its start. */
	int64_t asked_at =
		work->kind == TB_COPY && launch->end > work->start ? launch->start : launch->end;
	struct tb_stretch wait = { TB_MAX(asked_at, own ? own->end : 0), work->start };
	const struct tb_work *before = sweep->latest;
	if (before && before->stream != work->stream && before->end <= work->start &&
	    asked_at + TB_START_LATENCY_NS >= before->end && !awaits_event)
		return hold_on_host(sweep, launch, own ? own->end : 0);
	return wait.end - wait.start > TB_START_LATENCY_NS
		       ? hold_on_gpu(sweep, work, wait, awaits_event)
		       : (struct hold){ 0 };
}

static void remember(struct sweep *sweep, const struct tb_work *work)
{
	sweep->of_stream[work->stream % REMEMBERED_STREAMS] = work;
	if (!sweep->latest || work->end >= sweep->latest->end)
		sweep->latest = work;
	if (work->kind == TB_KERNEL)
		sweep->kernel = work;
	if (crosses_link(work))
		sweep->copies[work->direction] = work;
	if (tb_kind_of_stream(sweep->host->events, work->stream) == TB_DEFAULT_STREAM)
		sweep->on_default = work;
}

static int64_t length_of(const struct hold *hold)
{
	return hold->stretch.end - hold->stretch.start;
}

static void count_hold(struct sweep *sweep, const struct hold *hold, const struct tb_work *work)
{
	sweep->times[hold->reason] += (double)length_of(hold);
	if (length_of(hold) > length_of(&sweep->longest[hold->reason])) {
		sweep->longest[hold->reason] = *hold;
		sweep->longest_of[hold->reason] = work;
	}
}

static int by_start(const void *a, const void *b)
{
	return TB_ORDER(((const struct tb_stretch *)a)->start,
			((const struct tb_stretch *)b)->start);
}

/* Overlap could save no more than the time that the other streams add to the busiest one. */
static double serialised_share(struct sweep *sweep, const struct tb_steady_facts *steady)
{
	struct tb_cover held = { 0 };
	TB_SORT(&sweep->explained, by_start);
	TB_EACH(stretch, &sweep->explained)
		tb_cover_add(&held, stretch->start, stretch->end);
	double exposed = steady->communication_share * (1 - fmax(steady->hidden_share, 0));
	return fmax(0, fmin((double)held.total / steady->span_ns,
			    steady->busy_share - exposed - steady->lanes.items[0].busy_share));
}

static int largest_first(const void *a, const void *b)
{
	return tb_compare_doubles(((const struct tb_hold_facts *)b)->share,
				  ((const struct tb_hold_facts *)a)->share);
}

static void add_reasons(const struct sweep *sweep, struct tb_device_facts *device)
{
	const struct tb_events *events = sweep->host->events;
	double total = 0;
	for (enum tb_hold_reason reason = 0; reason < TB_HOLD_REASONS; reason++)
		total += sweep->times[reason];
	for (enum tb_hold_reason reason = 0; reason < TB_HOLD_REASONS; reason++) {
		const struct hold *hold = &sweep->longest[reason];
		if (!sweep->longest_of[reason])
			continue;
		*TB_PUSH(&device->held_back) = (struct tb_hold_facts){
			.reason = reason,
			.share = sweep->times[reason] / total,
			.time_ns = sweep->times[reason],
			.steady_ns = sweep->steady_times[reason],
			.work = tb_strdup(tb_event_name(events, sweep->longest_of[reason]->name)),
			.behind = hold->behind
					  ? tb_strdup(tb_event_name(events, hold->behind->name))
					  : NULL,
			.call = hold->call ? tb_strdup(tb_event_name(events, hold->call->name))
					   : NULL,
		};
	}
	TB_SORT(&device->held_back, largest_first);
}

static void mark_lane(struct tb_stream_facts *lane, const struct lane_holds *holds)
{
	enum tb_hold_reason most = 0;
	for (enum tb_hold_reason reason = 0; reason < TB_HOLD_REASONS; reason++)
		most = holds->times[reason] > holds->times[most] ? reason : most;
	if (holds->times[most] == 0)
		return;
	lane->held_by = tb_strdup(tb_hold_reason_names[most]);
	lane->held_timeline = tb_timeline_of_slices(holds->slices);
}

/* Communication waits for other ranks, and a migration is no stream of the program's. */
static bool could_overlap(const struct tb_work *work)
{
	return !work || (work->kind != TB_COMMUNICATION && work->direction != TB_MIGRATION);
}

void tb_explain_waits(const struct tb_host *host, struct tb_works works,
		      struct tb_device_facts *device)
{
	struct tb_steady_facts *steady = &device->steady;
	struct sweep *sweep = tb_alloc(1, sizeof(*sweep));
	struct lane_holds *lanes = tb_alloc(steady->lanes.count, sizeof(*lanes));
	int64_t origin = works.items[0].start + (int64_t)steady->start_ns;
	sweep->host = host;
	sweep->gpu = tb_traced_gpu(host->events, works.items[0].device);
	TB_EACH(work, &works) {
		struct hold hold = could_overlap(work) ? hold_of(sweep, work) : (struct hold){ 0 };
		if (work->direction != TB_MIGRATION)
			remember(sweep, work);
		if (length_of(&hold) <= 0 || !could_overlap(hold.behind))
			continue;
		count_hold(sweep, &hold, work);
		struct tb_stretch within = { TB_MAX(hold.stretch.start - origin, 0),
					     hold.stretch.end - origin };
		sweep->steady_times[hold.reason] += fmax(0, (double)(within.end - within.start));
		if (within.end > 0 && hold.reason != TB_HELD_UNKNOWN)
			*TB_PUSH(&sweep->explained) = within;
		for (size_t i = 0; within.end > 0 && i < steady->lanes.count; i++) {
			if (steady->lanes.items[i].id != work->stream)
				continue;
			tb_fill_slices(lanes[i].slices, within, steady->span_ns);
			lanes[i].times[hold.reason] += (double)(within.end - within.start);
		}
	}
	add_reasons(sweep, device);
	for (size_t i = 0; i < steady->lanes.count; i++)
		mark_lane(&steady->lanes.items[i], &lanes[i]);
	steady->serialised_share = serialised_share(sweep, steady);
	free(sweep->explained.items);
	free(sweep);
	free(lanes);
}
