#include "trace/trace.h"

#include <math.h>

#include "stats/summary.h"
#include "trace/device.h"
#include "trace/order.h"
#include "trace/parse.h"

/* Each costs a pass over the host's calls. */
enum { MOST_DEVICES = 256 };

struct totals {
	struct tb_cover busy, compute, communication, either, pageable;
	double summed, kernels, copies, pageable_copies;
};

static int by_device_and_time(const void *a, const void *b)
{
	const struct tb_work *x = a, *y = b;
	if (x->device != y->device)
		return TB_ORDER(x->device, y->device);
	return x->start != y->start ? TB_ORDER(x->start, y->start)
				    : TB_ORDER(x->correlation, y->correlation);
}

static struct totals totals_of(struct tb_works works)
{
	struct totals totals = { 0 };
	TB_EACH(work, &works) {
		tb_cover_add(&totals.busy, work->start, work->end);
		totals.summed += (double)(work->end - work->start);
		if (work->kind == TB_KERNEL || work->kind == TB_COMMUNICATION) {
			totals.kernels++;
			tb_cover_add(&totals.either, work->start, work->end);
			tb_cover_add(work->kind == TB_KERNEL ? &totals.compute
							     : &totals.communication,
				     work->start, work->end);
		}
		totals.copies += work->kind == TB_COPY;
		if (work->is_pageable) {
			totals.pageable_copies++;
			tb_cover_add(&totals.pageable, work->start, work->end);
		}
	}
	return totals;
}

static double ratio(double part, double whole)
{
	return whole > 0 ? part / whole : NAN;
}

static double median_kernel(struct tb_works works)
{
	struct tb_numbers lengths = { 0 };
	TB_EACH(work, &works)
		if (work->kind == TB_KERNEL)
			*TB_PUSH(&lengths) = (double)(work->end - work->start);
	double median = tb_median(lengths.items, lengths.count);
	free(lengths.items);
	return median;
}

static void describe_steady(const struct tb_host *host, struct tb_works works,
			    struct tb_steady_facts *steady)
{
	struct totals totals = totals_of(works);
	double communication = (double)totals.communication.total;
	double hidden = communication + (double)(totals.compute.total - totals.either.total);
	steady->span_ns = (double)(totals.busy.until - works.items[0].start);
	steady->works = (double)works.count;
	steady->median_kernel_ns = median_kernel(works);
	steady->busy_share = ratio((double)totals.busy.total, steady->span_ns);
	steady->overlap = ratio(totals.summed, (double)totals.busy.total);
	steady->communication_share = ratio(communication, steady->span_ns);
	steady->hidden_share = ratio(hidden, communication);
	steady->pageable_copies = totals.pageable_copies;
	steady->pageable_share = ratio((double)totals.pageable.total, steady->span_ns);
	if (steady->span_ns > 0) {
		tb_explain_gaps(host, works, steady);
		tb_find_lanes(host, works, steady);
	}
}

static void describe_device(const struct tb_host *host, struct tb_works works,
			    struct tb_device_facts *device)
{
	struct totals totals = totals_of(works);
	tb_record_start(&tb_device_type, device);
	device->device = works.items[0].device;
	TB_EACH(named, &host->events->device_names)
		if (named->device == works.items[0].device)
			tb_replace(&device->name, tb_strdup(named->name));
	device->streams = (double)tb_count_streams(works);
	device->kernels = totals.kernels;
	device->copies = totals.copies;
	device->pageable_copies = totals.pageable_copies;
	device->span_ns = (double)(totals.busy.until - works.items[0].start);
	device->busy_share = ratio((double)totals.busy.total, device->span_ns);
	device->overlap = ratio(totals.summed, (double)totals.busy.total);
	tb_record_start(&tb_steady_type, &device->steady);
	describe_steady(host, tb_steady_works(host, works, device), &device->steady);
}

/* False if there are too many devices. */
static bool describe(struct tb_events *events, struct tb_trace_facts *trace)
{
	struct tb_host host = tb_host_of(events);
	struct tb_works *all = &events->works;
	TB_SORT(all, by_device_and_time);
	tb_record_start(&tb_trace_type, trace);
	trace->events = (double)events->seen;
	trace->launches = 0;
	TB_EACH(call, &events->calls)
		trace->launches += call->kind == TB_LAUNCH_CALL;
	size_t done = 0;
	while (done < all->count && trace->devices.count < MOST_DEVICES) {
		struct tb_works works = { &all->items[done], 0 };
		for (; done < all->count && all->items[done].device == works.items->device; done++)
			works.count++;
		describe_device(&host, works, TB_PUSH(&trace->devices));
	}
	tb_host_free(&host);
	return done == all->count;
}

/* From `input`, or else from `text`. */
static struct tb_report *read_trace(struct tb_input *input, const char *text, struct tb_error *err)
{
	struct tb_events events = { 0 };
	struct tb_report *report = NULL;
	if (tb_read_events(input, text, &events, err))
		report = tb_report_new(TB_TRACE_REPORT, NULL, NULL);
	if (report && !describe(&events, &report->trace)) {
		tb_error_cause(err, "the trace has more GPUs than the limit of %d", MOST_DEVICES);
		tb_error_fix(err, "give the trace of one rank");
		tb_report_free(report);
		report = NULL;
	}
	tb_events_free(&events);
	return report;
}

struct tb_report *tb_trace_stream(struct tb_input *input, struct tb_error *err)
{
	return read_trace(input, "", err);
}

struct tb_report *tb_trace_from_text(const char *text, struct tb_error *err)
{
	return read_trace(NULL, text, err);
}
