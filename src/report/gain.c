#include "report/gain.h"

#include <math.h>

#include "stats/student.h"
#include "util/number.h"

/* A sample of zero, which hyperfine can write, keeps its rank as this. */
static const double SMALLEST_FIGURE = 1e-300;
static const double TENTH = 0.1;
/* The chance of advising a needless change. Rivals divide it among them (Bonferroni's method). */
static const double WRONG_ADVICE = 0.03;

double tb_work_done(const struct tb_row *row)
{
	if (row->traits.is_per_thread)
		return fmax(1, tb_row_threads(row));
	/* The figures that a program prints are those of all its copies together. */
	return tb_dict_find(&row->axes, TB_METRIC) ? 1 : fmax(1, row->traits.copies);
}

double tb_unit_factor(const struct tb_row *base, const struct tb_row *row)
{
	if (base->better != row->better)
		return NAN;
	if (base->unit == row->unit || tb_equal(base->unit, row->unit))
		return 1;
	return tb_unit_nanoseconds(row->unit) / tb_unit_nanoseconds(base->unit);
}

double tb_log_cost(const struct tb_row *base, const struct tb_row *row, double figure)
{
	double logarithm = log(fmax(figure, SMALLEST_FIGURE)) + log(tb_unit_factor(base, row));
	return row->better == TB_HIGHER ? -logarithm : logarithm;
}

double tb_cost_of_work(const struct tb_row *row, double figure)
{
	return tb_log_cost(row, row, figure) - log(tb_work_done(row));
}

struct tb_costs tb_costs_of(const struct tb_row *base, const struct tb_row *row)
{
	struct tb_costs costs = { row };
	TB_EACH(sample, &row->samples)
		*TB_PUSH(&costs.logs) = tb_log_cost(base, row, *sample);
	return costs;
}

/* The signed ranks of n pairs give no p-value below 2^-n: for five rounds, 0.03. */
static struct tb_shift paired_shift(const double *differences, size_t rounds, struct tb_test test)
{
	struct tb_shift ranks = tb_shift_paired(differences, rounds, test.beyond);
	if (!(test.level > 0 && ranks.least_p > test.level && rounds >= TB_FEWEST_FOR_T_TEST))
		return ranks;
	struct tb_shift t = tb_shift_by_t(tb_mean_of(differences, rounds), test.beyond);
	if (isnan(ranks.interval.low))
		return t;
	ranks.p_above = t.p_above;
	ranks.p_below = t.p_below;
	return ranks;
}

static struct tb_shift shift_by_rounds(struct tb_costs *base, struct tb_costs *other,
				       struct tb_test test)
{
	struct tb_numbers *differences = &other->logs;
	/* Only the rounds that both were in, since the machine's speed drifts. */
	differences->count = TB_MIN(differences->count, base->logs.count);
	for (size_t i = 0; i < differences->count; i++)
		differences->items[i] -= base->logs.items[i];
	if (test.is_adjusted)
		tb_adjust_differences(other, base->row);
	return paired_shift(differences->items, differences->count, test);
}

static struct tb_shift shift_of_runs(struct tb_costs sides[2], struct tb_test test)
{
	const struct tb_numbers *base = &sides[0].logs, *other = &sides[1].logs;
	double error = test.is_adjusted ? tb_adjust_sides(sides) : 0;
	double middle = tb_median(base->items, base->count);
	if (test.scatter)
		*test.scatter = (struct tb_scatter){
			.base = tb_winsorized_deviation(base->items, base->count),
			.row = tb_winsorized_deviation(other->items, other->count),
			.base_above = tb_quantile(base->items, base->count, 1 - TENTH) - middle,
			.base_below = middle - tb_quantile(base->items, base->count, TENTH),
			.adjustment = error,
		};
	return tb_shift_unpaired(base->items, base->count, other->items, other->count, test.beyond);
}

struct tb_shift tb_shift_between(const struct tb_row *base, const struct tb_row *row,
				 struct tb_test test)
{
	struct tb_costs sides[] = { tb_costs_of(base, base), tb_costs_of(base, row) };
	for (size_t i = 0; test.is_per_work && i < TB_COUNT(sides); i++)
		TB_EACH(cost, &sides[i].logs)
			*cost -= log(tb_work_done(sides[i].row));
	struct tb_shift shift = test.is_paired ? shift_by_rounds(&sides[0], &sides[1], test)
					       : shift_of_runs(sides, test);
	free(sides[0].logs.items);
	free(sides[1].logs.items);
	return shift;
}

enum tb_decision tb_decide(const struct tb_shift *shift, double log_margin, double level)
{
	if (shift->p_above <= level && shift->estimate > log_margin)
		return TB_WORSE;
	if (shift->p_below <= level && shift->estimate < -log_margin)
		return TB_BETTER;
	bool is_within = shift->interval.low >= -log_margin && shift->interval.high <= log_margin;
	return is_within ? TB_ALIKE : TB_UNDECIDED;
}

struct tb_gain tb_judge_gain(const struct tb_row *row, const struct tb_row *other, double margin,
			     size_t rivals)
{
	if (!row || !other || row->status != TB_OK || other->status != TB_OK)
		return (struct tb_gain){ NAN, { NAN, NAN } };
	/* No gain counts whose own interval includes 1. */
	double level = fmin(WRONG_ADVICE / (double)rivals, TB_INTERVAL_TAIL);
	struct tb_shift shift = tb_shift_between(other, row,
						 (struct tb_test){ .is_adjusted = true,
								   .is_paired = true,
								   .is_per_work = true,
								   .level = level });
	return (struct tb_gain){ exp(-shift.estimate),
				 { exp(-shift.interval.high), exp(-shift.interval.low) },
				 tb_decide(&shift, log1p(margin), level) };
}
