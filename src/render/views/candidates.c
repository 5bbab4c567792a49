/* Each setting that was tried, with all its figures on one row. */
#include "render/views/views.h"
#include "report/gain.h"
#include "util/number.h"

#include <math.h>
#include <stdlib.h>

/* A search can try hundreds. JSON and CSV have them all. */
enum { MOST_SHOWN = 10, MOST_FIGURES = 6 };

struct entry {
	const struct tb_candidate *candidate;
	const struct tb_row *objective;
};

struct entries {
	struct entry *items;
	size_t count;
};

static bool is_measured(const struct tb_row *row)
{
	return row && row->status == TB_OK;
}

static double cost_of(const struct entry *entry)
{
	const struct tb_row *row = entry->objective;
	return is_measured(row) ? tb_cost_of_work(row, tb_row_median(row)) : INFINITY;
}

static int best_first(const void *a, const void *b)
{
	const struct entry *left = a;
	const struct entry *right = b;
	if (cost_of(left) != cost_of(right))
		return cost_of(left) < cost_of(right) ? -1 : 1;
	return (left->candidate > right->candidate) - (left->candidate < right->candidate);
}

static struct entries entries_of(const struct tb_report *report, bool of_confirmation)
{
	struct entries entries = { 0 };
	TB_EACH(candidate, &report->tuning.candidates) {
		const struct tb_row *row = tb_candidate_row(candidate, 0, &report->results);
		if (row && candidate->is_confirmation == of_confirmation)
			*TB_PUSH(&entries) = (struct entry){ candidate, row };
	}
	TB_SORT(&entries, best_first);
	return entries;
}

/* A new string. It can be long, so it has the last column. */
static char *describe(const struct entry *entry, const struct tb_tuning *tuning)
{
	const struct tb_candidate *candidate = entry->candidate;
	struct tb_text text = { 0 };
	if (candidate->is_chosen)
		tb_text_add(&text,
			    "%s: ", tuning->answer == TB_UNCONFIRMED ? "best so far" : "chosen");
	tb_text_add(&text, "%s", tb_text_or(candidate->settings, "?"));
	if (candidate->is_today && tuning->baseline)
		tb_text_add(&text, " (the baseline)");
	if (entry->objective->status == TB_FAILED)
		tb_text_add(&text, " (failed)");
	else if (!is_measured(entry->objective))
		tb_text_add(&text, " (%s)", tb_text_or(entry->objective->reason, "skipped"));
	return tb_text_take(&text);
}

static void add_entry(struct tb_table *table, const struct entry *entry, size_t figures,
		      const struct tb_report *report)
{
	const struct tb_row *objective = entry->objective;
	double threads = tb_row_counter(objective, TB_THREADS_SEEN);

	for (size_t i = 0; i < figures; i++) {
		const struct tb_row *row = tb_candidate_row(entry->candidate, i, &report->results);
		tb_table_cell(table, is_measured(row)
					     ? tb_show_quantity(tb_row_median(row), row->unit).text
					     : NULL);
	}
	if (report->tuning.limits.count)
		tb_table_cell(table, entry->candidate->limits);
	tb_table_take(table,
		      is_measured(objective) ? tb_format("%zu", objective->samples.count) : NULL);
	tb_table_take(table, isnan(threads) ? NULL : tb_format("%.0f", threads));
	tb_table_take(table, describe(entry, &report->tuning));
}

static void add_table(struct tb_document *document, const struct entries *entries,
		      const struct tb_report *report)
{
	const struct tb_candidate *best = entries->items[0].candidate;
	size_t figures = TB_MIN(best->rows.count, MOST_FIGURES);
	size_t hidden = 0;
	struct tb_table *table = tb_document_table(document);

	for (size_t i = 0; i < figures; i++) {
		const struct tb_row *row = tb_candidate_row(best, i, &report->results);
		tb_table_column(
			table, tb_text_or(row ? tb_dict_text(&row->axes, TB_METRIC) : NULL, "time"),
			TB_RIGHT);
	}
	if (report->tuning.limits.count)
		tb_table_column(table, "limits", TB_LEFT);
	tb_table_column(table, "runs", TB_RIGHT);
	tb_table_column(table, "threads", TB_RIGHT);
	tb_table_column(table, "settings", TB_LEFT);
	TB_EACH(entry, entries) {
		if (entry - entries->items < MOST_SHOWN || entry->candidate->is_today ||
		    entry->candidate->is_chosen)
			add_entry(table, entry, figures, report);
		else
			hidden++;
	}
	if (hidden)
		tb_document_add(document, TB_PARAGRAPH,
				"%zu more did worse; --json and --format csv have them.", hidden);
}

void tb_view_candidates(struct tb_document *document, const struct tb_report *report)
{
	struct entries confirmed = entries_of(report, true);
	struct entries searched = entries_of(report, false);
	if (confirmed.count) {
		tb_document_add(document, TB_HEADING, "Fresh rounds, after the search");
		add_table(document, &confirmed, report);
	}
	if (searched.count) {
		tb_document_add(document, TB_HEADING, "Tried: %zu of %.0f setting%s, in %g runs",
				searched.count, report->tuning.settings,
				tb_plural(report->tuning.settings), report->tuning.trials);
		add_table(document, &searched, report);
	}
	free(confirmed.items);
	free(searched.items);
}
