#include "tune/tune.h"

#include "os/clock.h"
#include "process/signals.h"
#include "run/single.h"
#include "tune/answer.h"
#include "tune/own_knobs.h"
#include "tune/search.h"
#include "tune/trials.h"
#include "util/random.h"

#include <math.h>
#include <stdlib.h>

/* The winner is watched too, if that takes no more than this share of the time. */
static const double MOST_RESERVED_SHARE = 0.1;
static const double RESERVED_RUNS = 1.3;

struct tuner {
	struct tb_trials trials;
	const struct tb_tune_options *options;
	struct tb_watch_facts before, after; /* absent if they were not watched */
	struct tb_search_result result;
};

static struct tb_setting_trials *searched(struct tuner *tuner, const struct tb_setting *setting)
{
	return tb_trials_of(&tuner->trials, setting, TB_SEARCHING);
}

/* False if there is no use in going on. */
static bool diagnose_today(struct tuner *tuner)
{
	struct tb_trials *trials = &tuner->trials;
	struct tb_tally *tally = &searched(tuner, &tb_today)->tally;
	struct tb_error err = { 0 };
	int64_t start_ns = tb_now_ns();
	if (!tb_runner_watch(trials->runner, tally, tuner->options->deep, &tuner->before, &err)) {
		if (!tb_runner_must_stop(trials->runner))
			tb_tally_fail(tally, &err);
		return false;
	}
	double again = RESERVED_RUNS * (double)(tb_now_ns() - start_ns) / 1e9;
	trials->reserved_seconds = again <= MOST_RESERVED_SHARE * trials->seconds ? again : 0;
	return true;
}

/* It only explains the answer, which stands whether or not this run succeeds. */
static void diagnose_winner(struct tuner *tuner)
{
	struct tb_trials *trials = &tuner->trials;
	struct tb_error ignored = { 0 };
	trials->activity = "Diagnosing";
	if (trials->reserved_seconds > 0 && !tb_runner_must_stop(trials->runner))
		(void)tb_runner_watch(trials->runner, &searched(tuner, &tuner->result.best)->tally,
				      tuner->options->deep, &tuner->after, &ignored);
}

static const struct tb_watch_facts *if_present(const struct tb_watch_facts *watch)
{
	return TB_PRESENT(*watch) ? watch : NULL;
}

static void search(struct tuner *tuner, struct tb_knobs *knobs)
{
	struct tb_trials *trials = &tuner->trials;
	struct tb_evaluator evaluator = tb_trials_evaluator(trials);
	tb_add_own_knobs(knobs, trials->grid->request, trials->runner->machine,
			 if_present(&tuner->before));
	tuner->result =
		tb_search(knobs, &evaluator, trials->margin, tb_random(&trials->runner->random));
	/* Rounds that ended when the user lost patience are not the test that was planned. */
	if (tb_interruption() && tuner->result.conclusion.answer != TB_CANNOT_TELL)
		tuner->result.conclusion.answer = TB_UNCONFIRMED;
	if (tuner->result.conclusion.answer == TB_CHANGE)
		diagnose_winner(tuner);
}

/* Its confirming rounds, if the answer rests on any. */
static const struct tb_tally *evidence_for(struct tuner *tuner, const struct tb_setting *setting)
{
	enum tb_stage stage = tuner->result.conclusion.rounds > 0 ? TB_CONFIRMING : TB_SEARCHING;
	return &tb_trials_of(&tuner->trials, setting, stage)->tally;
}

