/* A profiler's trace: one sentence for each GPU, the findings, then each GPU's account. */
#include <ctype.h>
#include <math.h>

#include "render/views/views.h"
#include "util/number.h"

enum { SHOWN_STREAMS = 8, SHOWN_PLACES = 3 };
/* A smaller share would be shown as 0%. */
static const double LEAST_SHOWN = 0.005;
/* A GPU that is this busy has nothing worth explaining in its first sentence. */
static const double BUSY = 0.9, NO_OVERLAP = 1.05;

static struct tb_shown show_time(double ns)
{
	return tb_show_quantity(ns, "ns");
}

static void add_answer(struct tb_document *document, const struct tb_device_facts *device)
{
	const struct tb_steady_facts *steady = &device->steady;
	struct tb_text text = { 0 };
	tb_text_add(&text, "%s was busy for %s of ", tb_show_device(device).text,
		    tb_show_share(steady->busy_share).text);
	text.data[0] = (char)toupper(text.data[0]);
	if (steady->start_ns > 0)
		tb_text_add(&text, "the %s after start-up (%s of the whole %s)",
			    show_time(steady->span_ns).text, tb_show_share(device->busy_share).text,
			    show_time(device->span_ns).text);
	else
		tb_text_add(&text, "%s", show_time(steady->span_ns).text);
	if (steady->serialised_share >= 1 - BUSY && steady->overlap < NO_OVERLAP)
		tb_text_add(&text, ", but its %g streams %s overlapped", device->streams,
			    steady->overlap > 1 ? "hardly" : "never");
	if (tb_can_judge_device(device) && steady->busy_share < BUSY && steady->idle.count > 0 &&
	    (device->kernels > 0 || steady->idle.items[0].cause != TB_IDLE_LAUNCH))
		tb_text_add(&text, "; the largest part of the rest went to %s",
			    tb_idle_in_words(steady->idle.items[0].cause));
	tb_document_add(document, TB_PARAGRAPH, "%s.", text.data);
	free(text.data);
}

/* A new string, which is empty if there was none. */
static char *describe_start_up(const struct tb_device_facts *device)
{
	struct tb_text text = { 0 };
	if (device->steady.start_ns > 0)
		tb_text_add(&text, "its first %s are not judged",
			    show_time(device->steady.start_ns).text);
	if (device->startup_call) {
		tb_text_separate(&text, "; ");
		tb_text_add(&text, "one call of %s took %s", device->startup_call,
			    show_time(device->startup_call_ns).text);
	}
	return tb_text_take(&text);
}

static char *describe_steady(const struct tb_steady_facts *steady)
{
	struct tb_text text = { 0 };
	if (steady->steps > 0)
		tb_text_add(&text, "%g step%s in ", steady->steps, tb_plural(steady->steps));
	tb_text_add(&text, "%s, %s busy", show_time(steady->span_ns).text,
		    tb_show_share(steady->busy_share).text);
	if (!isnan(steady->median_kernel_ns))
		tb_text_add(&text, "; the median kernel takes %s",
			    show_time(steady->median_kernel_ns).text);
	return tb_text_take(&text);
}

static void add_facts(struct tb_table *facts, const struct tb_device_facts *device)
{
	const struct tb_steady_facts *steady = &device->steady;
	tb_table_take_fact(facts, "Whole trace",
			   tb_format("%s, %s busy; %.0f kernel%s and %.0f cop%s (%.0f pageable) on "
				     "%.0f stream%s",
				     show_time(device->span_ns).text,
				     tb_show_share(device->busy_share).text, device->kernels,
				     tb_plural(device->kernels), device->copies,
				     device->copies == 1 ? "y" : "ies", device->pageable_copies,
				     device->streams, tb_plural(device->streams)));
	tb_table_take_fact(facts, "Start-up", describe_start_up(device));
	tb_table_take_fact(facts, "Judged", describe_steady(steady));
	if (device->streams > 1)
		tb_table_take_fact(facts, "Overlap",
				   tb_format("%.2f kernels and copies at once, while any runs",
					     steady->overlap));
	if (steady->communication_share > 0)
		tb_table_take_fact(
			facts, "Communication",
			tb_format("%s of the time, and %s of that is hidden behind compute",
				  tb_show_share(steady->communication_share).text,
				  tb_show_share(steady->hidden_share).text));
}

