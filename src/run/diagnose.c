#include "run/diagnose.h"

#include <math.h>

#include "advice/speedup.h"
#include "process/signals.h"
#include "report/id.h"
#include "run/single.h"

static struct tb_tally *tally_with_row(const struct tb_runner *runner, const struct tb_row *row)
{
	struct tb_index ids = { 0 };
	struct tb_tally *found = NULL;
	tb_index_add(&ids, row->id);
	TB_EACH(tally, &runner->tallies)
		if (tb_tally_has_row_in(tally, &ids))
			found = tally;
	tb_index_free(&ids);
	return found;
}

/* A case with several figures has a row for each, and is run once for all of them. */
struct wanted {
	struct tb_tally *tally;
	double threads;
	struct tb_strings rows;
};

struct wanted_list {
	struct wanted *items;
	size_t count;
};

static void want(struct wanted_list *list, const struct tb_runner *runner, const struct tb_row *row)
{
	struct tb_tally *tally = tally_with_row(runner, row);
	TB_EACH(wanted, list) {
		if (wanted->tally == tally) {
			tb_strings_add(&wanted->rows, row->id);
			return;
		}
	}
	if (!tally)
		return;
	struct wanted *added = TB_PUSH(list);
	*added = (struct wanted){ tally, tb_row_threads(row) };
	tb_strings_add(&added->rows, row->id);
}

static void diagnose(struct tb_runner *runner, const struct wanted *wanted, bool deep,
		     struct tb_report *report)
{
	struct tb_error err = { 0 };
	struct tb_diagnosis diagnosis = { .threads = wanted->threads };
	if (tb_runner_watch(runner, wanted->tally, deep, &diagnosis.watch, &err)) {
		diagnosis.rows = tb_strings_copy(&wanted->rows);
		*TB_PUSH(&report->diagnoses) = diagnosis;
	} else if (!tb_interruption()) {
		char *id = tb_id_as_typed(wanted->tally->of->id);
		tb_say("warning: the untimed run of %s failed, so its curve is not explained: %s",
		       id, err.cause);
		free(id);
	}
}

void tb_diagnose_curves(struct tb_runner *runner, bool deep, struct tb_report *report)
{
	struct tb_series_list curves = tb_series_along(&report->results, TB_THREADS);
	struct wanted_list list = { 0 };
	TB_EACH(curve, &curves) {
		if (curve->rows.count < 2)
			continue;
		want(&list, runner, tb_series_first(curve));
		want(&list, runner, tb_row_to_diagnose(curve));
	}
	if (list.count > 0 && !runner->options.quiet)
		tb_say("Watching %zu more runs, untimed, to explain the scaling. --no-diagnosis "
		       "leaves "
		       "them out.",
		       list.count);
	TB_EACH(wanted, &list) {
		if (!tb_interruption())
			diagnose(runner, wanted, deep, report);
		tb_strings_free(&wanted->rows);
	}
	free(list.items);
	tb_series_list_free(&curves);
}
