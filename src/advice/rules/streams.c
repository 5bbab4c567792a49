/* Findings about why streams do not overlap. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"
#include "report/choice.h"
#include "report/id.h"

#define QUEUES_VARIABLE "CUDA_DEVICE_MAX_CONNECTIONS"
/* Its largest value. */
enum { MOST_QUEUES = 32 };
static const double LAUNCH_BOUND_SHARE = 0.8;
/* CPUs that are this busy have no room for another stream. */
static const double FULL_SHARE = 0.8;
/* More streams that give less than this have not helped. */
static const double USEFUL_GAIN = 1.1;

static double collisions(const struct tb_row *row)
{
	return tb_row_counter(row, TB_COLLISIONS);
}

/* Collisions are worth ending only if a larger pool was seen to be faster. */
static void advise_on_pool(const struct tb_report *report, const struct tb_row *fault,
			   struct tb_finder *out)
{
	struct tb_series_list curves = tb_series_along(&report->results, TB_STREAMS);
	struct tb_choice choice = { .cannot_tell = true };
	TB_EACH(curve, &curves)
		if (curve->rows.count > 1 && tb_same_but_for(curve->id, fault->id, TB_STREAMS))
			choice = tb_choose(curve);
	tb_series_list_free(&curves);
	if (choice.cannot_tell)
		tb_fix(out,
		       "to see whether that costs anything, measure --streams %g,%g with the "
		       "default rounds",
		       tb_dict_number(&fault->axes, TB_STREAMS),
		       tb_row_counter(fault, TB_LOGICAL_STREAMS));
	else if (tb_beats(choice.row, fault, 1))
		tb_fix(out, "use a pool of %g, which gave %.2f times the rate",
		       tb_dict_number(&choice.row->axes, TB_STREAMS),
		       tb_gain_of(choice.row, fault).estimate);
	else
		tb_fix(out, "none is needed for this work: no larger pool was measurably faster");
}

void tb_rule_streams_collide(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *row = tb_top_row(report, collisions, 1);
	if (!row)
		return;
	double logical = tb_row_counter(row, TB_LOGICAL_STREAMS);
	double real = tb_row_counter(row, TB_REAL_STREAMS);
	tb_found(out, TB_INFO,
		 "%s: %g logical streams wrapped onto %g real one%s, and those that share one run "
		 "in turn",
		 tb_case_in_words(out, row), logical, real, tb_plural(real));
	advise_on_pool(report, row, out);
}

/* The same case with more work queues, if that was measurably faster; else NULL. */
static const struct tb_row *faster_with_more_queues(const struct tb_report *report,
						    const struct tb_row *row)
{
	TB_EACH(other, &report->results)
		if (tb_row_counter(other, TB_HARDWARE_QUEUES) >
			    tb_row_counter(row, TB_HARDWARE_QUEUES) &&
		    tb_same_but_for(row->id, other->id, QUEUES_VARIABLE) && tb_beats(other, row, 1))
			return other;
	return NULL;
}

static bool exceeds_queues(const struct tb_row *row)
{
	return tb_row_counter(row, TB_REAL_STREAMS) > tb_row_counter(row, TB_HARDWARE_QUEUES);
}

/* Its streams, if their overlap stopped just at the number of queues; else NAN. */
static double streams_stuck_at_queues(const struct tb_row *row)
{
	double queues = tb_row_counter(row, TB_HARDWARE_QUEUES);
	double overlap = tb_row_counter(row, TB_OVERLAP);
	bool is_stuck = exceeds_queues(row) && queues < MOST_QUEUES && overlap <= queues &&
			overlap >= FULL_SHARE * queues &&
			tb_row_counter(row, TB_SUBMIT_SHARE) < LAUNCH_BOUND_SHARE &&
			!(overlap * tb_row_counter(row, TB_DEVICE_FILL) >= FULL_SHARE);
	return is_stuck ? tb_row_counter(row, TB_REAL_STREAMS) : NAN;
}

/* Returns whether more queues were seen to help. */
static bool find_proven_shortage(const struct tb_report *report, struct tb_finder *out)
{
	TB_EACH(row, &report->results) {
		const struct tb_row *faster =
			exceeds_queues(row) ? faster_with_more_queues(report, row) : NULL;
		if (!faster)
			continue;
		double queues = tb_row_counter(faster, TB_HARDWARE_QUEUES);
		tb_found(out, TB_INFO,
			 "%s: %g streams shared %g work queues, and %g queues gave %.2f times the "
			 "rate",
			 tb_case_in_words(out, row), tb_row_counter(row, TB_REAL_STREAMS),
			 tb_row_counter(row, TB_HARDWARE_QUEUES), queues,
			 tb_gain_of(faster, row).estimate);
		tb_fix(out, "export " QUEUES_VARIABLE "=%g", queues);
		return true;
	}
	return false;
}