static void add_idle(struct tb_table *table, const struct tb_steady_facts *steady)
{
	tb_table_columns(table, ">idle|cause and place|on");
	TB_EACH(idle, &steady->idle) {
		if (idle->share < LEAST_SHOWN)
			continue;
		tb_table_cell(table, tb_show_share(idle->share).text);
		tb_table_cell(table, tb_idle_in_words(idle->cause));
		tb_table_cell(table, NULL);
		for (size_t i = 0; i < idle->places.count && i < SHOWN_PLACES; i++) {
			const struct tb_idle_place *place = &idle->places.items[i];
			if (place->share < LEAST_SHOWN)
				break;
			char *where = tb_idle_place_in_words(place);
			tb_table_cell(table, NULL);
			tb_table_take(table,
				      tb_format("%s %s", tb_show_share(place->share).text, where));
			tb_table_cell(table, place->thread);
			free(where);
		}
	}
}

static void add_streams(struct tb_table *table, const struct tb_steady_facts *steady)
{
	tb_table_columns(table, ">stream|>kernels and copies|>busy|>launched but "
				"waiting|>communicating|held back by");
	for (size_t i = 0; i < steady->lanes.count && i < SHOWN_STREAMS; i++) {
		const struct tb_stream_facts *lane = &steady->lanes.items[i];
		tb_table_number(table, lane->stream);
		tb_table_number(table, lane->works);
		tb_table_cell(table, tb_show_share(lane->busy_share).text);
		tb_table_cell(table, tb_show_share(lane->waiting_share).text);
		tb_table_cell(table, lane->communication_share > 0
					     ? tb_show_share(lane->communication_share).text
					     : NULL);
		tb_table_cell(table, tb_lane_hold_in_words(lane));
	}
}

static void add_holds(struct tb_table *table, const struct tb_device_facts *device)
{
	tb_table_columns(table, ">held back|>time|by|at its longest");
	TB_EACH(hold, &device->held_back) {
		if (hold->share < LEAST_SHOWN || !(hold->time_ns >= LEAST_SHOWN * device->span_ns))
			continue;
		tb_table_cell(table, tb_show_share(hold->share).text);
		tb_table_cell(table, show_time(hold->time_ns).text);
		tb_table_cell(table, tb_hold_in_words(hold->reason));
		tb_table_take(table, tb_hold_example(hold));
	}
}

/* Of many ranks, only the straggler, or else the first. */
static bool is_shown(const struct tb_trace_facts *trace, const struct tb_device_facts *device)
{
	enum { FEW_RANKS = 2 };
	const struct tb_device_facts *straggler = tb_straggler_of(trace);
	return trace->ranks.count <= FEW_RANKS ||
	       device == (straggler ? straggler : trace->devices.items);
}

void tb_view_trace(struct tb_document *document, const struct tb_report *report)
{
	size_t first = document->count;
	if (report->trace.devices.count == 0)
		tb_document_add(document, TB_PARAGRAPH, "This trace has no GPU timeline.");
	tb_view_ranks(document, report);
	TB_EACH(device, &report->trace.devices)
		if (is_shown(&report->trace, device))
			add_answer(document, device);
	tb_document_mark_from(document, first, TB_LEADS);
	tb_view_findings(document, report);
	TB_EACH(device, &report->trace.devices) {
		if (!is_shown(&report->trace, device) && !report->wants_details)
			continue;
		struct tb_shown title = tb_show_device(device);
		title.text[0] = (char)toupper(title.text[0]);
		tb_document_add(document, TB_HEADING, "%s%s%s", title.text,
				device->name ? ": " : "", tb_text_or(device->name, ""));
		add_facts(tb_document_facts(document), device);
		add_idle(tb_document_table(document), &device->steady);
		if (device->steady.lanes.count > 1)
			add_streams(tb_document_table(document), &device->steady);
		add_holds(tb_document_table(document), device);
	}
}
