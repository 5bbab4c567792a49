/* Findings about a profiler's trace: what leaves a GPU idle in the job's steady part. */
#include <math.h>
#include <stdio.h>

#include "advice/rule.h"

/* Shares of the steady part. Any profiled job loses a little. */
static const double WORTH_A_WARNING = 0.1, WORTH_A_NOTE = 0.02;
/* A part of a loss gets a fix if it is this much of it. */
static const double WORTH_A_FIX = 0.25;
/* Below this many works at once, streams hardly overlap. */
static const double SOME_OVERLAP = 1.15;
/* Launching takes the host about this long, so shorter kernels cannot keep a GPU busy. */
static const double LAUNCH_NS = 20000;

typedef double loss_fn(const struct tb_device_facts *device);

/* The device that loses most, of those that can be judged; or NULL. */
static const struct tb_device_facts *worst_device(const struct tb_report *report, loss_fn *loss,
						  double least)
{
	const struct tb_device_facts *worst = NULL;
	TB_EACH(device, &report->trace.devices)
		if (tb_can_judge_device(device) && loss(device) >= (worst ? loss(worst) : least))
			worst = device;
	return worst;
}

static enum tb_severity severity_of(double loss)
{
	return loss >= WORTH_A_WARNING ? TB_WARNING : TB_INFO;
}

/* A fix also changes the work, and the profiler slows the host, so this is a bound. */
static struct tb_shown at_best(double loss)
{
	struct tb_shown shown = { "" };
	if (loss >= WORTH_A_WARNING && loss < 1)
		snprintf(shown.text, sizeof(shown.text), "; a fix gains %.1f× at best",
			 1 / (1 - loss));
	return shown;
}

static const char *for_program(const struct tb_report *report, const char *in_pytorch,
			       const char *in_cuda)
{
	return report->trace.is_pytorch ? in_pytorch : in_cuda;
}

/* Adds the largest places of that cause, each with its share. */
static void add_places(struct tb_text *text, const struct tb_device_facts *device,
		       enum tb_idle_cause cause)
{
	enum { NAMED = 2 };
	const struct tb_idle_facts *idle = tb_idle_of(device, cause);
	for (size_t i = 0; idle && i < idle->places.count && i < NAMED; i++) {
		const struct tb_idle_place *place = &idle->places.items[i];
		if (i > 0 && place->share < WORTH_A_NOTE)
			break;
		char *where = tb_idle_place_in_words(place);
		tb_text_add(text, "%s %s", i ? ", and then" : ", most of all", where);
		if (place->thread && (i == 0 || !tb_equal(place->thread, place[-1].thread)))
			tb_text_add(text, " on %s", place->thread);
		free(where);
	}
}

/* A GPU that only serves copies has no kernels to be short of. */
static bool starves(const struct tb_device_facts *device, const struct tb_idle_facts *idle)
{
	return device->kernels > 0 &&
	       (idle->cause == TB_IDLE_LAUNCH || idle->cause == TB_IDLE_LOADER ||
		idle->cause == TB_IDLE_ALLOCATION || idle->cause == TB_IDLE_LOADING);
}

static double starved_share(const struct tb_device_facts *device)
{
	double share = 0;
	TB_EACH(idle, &device->steady.idle)
		if (starves(device, idle))
			share += idle->share;
	return share;
}

static const char *fix_for_allocating(const struct tb_report *report)
{
	if (report->trace.is_pytorch && report->trace.maps_memory)
		return "drop torch.cuda.empty_cache() from the loop, and keep the tensors' sizes "
		       "the "
		       "same from step to step, or leave more of the GPU's memory free";
	return for_program(report,
			   "drop torch.cuda.empty_cache() from the loop, and try "
			   "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True",
			   "allocate once, before the loop, or from a pool with cudaMallocAsync");
}

