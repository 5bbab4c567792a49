#include "judge/drift.h"

#include <math.h>

#include "judge/evidence.h"
#include "judge/normalise.h"

/* Looser than a verdict's level: a reference that may well have moved is enough for doubt. */
static const double MOVED_LEVEL = 0.1;
/* A period counts as throttled however late in it that began: on average, half way. */
static const double LOST_IN_THROTTLED_PERIOD = 0.5;
/* Keeps the logarithm finite when nearly all the time was taken. */
static const double LEAST_SHARE_LEFT = 0.01;
/* 2000 a second. With fewer, wake-ups of some microseconds are about 1% of the time at most. */
static const double SLEEPY_SWITCHES_PER_NS = 2e-6;

static const struct tb_row *reference(const struct tb_report *report, const char *work)
{
	TB_EACH(row, &report->references)
		if (tb_equal(tb_dict_text(&row->axes, TB_REFERENCE_WORK), work))
			return row;
	return NULL;
}

/* A reference that only jitters has not moved. */
static double movement(const struct tb_report *base, const struct tb_report *other,
		       const char *work)
{
	struct tb_pair pair = { .base = reference(base, work), .other = reference(other, work) };
	bool measured = tb_row_median(pair.base) > 0 && tb_row_median(pair.other) > 0;
	if (!measured || !tb_rows_compare(pair.base, pair.other))
		return 0;
	struct tb_shift shift = tb_measure_shift(&pair, 0);
	return fmin(shift.p_above, shift.p_below) <= MOVED_LEVEL ? shift.estimate : 0;
}

/* The one-threaded reference cannot use up a quota, so its throttling is somebody else's doing. */
static double log_share_left(const struct tb_report *report)
{
	const struct tb_row *compute = reference(report, TB_COMPUTE_REFERENCE);
	double taken = fmax(report->run.steal_share, 0);
	if (compute)
		taken += LOST_IN_THROTTLED_PERIOD *
			 fmax(tb_row_counter(compute, TB_THROTTLED_SHARE), 0);
	return log(fmax(1 - taken, LEAST_SHARE_LEFT));
}

struct tb_drift tb_drift_between(const struct tb_report *base, const struct tb_report *other)
{
	return (struct tb_drift){
		.compute = movement(base, other, TB_COMPUTE_REFERENCE),
		.memory = movement(base, other, TB_MEMORY_REFERENCE),
		.wake = movement(base, other, TB_WAKE_REFERENCE),
		.taken = log_share_left(base) - log_share_left(other),
	};
}

static bool hardly_sleeps(const struct tb_row *row)
{
	return tb_row_counter(row, TB_CONTEXT_SWITCHES) / tb_row_counter(row, TB_WALL_NS) <
	       SLEEPY_SWITCHES_PER_NS;
}

double tb_drift_for(const struct tb_drift *drift, const struct tb_row *base,
		    const struct tb_row *row)
{
	bool got_faster = tb_log_cost(base, row, tb_row_median(row)) <
			  tb_log_cost(base, base, tb_row_median(base));
	double direction = got_faster ? -1 : 1;
	double most = fmax(direction * drift->compute, direction * drift->memory);
	most = fmax(most, direction * drift->taken);
	/* Wake-up times swing widely, and are no excuse for work that hardly sleeps. */
	if (!hardly_sleeps(row))
		most = fmax(most, direction * drift->wake);
	return direction * fmax(most, 0);
}
