#include "tune/sweep.h"

#include <math.h>

#include "report/choice.h"
#include "run/single.h"
#include "tune/answer.h"
#include "tune/same_work.h"

struct sweep {
	struct tb_runner *runner;
	struct tb_grounds grounds;
	TB_VECTOR(struct tb_tally *) tallies; /* those of `grounds`, in their order */
	struct tb_tally *today;
};

static bool is_measured(const struct tb_tally *tally)
{
	return tally->row.status == TB_OK && tb_objective_row(tally)->status == TB_OK;
}

static enum tb_limit_status limit_status_of(const struct tb_tally *tally)
{
	return tb_bounds_status(&tally->of->program->bounds, &tally->figures);
}

static bool inherits(const struct tb_tally *tally)
{
	return tb_equal(tb_dict_text(&tally->row.axes, TB_THREADS), TB_INHERITED_THREADS);
}

/* The first that sets no count of threads, or else the first of all. NULL if none was measured. */
static struct tb_tally *find_baseline(const struct sweep *sweep)
{
	struct tb_tally *baseline = NULL;
	TB_EACH(tally, &sweep->tallies)
		if (is_measured(*tally) && (!baseline || (inherits(*tally) && !inherits(baseline))))
			baseline = *tally;
	return baseline;
}

static bool is_eligible(const struct sweep *sweep, size_t place)
{
	return is_measured(sweep->tallies.items[place]) &&
	       !sweep->grounds.all.items[place].other_work;
}

/* By how well they keep the limits, and then by their cost. */
static bool comes_before(const struct tb_tally *tally, const struct tb_tally *other)
{
	const struct tb_row *row = tb_objective_row(tally), *others = tb_objective_row(other);
	if (limit_status_of(tally) != limit_status_of(other))
		return limit_status_of(tally) < limit_status_of(other);
	return tb_cost_of_work(row, tb_row_median(row)) <
	       tb_cost_of_work(others, tb_row_median(others));
}

/* The place of the fewest threads that do as well as `best`, by its curve's recommendation. */
static size_t with_fewest_threads(const struct sweep *sweep, size_t best)
{
	struct tb_rows rows = { 0 }; /* borrowed */
	TB_EACH(tally, &sweep->tallies) {
		*TB_PUSH(&rows) = *tb_objective_row(*tally);
		if (!is_eligible(sweep, rows.count - 1) || limit_status_of(*tally) != TB_MET)
			rows.items[rows.count - 1].status = TB_SKIPPED;
	}
	struct tb_series_list curves = tb_series_along(&rows, TB_THREADS);
	size_t fewest = best;
	TB_EACH(curve, &curves)
		TB_EACH(row, &curve->rows)
			if (*row == &rows.items[best])
				fewest = (size_t)(tb_choose_by(curve, sweep->grounds.margin).row -
						  rows.items);
	tb_series_list_free(&curves);
	free(rows.items);
	return fewest;
}

static size_t place_of_best(const struct sweep *sweep)
{
	size_t best = SIZE_MAX; /* the baseline is always eligible */
	for (size_t at = 0; at < sweep->tallies.count; at++)
		if (is_eligible(sweep, at) &&
		    (best == SIZE_MAX ||
		     comes_before(sweep->tallies.items[at], sweep->tallies.items[best])))
			best = at;
	return best;
}

static struct tb_conclusion conclusion_for(const struct sweep *sweep, const struct tb_tally *tally)
{
	double margin = sweep->grounds.margin;
	struct tb_gain gain = tb_judge_gain(tb_objective_row(tally), tb_objective_row(sweep->today),
					    margin, TB_MAX(sweep->tallies.count - 1, 1));
	return tb_conclude_from(gain, tally->rounds, margin, limit_status_of(tally),
				limit_status_of(sweep->today));
}

/* Timed runs keep no output unless it has their figures, so this may take untimed ones. */
static const char *check_work(const struct sweep *sweep, struct tb_tally *tally)
{
	struct tb_tally *both[] = { sweep->today, tally };
	bool can_run = tb_has_fixed_work(tally, sweep->today);
	for (size_t turn = 0; can_run && turn < TB_COUNT(both) * TB_RUNS_TO_KNOW_WORK; turn++)
		if (both[turn % 2]->work.runs < TB_RUNS_TO_KNOW_WORK)
			can_run = tb_runner_check_work(sweep->runner, both[turn % 2]);
	return tb_other_work(tally, sweep->today);
}

static void conclude(struct sweep *sweep)
{
	struct tb_grounds *grounds = &sweep->grounds;
	for (;;) {
		size_t place = place_of_best(sweep);
		size_t fewest = with_fewest_threads(sweep, place);
		/* Where those gain nothing, it is the best that leaves the answer open or not. */
		if (conclusion_for(sweep, sweep->tallies.items[fewest]).answer == TB_CHANGE)
			place = fewest;
		struct tb_tally *best = sweep->tallies.items[place];
		grounds->best = best;
		grounds->conclusion = conclusion_for(sweep, best);
		if (grounds->conclusion.answer != TB_CHANGE)
			return;
		grounds->all.items[place].other_work = check_work(sweep, best);
		if (!grounds->all.items[place].other_work)
			return;
	}
}

static bool has_question(const struct sweep *sweep)
{
	/* The benchmarks of a Google Benchmark suite are peers: none is the objective. */
	const struct tb_program *program = sweep->today ? sweep->today->of->program : NULL;
	return program && !program->metrics.from_gbench &&
	       (sweep->tallies.count > 1 || program->bounds.count > 0);
}

void tb_answer_sweep(struct tb_runner *runner, double margin, struct tb_report *report)
{
	struct sweep sweep = { runner,
			       { runner->machine, .margin = margin, .remedy = "More --rounds" } };
	size_t trials = 0;
	TB_EACH(tally, &runner->tallies) {
		if (tally->of->program) {
			*TB_PUSH(&sweep.tallies) = tally;
			TB_PUSH(&sweep.grounds.all)->tally = tally;
			trials += tally->rounds;
		}
	}
	sweep.grounds.today = sweep.today = find_baseline(&sweep);
	if (has_question(&sweep)) {
		conclude(&sweep);
		tb_progress_clear(&runner->progress);
		tb_fill_answer(&report->tuning, &sweep.grounds);
		report->tuning.settings = (double)sweep.tallies.count;
		report->tuning.trials = (double)trials;
	}
	free(sweep.grounds.all.items);
	free(sweep.tallies.items);
}
