#include "trace/trace.h"

#include <math.h>

#include "stats/summary.h"
#include "trace/device.h"
#include "trace/step_rows.h"

/* Each costs a pass over the host's calls. */
enum { MOST_DEVICES = 256 };
/* Further GPUs keep their figures, but not their lanes. */
enum { MOST_DRAWN_DEVICES = 16 };

static const struct tb_trace_source *const sources[] = {
#define SOURCE(name) &tb_source_##name,
#include "trace/sources.def"
#undef SOURCE
};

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

static void describe_steady(struct tb_works works, struct tb_steady_facts *steady)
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
}

static void describe_whole(const struct tb_events *events, struct tb_works works,
			   struct tb_device_facts *device)
{
	struct totals totals = totals_of(works);
	const struct tb_traced_gpu *gpu = tb_traced_gpu(events, works.items[0].device);
	tb_record_start(&tb_device_type, device);
	device->device = works.items[0].device;
	device->name = tb_strdup(gpu->name);
	device->copy_engines = gpu->copy_engines > 0 ? (double)gpu->copy_engines : NAN;
	device->streams = (double)tb_count_streams(works);
	device->kernels = totals.kernels;
	device->copies = totals.copies;
	device->pageable_copies = totals.pageable_copies;
	device->span_ns = (double)(totals.busy.until - works.items[0].start);
	device->busy_share = ratio((double)totals.busy.total, device->span_ns);
	device->overlap = ratio(totals.summed, (double)totals.busy.total);
	tb_record_start(&tb_steady_type, &device->steady);
}

/* The report's rows are those of its busiest GPU. */
static bool is_busiest(const struct tb_trace_facts *trace, const struct tb_device_facts *device)
{
	TB_EACH(other, &trace->devices)
		if (other->busy_share * other->span_ns > device->busy_share * device->span_ns)
			return false;
	return true;
}

static void add_device(struct tb_traced_job *job, const struct tb_host *host, struct tb_works works)
{
	struct tb_trace_facts *trace = &job->report->trace;
	struct tb_device_facts *device = TB_PUSH(&trace->devices);
	describe_whole(host->events, works, device);
	struct tb_steady_part part = tb_steady_part(host, works, device);
	describe_steady(part.works, &device->steady);
	if (device->steady.span_ns > 0) {
		tb_explain_gaps(host, &part, &device->steady);
		tb_find_lanes(host, part.works, &device->steady);
		if (device->streams > 1)
			tb_explain_waits(host, works, device);
	}
	if (device->steady.span_ns > 0 && is_busiest(trace, device)) {
		tb_sum_by_name(host, &part, &device->steady);
		tb_rows_free(&job->report->results);
		job->report->results = tb_rows_of_steps(&part);
		trace->judged = (double)trace->devices.count - 1;
	}
	if (trace->devices.count > MOST_DRAWN_DEVICES)
		while (device->steady.lanes.count > 0)
			tb_record_free(&tb_stream_facts_type,
				       &device->steady.lanes.items[--device->steady.lanes.count]);
	free(part.steps.items);
	if (totals_of(works).communication.total > 0)
		tb_add_rank(&job->ranks, host, works, trace->devices.count - 1);
}

static void add_totals(struct tb_trace_facts *trace, const struct tb_events *events)
{
	trace->events += (double)events->seen;
	trace->skipped += (double)events->skipped;
	TB_EACH(call, &events->calls)
		trace->launches += call->kind == TB_LAUNCH_CALL;
	trace->is_pytorch |= events->is_pytorch;
	trace->uses_graphs |= events->uses_graphs;
	trace->maps_memory |= events->maps_memory;
	if (events->world_size > 0)
		trace->world_size = (double)events->world_size;
}

static bool add_devices(struct tb_traced_job *job, struct tb_events *events, struct tb_error *err)
{
	struct tb_works *all = &events->works;
	size_t done = 0;
	TB_SORT(all, by_device_and_time);
	struct tb_host host = tb_host_of(events);
	for (int devices = 0; done < all->count && devices < MOST_DEVICES; devices++) {
		struct tb_works works = { &all->items[done], 0 };
		for (; done < all->count && all->items[done].device == works.items->device; done++)
			works.count++;
		add_device(job, &host, works);
	}
	tb_host_free(&host);
	if (done == all->count)
		return true;
	tb_error_cause(err, "the trace has more GPUs than the limit of %d", MOST_DEVICES);
	return tb_fail_fix(err, "give each rank a file of its own");
}

/* Those from `first` on are the last file's. Where it does not say, they count on from the others.
 */
static bool number_ranks(struct tb_traced_job *job, size_t first, const struct tb_events *events,
			 struct tb_error *err)
{
	bool is_given = events->world_size > 0 && job->ranks.all.count == first + 1;
	for (size_t i = first; i < job->ranks.all.count; i++) {
		double rank = is_given ? (double)events->rank : (double)i;
		job->report->trace.devices.items[job->ranks.all.items[i].device].rank = rank;
		if (tb_index_take(&job->given_ranks, tb_format("%.0f", rank)) == i)
			continue;
		tb_error_cause(err, "an earlier file is of rank %.0f too", rank);
		return tb_fail_fix(err,
				   "give one file for each rank; for two runs, use tbench compare");
	}
	return true;
}

static const struct tb_trace_source *source_of(const struct tb_trace_file *file)
{
	for (size_t i = 0; i < TB_COUNT(sources); i++)
		if (sources[i]->is_its(file))
			return sources[i];
	return NULL;
}

bool tb_is_trace(const struct tb_trace_file *file)
{
	return source_of(file) != NULL;
}

static void start_report(struct tb_traced_job *job)
{
	job->report = tb_report_new(TB_TRACE_REPORT, NULL, NULL);
	struct tb_trace_facts *trace = &job->report->trace;
	tb_record_start(&tb_trace_type, trace);
	trace->events = trace->skipped = trace->launches = 0;
}

bool tb_add_trace(struct tb_traced_job *job, const struct tb_trace_file *file, struct tb_error *err)
{
	const struct tb_trace_source *source = source_of(file);
	struct tb_events events = { 0 };
	size_t first = job->ranks.all.count;
	if (!source) {
		tb_error_cause(
			err,
			"it is no profiler's trace, and only a job's ranks are shown together");
		return tb_fail_fix(err,
				   "write tbench show REPORT; for several, use tbench compare");
	}
	if (job->files++ == 0)
		start_report(job);
	bool is_read = source->read(file, &events, err) && add_devices(job, &events, err) &&
		       number_ranks(job, first, &events, err);
	add_totals(&job->report->trace, &events);
	tb_events_free(&events);
	return is_read;
}

struct tb_report *tb_finish_job(struct tb_traced_job *job)
{
	if (job->ranks.all.count > 1 || job->files > 1)
		tb_join_ranks(&job->ranks, &job->report->trace);
	else if (job->ranks.all.count == 1)
		job->report->trace.devices.items[job->ranks.all.items[0].device].rank = NAN;
	tb_ranks_free(&job->ranks);
	tb_index_free(&job->given_ranks);
	return job->report;
}