/* What only a search can lack. */
static void add_notes(struct tuner *tuner, struct tb_tuning *tuning)
{
	const struct tb_search_result *result = &tuner->result;
	const char *stopped =
		tb_interruption() ? "The search was interrupted" : "The --time ran out";
	if (searched(tuner, &tb_today)->tally.row.status != TB_OK)
		tb_add_to_note(tuning, "The program fails with today's settings, so there is "
				       "nothing to compare with.");
	else if (result->conclusion.answer == TB_CANNOT_TELL && result->conclusion.rounds == 0)
		tb_add_to_note(tuning, "%s before the settings could be compared.", stopped);
	else if (tuning->answer == TB_UNCONFIRMED)
		tb_add_to_note(tuning,
			       "%s before fresh rounds could confirm it. The gain is probably "
			       "overstated, because this was the best of many noisy runs.",
			       stopped);
	else if (tuning->settings == 1)
		tb_add_to_note(tuning, "The program loads no runtime that tbench can set. Give its "
				       "own settings with --axis or --env.");
	else if (result->untried_knobs > 0)
		tb_add_to_note(tuning,
			       "%zu of the knobs went untried for lack of time, so a longer --time "
			       "may find more.",
			       result->untried_knobs);
	else if (tuning->answer == TB_OVER_LIMITS && result->ran_out)
		tb_add_to_note(tuning,
			       "Settings were left to try, so a longer --time may find one.");
}

static void fill_report(struct tuner *tuner, struct tb_report *report)
{
	struct tb_grounds grounds = { .machine = tuner->trials.runner->machine,
				      .conclusion = tuner->result.conclusion,
				      .today = evidence_for(tuner, &tb_today),
				      .best = evidence_for(tuner, &tuner->result.best),
				      .before = if_present(&tuner->before),
				      .after = if_present(&tuner->after),
				      .margin = tuner->trials.margin,
				      .remedy = "A longer --time" };
	report->run.rounds = 0;
	TB_EACH(each, &tuner->trials.all) {
		const struct tb_setting_trials *group = *each;
		if (group->tally.rounds == 0 && group->tally.row.status == TB_OK)
			continue;
		*TB_PUSH(&grounds.all) = (struct tb_setting_runs){ &group->tally, group->other_work,
								   group->stage == TB_CONFIRMING };
		tb_tally_rows(&group->tally, &report->results);
		report->run.rounds = fmax(report->run.rounds, (double)group->tally.rounds);
	}
	tb_fill_answer(&report->tuning, &grounds);
	report->tuning.trials = (double)tuner->trials.runs;
	report->tuning.settings = tb_knobs_settings(tuner->trials.knobs);
	add_notes(tuner, &report->tuning);
	free(grounds.all.items);
}

/* That of the settings which the answer leaves the user with. */
static void keep_diagnosis(struct tuner *tuner, struct tb_report *report)
{
	const struct tb_setting *chosen = report->tuning.changes ? &tuner->result.best : &tb_today;
	const struct tb_watch_facts *watch =
		tb_same_setting(chosen, &tb_today) ? &tuner->before : &tuner->after;
	const struct tb_tally *tally = &searched(tuner, chosen)->tally;
	if (!TB_PRESENT(*watch) || tally->rounds == 0)
		return;
	struct tb_diagnosis diagnosis = { .threads = tb_row_threads(&tally->row) };
	tb_strings_add(&diagnosis.rows, tb_objective_row(tally)->id);
	tb_record_copy(&tb_watch_type, &diagnosis.watch, watch);
	*TB_PUSH(&report->diagnoses) = diagnosis;
}

void tb_tune(struct tb_grid *grid, struct tb_knobs *knobs, struct tb_runner *runner,
	     const struct tb_tune_options *options, struct tb_report *report)
{
	struct tuner tuner = { .trials = { grid, knobs, runner, .seconds = options->seconds,
					   .margin = options->margin },
			       .options = options,
			       .before.record.absent = true,
			       .after.record.absent = true,
			       .result = { .conclusion = tb_no_conclusion, .ran_out = true } };
	int64_t start_ns = tb_now_ns();
	tb_trials_start(&tuner.trials);
	if (!options->diagnoses || diagnose_today(&tuner))
		search(&tuner, knobs);
	tb_progress_clear(&runner->progress);

	report->complete = !tb_interruption();
	report->run.seconds = (double)(tb_now_ns() - start_ns) / 1e9;
	tb_conditions_describe(&report->run, runner->machine, &runner->at_start);
	fill_report(&tuner, report);
	keep_diagnosis(&tuner, report);

	tb_record_free(&tb_watch_type, &tuner.before);
	tb_record_free(&tb_watch_type, &tuner.after);
	tb_trials_free(&tuner.trials);
}