void tb_rule_streams_exceed_queues(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *row = tb_top_row(report, streams_stuck_at_queues, 1);
	/* Where the variable was an axis, the rates have had their say. */
	if (find_proven_shortage(report, out) || !row || tb_dict_find(&row->axes, QUEUES_VARIABLE))
		return;
	double queues = tb_row_counter(row, TB_HARDWARE_QUEUES);
	tb_found(out, TB_INFO,
		 "%s: %g streams overlapped only %s times, about as many as the %g work queues "
		 "that they share",
		 tb_case_in_words(out, row), tb_row_counter(row, TB_REAL_STREAMS),
		 tb_show_number(tb_row_counter(row, TB_OVERLAP)).text, queues);
	tb_fix(out,
	       "tbench run streams --backend cuda --env " QUEUES_VARIABLE
	       "=%g,%d  # to see whether more help",
	       queues, MOST_QUEUES);
}

static double submit_share(const struct tb_row *row)
{
	return row->traits.is_launch_bound ? NAN : tb_row_counter(row, TB_SUBMIT_SHARE);
}

void tb_rule_launch_bound(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *row = tb_top_row(report, submit_share, LAUNCH_BOUND_SHARE);
	if (!row)
		return;
	tb_found(out, TB_INFO,
		 "%s: the threads spent %s of the time launching, so kernels ended as fast as they "
		 "came and more streams cannot help",
		 tb_case_in_words(out, row), tb_show_share(submit_share(row)).text);
	if (row->traits.on_gpu)
		tb_fix(out,
		       "fuse the kernels, or capture a graph: compare --axis submit=launch,graph");
	else
		tb_fix(out, "give each kernel more work");
}

/* These give a new string with the evidence that the curve's last row had no room, or NULL. */
static char *why_cpus_are_full(const struct tb_report *report, const struct tb_series *curve)
{
	const struct tb_row *last = tb_series_last(curve);
	double cpus = report->machine.budget.max_threads;
	double streams = tb_row_counter(last, TB_REAL_STREAMS);
	double used = tb_row_counter(last, TB_CPUS_USED);
	if (!(streams > cpus && used >= FULL_SHARE * cpus))
		return NULL;
	return tb_format("%g streams kept %.1f of %g CPUs busy", streams, used, cpus);
}

static char *why_gpu_is_full(const struct tb_series *curve)
{
	const struct tb_row *first = tb_series_first(curve);
	const struct tb_row *last = tb_series_last(curve);
	double streams = tb_row_counter(last, TB_REAL_STREAMS);
	if (tb_row_counter(last, TB_DEVICE_FILL) >= 1)
		return tb_format("one kernel fills every SM, and %g streams overlapped %s times",
				 streams, tb_show_number(tb_row_counter(last, TB_OVERLAP)).text);
	bool multiplies = tb_row_detail(last, TB_CUBLAS_VERSION) != NULL;
	if (multiplies && tb_row_counter(first, TB_REAL_STREAMS) == 1 &&
	    tb_gain_of(tb_series_best(curve), first).estimate < USEFUL_GAIN)
		return tb_format("the threads were waiting for the GPU, yet %g streams gave %.2f "
				 "times the rate of one",
				 streams, tb_gain_of(last, first).estimate);
	return NULL;
}

static void find_first_full(const struct tb_report *report, const struct tb_series_list *curves,
			    bool on_gpu, struct tb_finder *out)
{
	TB_EACH(curve, curves) {
		const struct tb_row *last = tb_series_last(curve);
		if (last->traits.on_gpu != on_gpu || !(tb_row_counter(last, TB_REAL_STREAMS) > 1) ||
		    !(submit_share(last) < LAUNCH_BOUND_SHARE))
			continue;
		char *evidence = on_gpu ? why_gpu_is_full(curve) : why_cpus_are_full(report, curve);
		if (!evidence)
			continue;
		char *work = tb_curve_in_words(last, TB_STREAMS);
		tb_found(out, TB_INFO, "%s: the device is already full: %s", work, evidence);
		free(work);
		tb_fix(out, "use fewer streams for this work: more only add queues and memory");
		free(evidence);
		return;
	}
}

/* Once for the CPU, and once for GPUs. */
void tb_rule_device_full(const struct tb_report *report, struct tb_finder *out)
{
	struct tb_series_list curves = tb_series_along(&report->results, TB_STREAMS);
	find_first_full(report, &curves, false, out);
	find_first_full(report, &curves, true, out);
	tb_series_list_free(&curves);
}
