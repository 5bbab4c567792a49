#include "tune/sweep.h"

#include "report/choice.h"
#include "report/series.h"
#include "tune/answer.h"
#include "tune/why.h"

#include <math.h>
#include <stdlib.h>

/* The rows are the tallies' objectives, in their order, with a wall time divided among copies. */
struct sweep {
	const struct tb_runner *runner;
	TB_VECTOR(const struct tb_tally *) tallies; /* the program's, without the references */
	struct tb_rows rows;
	size_t baseline;
};

static const struct tb_tally *tally_at(const struct sweep *sweep, size_t place)
{
	return sweep->tallies.items[place];
}

static struct tb_row objective_of(const struct tb_tally *tally)
{
	struct tb_rows rows = { 0 };
	tb_tally_rows(tally, &rows);
	struct tb_row row = tb_row_copy(&rows.items[0]);
	TB_EACH(sample, &row.samples)
		*sample /= tb_work_done(tally);
	tb_rows_free(&rows);
	return row;
}

static enum tb_keeping keeping_at(const struct sweep *sweep, size_t place)
{
	const struct tb_tally *tally = tally_at(sweep, place);
	if (sweep->rows.items[place].status != TB_OK)
		return TB_BROKEN;
	return tb_bounds_keeping(&tally->of->program->bounds, &tally->figures);
}

/* The first that sets no count of threads, or else the first of all. */
static size_t find_baseline(const struct tb_rows *rows)
{
	TB_EACH(row, rows)
		if (row->status == TB_OK &&
		    tb_equal(tb_dict_text(&row->axes, TB_THREADS), TB_INHERITED_THREADS))
			return (size_t)(row - rows->items);
	TB_EACH(row, rows)
		if (row->status == TB_OK)
			return (size_t)(row - rows->items);
	return 0;
}

/* The fewest threads that do as well as `best`, as its own curve's recommendation has it. */
static const struct tb_row *thriftiest(const struct sweep *sweep, const struct tb_row *best)
{
	struct tb_series_list curves = tb_series_along(&sweep->rows, TB_THREADS);
	const struct tb_row *choice = NULL;
	TB_EACH(curve, &curves)
		TB_EACH(row, &curve->rows)
			if (*row == best)
				choice = tb_choose(curve).row;
	tb_series_list_free(&curves);
	return choice && keeping_at(sweep, (size_t)(choice - sweep->rows.items)) == TB_KEPT ? choice
											    : best;
}

/* Of those within the limits, or NULL. */
static const struct tb_row *best_row(const struct sweep *sweep)
{
	const struct tb_row *best = NULL;
	TB_EACH(row, &sweep->rows)
		if (keeping_at(sweep, (size_t)(row - sweep->rows.items)) == TB_KEPT &&
		    (!best || tb_row_gain(row, best) > 1))
			best = row;
	return best ? thriftiest(sweep, best) : NULL;
}

static void answer_without_choice(const struct sweep *sweep, struct tb_tuning *tuning)
{
	tuning->answer = TB_OVER_LIMITS;
	for (size_t i = 0; i < sweep->rows.count; i++)
		if (keeping_at(sweep, i) == TB_UNSURE)
			tuning->answer = TB_CANNOT_TELL;
	if (tuning->answer == TB_CANNOT_TELL)
		tuning->note = tb_strdup("No setting is within the limits with confidence. More "
					 "--rounds may settle it.");
}

static void answer_with_change(const struct sweep *sweep, size_t chosen, struct tb_tuning *tuning)
{
	const struct tb_tally *today = tally_at(sweep, sweep->baseline);
	struct tb_observed before = { &sweep->rows.items[sweep->baseline] };
	struct tb_observed after = { &sweep->rows.items[chosen] };
	struct tb_gain gain = tb_gain_of(after.row, before.row);
	tuning->answer = TB_CHANGE;
	tuning->changed = true;
	tuning->changes = tb_changes_in_words(tally_at(sweep, chosen)->of, NULL);
	tuning->gain = gain.estimate;
	tuning->interval = gain.interval;
	tuning->rounds = (double)after.row->samples.count;
	if (keeping_at(sweep, sweep->baseline) != TB_KEPT)
		tuning->note = tb_format("The limits are not surely met with %s.",
					 tb_text_or(tuning->baseline, TB_TODAYS_SETTINGS));
	tb_say_why_it_helps(&tuning->why, &before, &after,
			    tb_do_the_same_work(today->of, tally_at(sweep, chosen)->of));
}

