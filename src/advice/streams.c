/* Why streams do not overlap, and how many are enough. */
#include <math.h>

#include "advice/advice.h"
#include "report/series.h"
#include "util/number.h"

static double counter(const struct tb_row *row, const char *name)
{
	return tb_json_number(row->counters, name);
}

static bool on_gpu(const struct tb_row *row)
{
	return tb_equal(tb_json_text(row->axes, "backend"), "cuda");
}

static double collisions(const struct tb_row *row)
{
	return counter(row, "collisions");
}

void tb_rule_streams_collide(struct tb_report *report)
{
	const struct tb_row *row = tb_worst_row(report, collisions, 1);
	if (row)
		tb_report_add_finding(report, "streams-collide", TB_INFO,
				      tb_format("%s: %g logical streams wrapped onto %g real "
						"one%s, and those that share one run in turn",
						row->id, counter(row, "logical_streams"),
						counter(row, "real_streams"),
						tb_plural(counter(row, "real_streams"))),
				      tb_format("use a pool of %g streams, or fewer stream ids; "
						"PyTorch's pool has 32",
						counter(row, "logical_streams")));
}

static double streams_beyond_queues(const struct tb_row *row)
{
	return counter(row, "real_streams") - counter(row, "hardware_queues");
}

void tb_rule_streams_exceed_queues(struct tb_report *report)
{
	const struct tb_row *row = tb_worst_row(report, streams_beyond_queues, 1);
	if (row)
		tb_report_add_finding(report, "streams-exceed-queues", TB_INFO,
				      tb_format("%s: %g streams share %g hardware queues, so one "
						"can wait behind another",
						row->id, counter(row, "real_streams"),
						counter(row, "hardware_queues")),
				      counter(row, "hardware_queues") < 32
					      ? tb_format("export CUDA_DEVICE_MAX_CONNECTIONS=%g",
							  fmin(counter(row, "real_streams"), 32))
					      : tb_strdup("use at most 32 streams"));
}

static const double LAUNCH_BOUND_SHARE = 0.8;

/* Empty kernels are launch-bound by design, which needs no finding. */
static double submit_share(const struct tb_row *row)
{
	return tb_has_word("empty nested", " ", tb_json_text_or(row->axes, "work", ""))
		       ? NAN
		       : counter(row, "submit_share");
}

void tb_rule_launch_bound(struct tb_report *report)
{
	const struct tb_row *row = tb_worst_row(report, submit_share, LAUNCH_BOUND_SHARE);
	if (row)
		tb_report_add_finding(
			report, "launch-bound", TB_INFO,
			tb_format("%s: the threads spent %s of the time launching, so kernels "
				  "ended as fast as they came and more streams cannot help",
				  row->id, tb_show_share(submit_share(row)).text),
			tb_strdup(on_gpu(row) ? "fuse the kernels, or capture a graph: compare "
						"--axis submit=launch,graph"
					      : "give each kernel more work"));
}

/* The evidence that the device had no room for the series' last row, or NULL. */
static char *why_full(const struct tb_report *report, const struct tb_series *series)
{
	const struct tb_row *first = series->rows.items[0],
			    *last = series->rows.items[series->rows.count - 1];
	double cpus = tb_json_number(tb_report_machine(report), "budget.max_threads"),
	       streams = counter(last, "real_streams");
	if (!(streams > 1) || !(submit_share(last) < LAUNCH_BOUND_SHARE))
		return NULL;
	if (!on_gpu(last))
		return streams > cpus && counter(last, "cpus_used") >= 0.8 * cpus
			       ? tb_format("%g streams kept %.1f of %g CPUs busy", streams,
					   counter(last, "cpus_used"), cpus)
			       : NULL;
	if (counter(last, "device_fill") >= 1)
		return tb_format("one kernel fills every SM, and %g streams overlapped %s times",
				 streams, tb_show_number(counter(last, "overlap")).text);
	bool multiplies = tb_json_text(last->details, "cublas_version");
	if (multiplies && counter(first, "real_streams") == 1 &&
	    tb_row_gain(tb_series_best(series), first) < 1.1)
		return tb_format("the threads were waiting for the GPU, yet %g streams gave %.2f "
				 "times the rate of one",
				 streams, tb_row_gain(last, first));
	return NULL;
}

void tb_rule_device_full(struct tb_report *report)
{
	struct tb_series_list curves = tb_series_along(&report->results, "streams");
	bool said[2] = { false, false };
	TB_EACH(curve, &curves) {
		bool gpu = on_gpu(curve->rows.items[0]);
		char *evidence = said[gpu] ? NULL : why_full(report, curve);
		if (!evidence)
			continue;
		said[gpu] = true;
		tb_report_add_finding(
			report, "device-full", TB_INFO,
			tb_format("%s: the device is already full: %s", curve->id, evidence),
			tb_strdup("use fewer streams for this work: more only add queues and "
				  "memory"));
		free(evidence);
	}
	tb_series_list_free(&curves);
}

void tb_rule_smallest_pool(struct tb_report *report)
{
	struct tb_series_list curves = tb_series_along(&report->results, "streams");
	TB_EACH(curve, &curves)
		if (curve->rows.count > 1)
			tb_recommend(report, curve, "streams");
	tb_series_list_free(&curves);
}
