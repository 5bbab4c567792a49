#include "advice/program_recipe.h"

#include <math.h>

#include "advice/lookups.h"
#include "advice/speedup.h"
#include "report/choice.h"

/* Amdahl's law by least squares: cost(n) / cost(1) - 1/n = f (1 - 1/n), for counts that fit. */
static double serial_fraction(const struct tb_series *curve, double cpus)
{
	const struct tb_row *one = tb_series_first(curve);
	double workers = fmax(1, tb_dict_number(&one->axes, TB_WORKERS));
	double products = 0;
	double squares = 0;
	if (tb_row_threads(one) != 1 || !tb_shows_speedup(curve))
		return NAN;
	TB_EACH(row, &curve->rows) {
		double threads = tb_row_threads(*row);
		if (threads * workers > cpus)
			break;
		double parallel = 1 - 1 / threads;
		products += (tb_row_gain(one, *row) - 1 / threads) * parallel;
		squares += parallel * parallel;
	}
	if (squares == 0)
		return NAN;
	return fmin(fmax(products / squares, 0), 1);
}

/* The row that did the curve's work with no count set, or NULL. */
static const struct tb_row *inheriting_row(const struct tb_report *report,
					   const struct tb_series *curve)
{
	TB_EACH(row, &report->results)
		if (tb_equal(tb_dict_text(&row->axes, TB_THREADS), TB_INHERITED_THREADS) &&
		    tb_same_but_for(row->id, curve->id, TB_THREADS))
			return row;
	return NULL;
}

void tb_add_program_recipe(struct tb_recommendation *advice, const struct tb_series *curve,
			   const struct tb_report *report)
{
	const struct tb_row *enough = tb_choose(curve).row;
	struct tb_gain gain = tb_gain_of(enough, inheriting_row(report, curve));
	advice->serial_fraction = serial_fraction(curve, report->machine.budget.max_threads);
	advice->gain_over_inherit = gain.estimate;
	advice->interval_over_inherit = gain.interval;
	advice->program_row = enough;
}
