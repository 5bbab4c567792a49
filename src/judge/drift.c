#include "judge/drift.h"

#include <math.h>

#include "judge/evidence.h"
#include "judge/normalise.h"
#include "stats/student.h"

/* Stricter than a verdict's level, since any one of three references can excuse a slowdown. */
static const double MOVED_LEVEL = 0.01;
/* Without evidence from its own rounds, a row follows if most others do, and at least this many. */
enum { FEWEST_WITNESSES = 3 };
/* A period counts as throttled however late in it that began: on average, half way. */
static const double LOST_IN_THROTTLED_PERIOD = 0.5;
/* Keeps the logarithm finite when nearly all the time was taken. */
static const double LEAST_SHARE_LEFT = 0.01;
/* 2000 a second. With fewer, wake-ups of some microseconds are about 1% of the time at most. */
static const double SLEEPY_SWITCHES_PER_NS = 2e-6;

/* One of the reference workloads. */
struct measure {
	const struct tb_row *row; /* of the new run */
	double moved;		  /* the log of its cost's ratio; 0 if it has not moved */
	bool is_for_sleepers;
	bool moved_most_rows;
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
	return pair->other && tb_row_median(pair->base) > 0 && tb_row_median(pair->other) > 0 &&
	       tb_rows_compare(pair->base, pair->other) && !pair->other->traits.is_size;
}

/* Its shift, adjusted for the readings. A reference that only jitters has not moved. */
static double movement(const struct tb_row *base, const struct tb_row *other)
{
	struct tb_pair pair = { .base = base, .other = other, .is_on_one_machine = true };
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

static bool speaks_for(const struct measure *measure, const struct tb_pair *pair)
{
	return measure->moved != 0 && has_ratio(pair) &&
	       (!measure->is_for_sleepers || sleeps_often(pair->other));
}

static bool has_moved_most_rows(const struct measure *measure, const struct tb_pairs *pairs,
				double log_margin)
{
	double far_enough = fmax(fabs(measure->moved) / 2, log_margin);
	size_t rows = 0, following = 0;
	TB_EACH(pair, pairs) {
		if (!speaks_for(measure, pair))
			continue;
		rows++;
		following +=
			tb_median_shift(pair->base, pair->other) * copysign(1, measure->moved) >
			far_enough;
	}
	/* The row that is to be excused is among them, and is no witness for itself. */
	return following > FEWEST_WITNESSES && 2 * (following - 1) > rows - 1;
}

/*
 * The slope of the row's log cost on the reference's, round by round, if it is clear; else 0. Those
 * rounds must span half of the movement, or the slope says nothing of it.
 */
static double slope_on(const struct measure *measure, const struct tb_row *row)
{
	struct tb_costs x = tb_costs_of(measure->row, measure->row), y = tb_costs_of(row, row);
	size_t rounds = TB_MIN(x.logs.count, y.logs.count);
	struct tb_trend line = tb_fit_line(x.logs.items, y.logs.items, rounds);
	double span = tb_quantile(x.logs.items, rounds, 1) - tb_quantile(x.logs.items, rounds, 0);
	free(x.logs.items);
	free(y.logs.items);
	bool is_clear = 2 * span >= fabs(measure->moved) && line.noise.freedom > 0 && line.t > 0 &&
			tb_student_tail(line.t, line.noise.freedom) <= MOVED_LEVEL;
	return is_clear ? fmin(line.slope, 1) : 0;
}

static void allow_for(double moved, struct tb_pair *pair)
{
	double direction = copysign(1, tb_median_shift(pair->base, pair->other));
	pair->drift = direction * fmax(direction * pair->drift, direction * moved);
}

void tb_allow_for_drift(struct tb_pairs *pairs, const struct tb_report *base,
			const struct tb_report *other, double log_margin)
{
	static const char *const works[] = { TB_COMPUTE_REFERENCE, TB_MEMORY_REFERENCE,
					     TB_WAKE_REFERENCE };
	for (size_t i = 0; i < TB_COUNT(works); i++) {
		struct measure measure = { reference(other, works[i]),
					   .is_for_sleepers =
						   tb_equal(works[i], TB_WAKE_REFERENCE) };
		measure.moved = movement(reference(base, works[i]), measure.row);
		measure.moved_most_rows = has_moved_most_rows(&measure, pairs, log_margin);
		TB_EACH(pair, pairs)
			if (speaks_for(&measure, pair))
				allow_for(measure.moved *
						  (measure.moved_most_rows
							   ? 1
							   : slope_on(&measure, pair->other)),
					  pair);
	}
	/* Time that others took is lost to every row. */
	double taken = log_share_left(base) - log_share_left(other);
	TB_EACH(pair, pairs)
		if (has_ratio(pair))
			allow_for(taken, pair);
}