static const char *fix_for_starving(const struct tb_report *report,
				    const struct tb_device_facts *device, enum tb_idle_cause cause)
{
	if (cause == TB_IDLE_LOADER)
		return "give the DataLoader more workers (num_workers), with pin_memory=True and "
		       "persistent_workers=True";
	if (cause == TB_IDLE_ALLOCATION)
		return fix_for_allocating(report);
	if (cause == TB_IDLE_LOADING)
		return "warm up before the part that matters, or under CUDA export "
		       "CUDA_MODULE_LOADING=EAGER";
	if (report->trace.uses_graphs)
		return "move that host work out of the step, or use larger batches";
	if (device->steady.median_kernel_ns <= LAUNCH_NS)
		return for_program(report,
				   "replay the step as a CUDA graph, with "
				   "torch.compile(mode=\"reduce-overhead\") "
				   "or torch.cuda.graph, or use larger batches",
				   "fuse the short kernels, or capture them with "
				   "cudaStreamBeginCapture and replay that CUDA graph");
	return for_program(
		report,
		"move that host work out of the step, or replay the step as a CUDA graph, "
		"with torch.compile(mode=\"reduce-overhead\")",
		"do that host work after the launches, while the GPU is busy");
}

void tb_rule_gpu_starved(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_device_facts *device = worst_device(report, starved_share, WORTH_A_WARNING);
	if (!device)
		return;
	struct tb_text parts = { 0 }, fixes = { 0 };
	TB_EACH(idle, &device->steady.idle) {
		if (!starves(device, idle) || idle->share < WORTH_A_FIX * starved_share(device))
			continue;
		tb_text_separate(&parts, "; and ");
		tb_text_add(&parts, "for %s of the time because of %s",
			    tb_show_share(idle->share).text, tb_idle_in_words(idle->cause));
		add_places(&parts, device, idle->cause);
		tb_text_separate(&fixes, "; ");
		tb_text_add(&fixes, "%s", fix_for_starving(report, device, idle->cause));
	}
	tb_found(out, TB_WARNING, "%s is idle %s%s", tb_show_device(device).text,
		 tb_text_or(parts.data, ""), at_best(starved_share(device)).text);
	tb_costs(out, starved_share(device));
	tb_fix(out, "%s", tb_text_or(fixes.data, ""));
	free(parts.data);
	free(fixes.data);
}

static double sync_share(const struct tb_device_facts *device)
{
	return tb_idle_share(device, TB_IDLE_SYNC);
}

void tb_rule_sync_bound(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_device_facts *device = worst_device(report, sync_share, WORTH_A_NOTE);
	if (!device)
		return;
	struct tb_text places = { 0 };
	add_places(&places, device, TB_IDLE_SYNC);
	tb_found(out, severity_of(sync_share(device)),
		 "%s is idle for %s of the time because the host waits for it instead of "
		 "launching ahead%s%s",
		 tb_show_device(device).text, tb_show_share(sync_share(device)).text,
		 tb_text_or(places.data, ""), at_best(sync_share(device)).text);
	tb_costs(out, sync_share(device));
	tb_fix(out, "%s",
	       for_program(
		       report,
		       "drop .item(), .cpu(), print(tensor) and synchronize() from the step, or do "
		       "them every 100 steps; torch.cuda.set_sync_debug_mode(\"warn\") shows their "
		       "lines",
		       "synchronise once, after the last launch, and keep small results on the GPU "
		       "until then"));
	free(places.data);
}

/* ROCm does not say which copies are pageable, and one with pinned memory can block too. */
static double pageable_loss(const struct tb_device_facts *device)
{
	return tb_idle_share(device, TB_IDLE_PAGEABLE) + device->steady.pageable_share;
}

static double pageable_count(const struct tb_device_facts *device)
{
	return device->pageable_copies;
}

static void say_steady_pageable(const struct tb_device_facts *device, struct tb_finder *out)
{
	struct tb_text places = { 0 };
	add_places(&places, device, TB_IDLE_PAGEABLE);
	double copies = device->steady.pageable_copies;
	struct tb_text text = { 0 };
	if (copies > 0)
		tb_text_add(&text, "spends %s of the time on %g cop%s with pageable memory, and ",
			    tb_show_share(device->steady.pageable_share).text, copies,
			    copies == 1 ? "y" : "ies");
	tb_text_add(&text, "is idle for %s of the time because a copy blocks the host",
		    tb_show_share(tb_idle_share(device, TB_IDLE_PAGEABLE)).text);
	tb_found(out, severity_of(pageable_loss(device)), "%s %s%s%s", tb_show_device(device).text,
		 text.data, tb_text_or(places.data, ""), at_best(pageable_loss(device)).text);
	free(text.data);
	tb_costs(out, pageable_loss(device));
	free(places.data);
}

