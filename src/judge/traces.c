#include "judge/traces.h"

#include <math.h>

#include "judge/conclude.h"

/*
 * A trace is one run, so how runs differ cannot be measured, and is assumed. These are the
 * deviations of the GPU's work, of its idle time, which the host decides, and of waiting for a data
 * loader.
 */
static const double NOISE_OF_WORK = 0.01, NOISE_OF_IDLENESS = 0.1, NOISE_OF_LOADER = 0.4;
static const double LEAST_MOVED = 0.01;
enum { MOST_MOVED = 10 };

static const struct tb_row *row_named(const struct tb_report *report, const char *id)
{
	TB_EACH(row, &report->results)
		if (tb_equal(row->id, id))
			return row;
	return NULL;
}

static double median_of(const struct tb_report *report, const char *id)
{
	return tb_row_median(row_named(report, id));
}

static const struct tb_device_facts *judged_device(const struct tb_report *report)
{
	const struct tb_trace_facts *trace = &report->trace;
	return trace->judged >= 0 && trace->judged < (double)trace->devices.count
		       ? &trace->devices.items[(size_t)trace->judged]
		       : NULL;
}

static bool check_side(const struct tb_report *report, struct tb_error *err)
{
	if (judged_device(report) && median_of(report, TB_STEP_ROW) > 0 &&
	    median_of(report, TB_GPU_WORK_ROW) > 0)
		return true;
	tb_error_cause(err, "%s has no step on a GPU", report->path);
	return tb_fail_fix(err, "give the profiler's own file, with no --filter; tbench show says "
				"what it holds");
}

static double noise_of_idleness(const struct tb_report *report)
{
	double step = median_of(report, TB_STEP_ROW);
	double idle = fmax(0, step - median_of(report, TB_GPU_WORK_ROW));
	double loader = fmax(median_of(report, "idle/cause=loader"), 0);
	return hypot(NOISE_OF_IDLENESS * idle, NOISE_OF_LOADER * loader) / step;
}

/* One that is not listed took no longer than the last that is. */
static double time_of(const struct tb_named_times *times, const char *name, double otherwise)
{
	TB_EACH(each, times)
		if (tb_equal(each->name, name))
			return each->time_ns;
	return times->count < TB_MOST_NAMED_TIMES
		       ? 0
		       : fmin(otherwise, times->items[times->count - 1].time_ns);
}

static int largest_change_first(const void *a, const void *b)
{
	const struct tb_named_change *x = a, *y = b;
	return tb_compare_doubles(fabs(y->new - y->base), fabs(x->new - x->base));
}

static struct tb_named_changes changes_of(const struct tb_named_times *base,
					  const struct tb_named_times *new, double step)
{
	struct tb_named_changes changes = { 0 };
	TB_EACH(each, new)
		*TB_PUSH(&changes) = (struct tb_named_change){
			.name = each->name, time_of(base, each->name, each->time_ns), each->time_ns
		};
	TB_EACH(each, base) {
		bool is_listed = false;
		TB_EACH(other, new)
			is_listed |= tb_equal(other->name, each->name);
		if (!is_listed)
			*TB_PUSH(&changes) =
				(struct tb_named_change){ .name = each->name,
							  each->time_ns,
							  time_of(new, each->name, each->time_ns) };
	}
	TB_SORT(&changes, largest_change_first);
	size_t kept = 0;
	for (; kept < TB_MIN(changes.count, MOST_MOVED) &&
	       fabs(changes.items[kept].new - changes.items[kept].base) >= LEAST_MOVED * step;
	     kept++)
		changes.items[kept].name = tb_strdup(changes.items[kept].name);
	changes.count = kept;
	return changes;
}

static struct tb_pairs pairs_of(const struct tb_report *base, const struct tb_report *new)
{
	struct tb_pairs all = { 0 }, pairs = { 0 };
	double idle = fmin(noise_of_idleness(base), noise_of_idleness(new));
	tb_pair_rows(
		&all, &base->results, &new->results,
		&(struct tb_pair){ .design = TB_TRACED, .report = 1, .is_on_one_machine = true });
	TB_EACH(pair, &all) {
		bool is_work = pair->base && tb_equal(pair->base->id, TB_GPU_WORK_ROW);
		pair->step = median_of(base, is_work ? TB_GPU_WORK_ROW : TB_STEP_ROW);
		pair->noise = is_work ? NOISE_OF_WORK : hypot(NOISE_OF_WORK, idle);
		if (tb_row_median(pair->base) != 0 || tb_row_median(pair->other) != 0)
			*TB_PUSH(&pairs) = *pair;
		else
			free(pair->reason);
	}
	free(all.items);
	return pairs;
}

static void add_side(struct tb_report *into, const struct tb_report *report)
{
	*TB_PUSH(&into->reports) =
		(struct tb_side){ .name = tb_strdup(tb_report_name(report)),
				  .machine = tb_strdup(judged_device(report)->name),
				  .geometric_mean = NAN,
				  .price = NAN };
}

bool tb_compare_traces(const struct tb_report *base, const struct tb_report *new,
		       const struct tb_rules *rules, struct tb_report *into, struct tb_error *err)
{
	if (!check_side(base, err) || !check_side(new, err))
		return false;
	if (!tb_equal(row_named(base, TB_STEP_ROW)->metric, row_named(new, TB_STEP_ROW)->metric)) {
		tb_error_cause(err, "only one of the traces marks its steps");
		return tb_fail_fix(err, "record both in the same way");
	}
	const struct tb_device_facts *before = judged_device(base), *after = judged_device(new);
	struct tb_pairs pairs = pairs_of(base, new);
	bool is_other_gpu = before->name && after->name && !tb_equal(before->name, after->name);
	double step = fmin(median_of(base, TB_STEP_ROW), median_of(new, TB_STEP_ROW));
	tb_conclude(into, &pairs, (struct tb_circumstances){ .other_machine = is_other_gpu },
		    rules);
	tb_pairs_free(&pairs);
	add_side(into, base);
	add_side(into, new);
	into->trace_change = (struct tb_trace_change){
		.kernels = changes_of(&before->steady.kernels, &after->steady.kernels, step),
		.operators = changes_of(&before->steady.operators, &after->steady.operators, step),
	};
	return true;
}
