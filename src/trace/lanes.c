/* What each stream of a GPU did over time, and how long it waited for the others. */
#include "trace/device.h"

#include <math.h>

#include "trace/order.h"

enum { MOST_LANES = 32, SLICE_LEVELS = 100 };

/* Works by stream, then time; or the part of that list which is one stream's. */
TB_NAMED_VECTOR(queue, const struct tb_work *);

struct stream {
	struct queue queue;
	int64_t busy;
};

static int by_stream(const void *a, const void *b)
{
	const struct tb_work *x = *(const struct tb_work *const *)a;
	const struct tb_work *y = *(const struct tb_work *const *)b;
	return x->stream != y->stream ? TB_ORDER(x->stream, y->stream)
				      : TB_ORDER(x->start, y->start);
}

static int busiest_first(const void *a, const void *b)
{
	const struct stream *x = a, *y = b;
	return x->busy != y->busy ? TB_ORDER(y->busy, x->busy)
				  : by_stream(x->queue.items, y->queue.items);
}

static struct queue in_stream_order(struct tb_works works)
{
	struct queue all = { 0 };
	TB_EACH(work, &works)
		*TB_PUSH(&all) = work;
	TB_SORT(&all, by_stream);
	return all;
}

static bool starts_stream(const struct queue *all, size_t i)
{
	return i == 0 || all->items[i]->stream != all->items[i - 1]->stream;
}

size_t tb_count_streams(struct tb_works works)
{
	struct queue all = in_stream_order(works);
	size_t streams = 0;
	for (size_t i = 0; i < all.count; i++)
		streams += starts_stream(&all, i);
	free(all.items);
	return streams;
}

void tb_fill_slices(double slices[TB_SLICES], struct tb_stretch stretch, double span)
{
	double from = fmax((double)stretch.start, 0) / span * TB_SLICES;
	double to = (double)stretch.end / span * TB_SLICES;
	for (size_t i = (size_t)from; i < TB_SLICES && (double)i < to; i++)
		slices[i] += fmin(to, (double)i + 1) - fmax(from, (double)i);
}

struct tb_numbers tb_timeline_of_slices(const double slices[TB_SLICES])
{
	struct tb_numbers timeline = { 0 };
	for (size_t i = 0; i < TB_SLICES; i++)
		*TB_PUSH(&timeline) = fmin(ceil(slices[i] * SLICE_LEVELS) / SLICE_LEVELS, 1);
	return timeline;
}

static struct tb_numbers timeline_of(const struct queue *queue, int64_t origin, double span)
{
	double slices[TB_SLICES] = { 0 };
	int64_t until = origin;
	TB_EACH(work, queue) {
		int64_t start = TB_MAX((*work)->start, until);
		until = TB_MAX(start, (*work)->end);
		tb_fill_slices(slices, (struct tb_stretch){ start - origin, until - origin }, span);
	}
	return tb_timeline_of_slices(slices);
}

static struct tb_stream_facts lane_of(const struct tb_host *host, const struct queue *queue,
				      int64_t origin, double span)
{
	struct tb_cover busy = { origin, 0 }, communication = { origin, 0 };
	int64_t waiting = 0;
	TB_EACH(each, queue) {
		const struct tb_work *work = *each;
		const struct tb_call *launch = tb_launch_of(host, work);
		int64_t wait = launch ? work->start - TB_MAX(launch->end, busy.until) : 0;
		if (wait > TB_START_LATENCY_NS)
			waiting += wait;
		tb_cover_add(&busy, work->start, work->end);
		if (work->kind == TB_COMMUNICATION)
			tb_cover_add(&communication, work->start, work->end);
	}
	return (struct tb_stream_facts){
		.stream = tb_stream_number(queue->items[0]->stream),
		.id = queue->items[0]->stream,
		.works = (double)queue->count,
		.busy_share = (double)busy.total / span,
		.waiting_share = (double)waiting / span,
		.communication_share = (double)communication.total / span,
		.timeline = timeline_of(queue, origin, span),
	};
}

void tb_find_lanes(const struct tb_host *host, struct tb_works works,
		   struct tb_steady_facts *steady)
{
	struct queue all = in_stream_order(works);
	TB_VECTOR(struct stream) streams = { 0 };
	struct tb_cover busy = { 0 };
	for (size_t i = 0; i < all.count; i++) {
		if (starts_stream(&all, i)) {
			TB_PUSH(&streams)->queue.items = &all.items[i];
			busy = (struct tb_cover){ 0 };
		}
		tb_cover_add(&busy, all.items[i]->start, all.items[i]->end);
		streams.items[streams.count - 1].queue.count++;
		streams.items[streams.count - 1].busy = busy.total;
	}
	TB_SORT(&streams, busiest_first);
	for (size_t i = 0; i < streams.count && i < MOST_LANES; i++)
		*TB_PUSH(&steady->lanes) = lane_of(host, &streams.items[i].queue,
						   works.items[0].start, steady->span_ns);
	free(streams.items);
	free(all.items);
}
