#include "judge/drift.h"

#include <math.h>

#include "judge/evidence.h"
#include "judge/normalise.h"

/* Stricter than a verdict's level, since any one of three references can excuse a slowdown. */
static const double MOVED_LEVEL = 0.01;
/* A machine that moved takes at least this share of a row's neighbours along. */
static const double LEAST_SHARE_FOLLOWING = 0.25;
/* A period counts as throttled however late in it that began: on average, half way. */
static const double LOST_IN_THROTTLED_PERIOD = 0.5;
/* Keeps the logarithm finite when nearly all the time was taken. */
static const double LEAST_SHARE_LEFT = 0.01;
/* 2000 a second. With fewer, wake-ups of some microseconds are about 1% of the time at most. */
static const double SLEEPY_SWITCHES_PER_NS = 2e-6;

/* Logs of costs; 0 where nothing is known. */
struct drift {
	double compute, memory, wake;
	double taken; /* by the hypervisor, or by throttling that the cases did not cause */
};

static const struct tb_row *reference(const struct tb_report *report, const char *work)
{
	TB_EACH(row, &report->references)
		if (tb_equal(tb_dict_text(&row->axes, TB_REFERENCE_WORK), work))
			return row;
	return NULL;
}

static bool has_ratio(const struct tb_pair *pair)
{
	return tb_row_median(pair->base) > 0 && tb_row_median(pair->other) > 0 &&
	       tb_rows_compare(pair->base, pair->other);
}

/* A reference that only jitters has not moved. */
static double movement(const struct tb_report *base, const struct tb_report *other,
		       const char *work)
{
	struct tb_pair pair = { .base = reference(base, work), .other = reference(other, work) };
	if (!has_ratio(&pair))
		return 0;
	struct tb_shift shift = tb_measure_shift(&pair, 0);
	enum tb_decision decision = tb_decide(&shift, 0, MOVED_LEVEL);
	return decision == TB_BETTER || decision == TB_WORSE ? shift.estimate : 0;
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

/* Wake-up times swing widely, and are no excuse for work that is not seen to sleep. */
static bool sleeps_often(const struct tb_row *row)
{
	return tb_row_counter(row, TB_CONTEXT_SWITCHES) / tb_row_counter(row, TB_WALL_NS) >=
	       SLEEPY_SWITCHES_PER_NS;
}

/* The shifts of the rows that a reference speaks for. */
static struct tb_numbers shifts_of(const struct tb_pairs *pairs, bool only_sleepers)
{
	struct tb_numbers shifts = { 0 };
	TB_EACH(pair, pairs)
		if (has_ratio(pair) && (!only_sleepers || sleeps_often(pair->other)))
			*TB_PUSH(&shifts) = tb_median_shift(pair->base, pair->other);
	return shifts;
}

/* A reference's movement if the rows followed it, and else 0. A lone row has nobody to ask. */
static double if_followed(double moved, const struct tb_numbers *shifts, double log_margin)
{
	double far_enough = fmin(fabs(moved) / 2, log_margin);
	double following = 0;
	TB_EACH(shift, shifts)
		if (*shift * copysign(1, moved) > far_enough)
			following++;
	/* The row that is to be excused is among them, and is no witness for itself. */
	double neighbours = (double)shifts->count - 1;
	return following - 1 >= LEAST_SHARE_FOLLOWING * neighbours ? moved : 0;
}

static struct drift drift_between(const struct tb_pairs *pairs, const struct tb_report *base,
				  const struct tb_report *other, double log_margin)
{
	struct tb_numbers all = shifts_of(pairs, false);
	struct tb_numbers sleepers = shifts_of(pairs, true);
	struct drift drift = {
		.compute =
			if_followed(movement(base, other, TB_COMPUTE_REFERENCE), &all, log_margin),
		.memory = if_followed(movement(base, other, TB_MEMORY_REFERENCE), &all, log_margin),
		.wake = if_followed(movement(base, other, TB_WAKE_REFERENCE), &sleepers,
				    log_margin),
		.taken = log_share_left(base) - log_share_left(other),
	};
	free(sleepers.items);
	free(all.items);
	return drift;
}

/* The largest of the changes that point the way in which the pair moved; else 0. */
static double drift_for(const struct drift *drift, const struct tb_pair *pair)
{
	double direction = copysign(1, tb_median_shift(pair->base, pair->other));
	double most = fmax(direction * drift->compute, direction * drift->memory);
	most = fmax(most, direction * drift->taken);
	if (sleeps_often(pair->other))
		most = fmax(most, direction * drift->wake);
	return direction * fmax(most, 0);
}

void tb_allow_for_drift(struct tb_pairs *pairs, const struct tb_report *base,
			const struct tb_report *other, double log_margin)
{
	struct drift drift = drift_between(pairs, base, other, log_margin);
	TB_EACH(pair, pairs)
		if (has_ratio(pair))
			pair->drift = drift_for(&drift, pair);
}