static void answer_without_change(const struct sweep *sweep, const struct tb_row *best,
				  struct tb_tuning *tuning)
{
	const struct tb_row *today = &sweep->rows.items[sweep->baseline];
	struct tb_gain gain = tb_gain_of(best, today);
	bool has_rivals = sweep->rows.count > 1;
	bool is_open =
		gain.estimate > 1 + TB_CLOSE_TO_BEST || !isfinite(tb_row_interval(today).low);
	tuning->answer = has_rivals && is_open ? TB_CANNOT_TELL : TB_KEEP;
	if (tuning->answer == TB_KEEP) {
		tuning->gain = 1;
		return;
	}
	char *words =
		tb_changes_in_words(tally_at(sweep, (size_t)(best - sweep->rows.items))->of, NULL);
	tuning->note = tb_format("The best seems to be %s, but its lead is within the noise. More "
				 "--rounds may settle it.",
				 tb_text_or(words, TB_TODAYS_SETTINGS));
	free(words);
}

/* Returns the place of the settings that the answer leaves the user with. */
static size_t decide(const struct sweep *sweep, struct tb_tuning *tuning)
{
	const struct tb_row *today = &sweep->rows.items[sweep->baseline];
	const struct tb_row *best = best_row(sweep);
	if (!best) {
		answer_without_choice(sweep, tuning);
		return sweep->baseline;
	}
	size_t place = (size_t)(best - sweep->rows.items);
	bool gains = tb_row_gain(best, today) > 1 + TB_CLOSE_TO_BEST &&
		     tb_beats(best, today, sweep->rows.count - 1);
	if (gains || keeping_at(sweep, sweep->baseline) != TB_KEPT) {
		answer_with_change(sweep, place, tuning);
		return place;
	}
	answer_without_change(sweep, best, tuning);
	return sweep->baseline;
}

static void fill_answer(const struct sweep *sweep, struct tb_tuning *tuning)
{
	tb_start_answer(tuning, tally_at(sweep, sweep->baseline));
	size_t chosen = decide(sweep, tuning);
	tb_set_start(tuning, sweep->runner->machine, tally_at(sweep, chosen)->of);
	tuning->settings = (double)sweep->rows.count;
	tuning->trials = 0;
	for (size_t i = 0; i < sweep->rows.count; i++) {
		char *settings = tb_changes_in_words(tally_at(sweep, i)->of, NULL);
		struct tb_candidate *candidate =
			tb_add_candidate(tuning, tally_at(sweep, i), settings);
		free(settings);
		candidate->is_today = i == sweep->baseline;
		candidate->is_chosen = i == chosen && tuning->answer <= TB_KEEP;
		tuning->trials += (double)tally_at(sweep, i)->rounds;
	}
}

static bool has_question(const struct sweep *sweep)
{
	if (sweep->rows.count == 0 || sweep->rows.items[sweep->baseline].status != TB_OK)
		return false;
	const struct tb_program *program = tally_at(sweep, 0)->of->program;
	/* The benchmarks of such a program are peers, and none of them is the objective. */
	if (program->metrics.from_gbench)
		return false;
	return sweep->rows.count > 1 || program->bounds.count > 0;
}

void tb_answer_sweep(const struct tb_runner *runner, struct tb_report *report)
{
	struct sweep sweep = { runner };
	TB_EACH(tally, &runner->tallies) {
		if (tally->of->program) {
			*TB_PUSH(&sweep.tallies) = tally;
			*TB_PUSH(&sweep.rows) = objective_of(tally);
		}
	}
	sweep.baseline = find_baseline(&sweep.rows);
	if (has_question(&sweep))
		fill_answer(&sweep, &report->tuning);
	tb_rows_free(&sweep.rows);
	free(sweep.tallies.items);
}
