#include "run/quick.h"

#include "report/choice.h"
#include "run/spare_time.h"

enum { MOST_ROUNDS = 30 };
/* A figure that is less sure than this gets the time that the curves leave. */
static const double WANTED_SPREAD = 0.1;

/* A curve's rows go on together, since only those from the same rounds are compared. */
static struct tb_index rows_of_curves(const struct tb_rows *rows, bool only_open)
{
	static const char *const axes[] = { TB_THREADS, TB_STREAMS };
	struct tb_index ids = { 0 };
	for (size_t i = 0; i < TB_COUNT(axes); i++) {
		struct tb_series_list curves = tb_series_along(rows, axes[i]);
		TB_EACH(curve, &curves)
			if (curve->rows.count > 1 && !(only_open && tb_choose(curve).is_sure))
				TB_EACH(row, &curve->rows)
					tb_index_add(&ids, (*row)->id);
		tb_series_list_free(&curves);
	}
	return ids;
}

static struct tb_index unsure_figures(const struct tb_rows *rows)
{
	struct tb_index in_curves = rows_of_curves(rows, false);
	struct tb_index ids = { 0 };
	TB_EACH(row, rows)
		if (tb_row_spread(row) > WANTED_SPREAD &&
		    tb_index_find(&in_curves, row->id) == TB_NOT_FOUND)
			tb_index_add(&ids, row->id);
	tb_index_free(&in_curves);
	return ids;
}

bool tb_measure_quickly(struct tb_runner *runner, struct tb_report *report, size_t rounds)
{
	return tb_runner_measure(runner, rounds, report) &&
	       tb_spend_time_on(rows_of_curves(&report->results, true), runner, report,
				TB_QUICK_SECONDS, MOST_ROUNDS) &&
	       tb_spend_time_on(unsure_figures(&report->results), runner, report, TB_QUICK_SECONDS,
				MOST_ROUNDS);
}