static const char *fix_for_copies(const struct tb_report *report)
{
	return for_program(
		report,
		"use pinned memory, with DataLoader(pin_memory=True) or tensor.pin_memory(), "
		"and copy with .to(device, non_blocking=True)",
		"use pinned memory, from cudaMallocHost, and copy with cudaMemcpyAsync");
}

void tb_rule_pageable_copies(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_device_facts *steady = worst_device(report, pageable_loss, WORTH_A_NOTE);
	const struct tb_device_facts *any = worst_device(report, pageable_count, 1);
	if (steady) {
		say_steady_pageable(steady, out);
	} else if (any) {
		tb_found(out, TB_INFO, "%s made %g cop%s with pageable memory, but %s",
			 tb_show_device(any).text, any->pageable_copies,
			 any->pageable_copies == 1 ? "y" : "ies",
			 any->steady.pageable_copies > 0 ? "they cost little here"
							 : "only during start-up");
		tb_fix(out, "nothing is needed; if such copies grow, ");
	} else {
		return;
	}
	tb_fix(out, "%s", fix_for_copies(report));
}

void tb_rule_exposed_communication(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_device_facts *device =
		worst_device(report, tb_exposed_share, WORTH_A_WARNING);
	const struct tb_trace_facts *trace = &report->trace;
	if (!device || !isnan(trace->straggler))
		return;
	bool is_split = TB_PRESENT(trace->collectives) && trace->collectives.matched > 0;
	tb_found(out, TB_INFO, "%s only communicates for %s of the time%s",
		 tb_show_device(device).text, tb_show_share(tb_exposed_share(device)).text,
		 is_split ? ""
			  : "; cannot tell whether it was sending, or waiting for a slower rank");
	tb_costs(out, tb_exposed_share(device));
	if (is_split)
		tb_fix(out, "overlap the communication with compute, or send less");
	else
		tb_fix(out, "give tbench show the whole traces of all ranks");
}

static double serialised_share(const struct tb_device_facts *device)
{
	return device->steady.serialised_share;
}

static const char *fix_for_hold(const struct tb_report *report,
				const struct tb_device_facts *device, enum tb_hold_reason reason)
{
	static const char *const fixes[TB_HOLD_REASONS] = {
		[TB_HELD_BY_DEFAULT_STREAM] =
			"give that work a stream of its own, create the streams with "
			"cudaStreamNonBlocking, or compile with --default-stream per-thread",
		[TB_HELD_BY_EVENT] = "check that each wait for an event is needed, and record the "
				     "event right after the work that the waiter needs",
		[TB_HELD_BY_COPY_ENGINE] =
			"copies in one direction share one engine, so copy less, "
			"or cut the data into pieces that kernels can start on",
		[TB_HELD_BY_FULL_GPU] = "nothing is lost while a kernel keeps the GPU full; more "
					"streams help only copies and small kernels",
		[TB_HELD_BY_SYNC] = "launch the work of all streams first, and synchronise, "
				    "allocate and free after that",
		[TB_HELD_BY_LAUNCH] = "launch the work of all streams before other host work, or "
				      "give each launch more to do",
	};
	if (reason == TB_HELD_BY_COPY_ENGINE && device->copy_engines == 1)
		return "issue all uploads first, then the kernels, then the downloads, so that the "
		       "kernels run beside the copies; the copies themselves cannot overlap here";
	return reason == TB_HELD_BY_PAGEABLE ? fix_for_copies(report) : fixes[reason];
}

