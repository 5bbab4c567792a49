/*
 * Whether one row is better than another. Every command asks here: compare and the gate, sweeps,
 * tune, the card and the findings.
 *
 * A sample becomes a log cost, log(time / work) or -log(rate * work), so that a difference is a
 * ratio and more is always worse. The shift from one row's log costs to another's is tested by
 * ranks, and tb_decide() turns that into a word.
 */
#pragma once

#include "report/adjust.h"
#include "stats/rank.h"

/* A change of less than this share is not worth having, unless the user gives a margin. */
#define TB_USUAL_MARGIN 0.05

/* How many times the row did its figure's work: once for each copy, or for each thread. */
double tb_work_done(const struct tb_row *row);
/* What turns the samples of `row` into the unit of `base`. NAN if nothing does. */
double tb_unit_factor(const struct tb_row *base, const struct tb_row *row);
/* The log cost of one figure of `row`, in the unit of `base`, whatever the work. */
double tb_log_cost(const struct tb_row *base, const struct tb_row *row, double figure);
/* The log cost of one figure of the row, for a unit of work. It orders the rows of one run. */
double tb_cost_of_work(const struct tb_row *row, double figure);

/* Of its samples, in the unit of `base`. The caller frees `logs.items`. */
struct tb_costs tb_costs_of(const struct tb_row *base, const struct tb_row *row);

/* What two separate runs show besides their shift, as standard deviations of the log cost. */
struct tb_scatter {
	double base, row; /* of the samples, once they are adjusted */
	/* From the base's median up to the slowest tenth of its samples, and down to the fastest.
	 */
	double base_above, base_below;
	double adjustment; /* the standard error that adjusting leaves in the shift */
};

struct tb_test {
	bool is_adjusted; /* for the machine's readings, which takes both from one kind of machine
			   */
	bool is_paired;	  /* sample i of each row is from the same round */
	bool is_per_work; /* and not of the figures as they stand */
	double beyond;	  /* the log of the change that the p-values are for */
	/* Above 0, a p-value that must be within reach. Student's t steps in if ranks fail that. */
	double level;
	struct tb_scatter *scatter; /* if not NULL, a test without pairs fills it in */
};

/* Of the log cost, from `base` to `row`. Both are ok, and in units that convert. */
struct tb_shift tb_shift_between(const struct tb_row *base, const struct tb_row *row,
				 struct tb_test test);

enum tb_decision { TB_UNDECIDED, TB_ALIKE, TB_BETTER, TB_WORSE };

/*
 * Better or worse takes a p-value of at most `level`, and an estimate beyond the margin. Alike
 * takes an interval within the margin. So with a margin of 5%, a cost ratio of 0.8 (0.7 to 0.9) is
 * better, 0.98 (0.96 to 1.01) is alike, and 0.9 (0.7 to 1.1) is undecided.
 */
enum tb_decision tb_decide(const struct tb_shift *shift, double log_margin, double level);

/* How many times as much work a row does for its cost as another row of the same run. */
struct tb_gain {
	double estimate;
	struct tb_interval interval; /* 95%; NAN with too few rounds */
	enum tb_decision decision;
};

/*
 * For advice, a gain must be proved and seem to exceed `margin`, a share; a gate, whose alarm costs
 * more, proves the excess itself. `rivals` is how many rows had the chance of a lucky win over
 * `other`. All is NAN unless both rows are there and ok.
 */
struct tb_gain tb_judge_gain(const struct tb_row *row, const struct tb_row *other, double margin,
			     size_t rivals);

static inline struct tb_gain tb_gain_of(const struct tb_row *row, const struct tb_row *other)
{
	return tb_judge_gain(row, other, TB_USUAL_MARGIN, 1);
}

static inline bool tb_beats(const struct tb_row *row, const struct tb_row *other, size_t rivals)
{
	return tb_judge_gain(row, other, TB_USUAL_MARGIN, rivals).decision == TB_BETTER;
}