void tb_rule_streams_serialised(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_device_facts *device = NULL;
	TB_EACH(each, &report->trace.devices)
		if (serialised_share(each) >= (device ? serialised_share(device) : WORTH_A_WARNING))
			device = each;
	if (!device)
		return;
	const struct tb_hold_facts *hold = NULL;
	TB_EACH(each, &device->held_back)
		if (each->reason != TB_HELD_UNKNOWN && (!hold || each->steady_ns > hold->steady_ns))
			hold = each;
	if (!hold)
		return;
	/* An event may stand for a true need, and a full GPU or a busy link loses nothing. */
	bool may_be_right = hold->reason == TB_HELD_BY_EVENT || hold->reason == TB_HELD_BY_FULL_GPU;
	bool has_cure = !may_be_right && hold->reason != TB_HELD_BY_COPY_ENGINE;
	bool is_alone = device->steady.overlap < SOME_OVERLAP;
	char *example = tb_hold_example(hold);
	tb_found(out, is_alone && !may_be_right ? TB_WARNING : TB_INFO,
		 "the %g streams of %s %s: %s of their waiting is for %s (%s)%s%s", device->streams,
		 tb_show_device(device).text,
		 device->steady.overlap > 1 ? "overlap only in part" : "never overlap",
		 tb_show_share(hold->share).text, tb_hold_in_words(hold->reason), example,
		 hold->reason == TB_HELD_BY_COPY_ENGINE && device->copy_engines == 1
			 ? "; it has one copy engine"
			 : "",
		 has_cure ? at_best(serialised_share(device)).text : "");
	tb_costs(out, hold->reason == TB_HELD_BY_FULL_GPU ? 0 : serialised_share(device));
	tb_fix(out, "%s", fix_for_hold(report, device, hold->reason));
	free(example);
}

static double unexplained_share(const struct tb_device_facts *device)
{
	return tb_idle_share(device, TB_IDLE_UNKNOWN);
}

void tb_rule_unexplained_gpu_idle(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_device_facts *device =
		worst_device(report, unexplained_share, WORTH_A_WARNING);
	if (!device)
		return;
	tb_found(out, TB_INFO,
		 "cannot tell why %s looks idle for %s of the time, because the next work had "
		 "been launched in time, or its launch is not in the trace",
		 tb_show_device(device).text, tb_show_share(unexplained_share(device)).text);
	tb_costs(out, unexplained_share(device));
	tb_fix(out,
	       "work from before the recording may have been running, so synchronise before it "
	       "starts; check in nvidia-smi that no other process uses the GPU%s",
	       for_program(report, "; and record with ProfilerActivity.CPU too", ""));
}

void tb_rule_no_gpu_timeline(const struct tb_report *report, struct tb_finder *out)
{
	if (report->trace.devices.count > 0)
		return;
	if (report->trace.launches > 0) {
		tb_found(out, TB_INFO,
			 "the host made %g launches, but the trace does not say when they ran",
			 report->trace.launches);
		tb_fix(out, "%s",
		       for_program(report,
				   "leave out profiler_metrics, since counters replace the "
				   "timeline, and ",
				   ""));
	} else {
		tb_found(out, TB_INFO, "none of the trace's %g events ran on a GPU",
			 report->trace.events);
	}
	tb_fix(out, "%s",
	       for_program(
		       report,
		       "record with torch.profiler.profile(activities=[ProfilerActivity.CPU, "
		       "ProfilerActivity.CUDA]), then call export_chrome_trace(\"trace.json.gz\")",
		       "record with nsys profile --trace cuda,nvtx"));
}

void tb_rule_skipped_events(const struct tb_report *report, struct tb_finder *out)
{
	double skipped = report->trace.skipped;
	if (!(skipped > 0))
		return;
	tb_found(out, TB_INFO, "%g event%s left out, being damaged or without a time", skipped,
		 skipped == 1 ? " was" : "s were");
	tb_fix(out, "a few change little%s",
	       for_program(report, "; with_stack=False avoids the names that break the JSON", ""));
}

void tb_rule_short_trace(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(device, &report->trace.devices) {
		if (tb_can_judge_device(device))
			continue;
		tb_found(out, TB_INFO,
			 "cannot tell what limits %s, because its kernels and copies are too few: "
			 "%g",
			 tb_show_device(device).text, device->steady.works);
		tb_fix(out, "%s",
		       for_program(
			       report,
			       "record whole steps, with schedule=torch.profiler.schedule(wait=1, "
			       "warmup=2, active=3)",
			       "record a longer run"));
		return;
	}
}
