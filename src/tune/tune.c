#include "tune/tune.h"

#include "os/clock.h"
#include "process/signals.h"
#include "run/single.h"
#include "tune/answer.h"
#include "tune/note.h"
#include "tune/own_knobs.h"
#include "tune/search.h"
#include "tune/trials.h"
#include "tune/why.h"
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
	struct tb_search_result verdict;
};

static struct tb_heat *raced(struct tuner *tuner, const struct tb_setting *setting)
{
	return tb_heat_of(&tuner->trials, setting, TB_SEARCHING);
}

/* False if there is no use in going on. */
static bool diagnose_today(struct tuner *tuner)
{
	struct tb_trials *trials = &tuner->trials;
	struct tb_tally *tally = &raced(tuner, &tb_today)->tally;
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
		(void)tb_runner_watch(trials->runner, &raced(tuner, &tuner->verdict.best)->tally,
				      tuner->options->deep, &tuner->after, &ignored);
}

static const struct tb_watch_facts *if_present(const struct tb_watch_facts *watch)
{
	return TB_PRESENT(*watch) ? watch : NULL;
}

static void search(struct tuner *tuner, struct tb_knobs *knobs)
{
	struct tb_trials *trials = &tuner->trials;
	struct tb_track track = tb_trials_track(trials);
	tb_add_own_knobs(knobs, trials->request, trials->runner->machine,
			 if_present(&tuner->before));
	tuner->verdict = tb_search(knobs, &track, tuner->options->margin,
				   tb_random(&trials->runner->random));
	/* Rounds that ended when the user lost patience are not the test that was planned. */
	if (tb_interruption() && tuner->verdict.answer != TB_CANNOT_TELL)
		tuner->verdict.answer = TB_UNCONFIRMED;
	if (tuner->verdict.answer == TB_CHANGE)
		diagnose_winner(tuner);
}

static const struct tb_setting *chosen_setting(const struct tb_search_result *verdict)
{
	bool names_best = verdict->answer == TB_CHANGE || verdict->answer == TB_UNCONFIRMED;
	return names_best ? &verdict->best : &tb_today;
}

static void add_trials(struct tuner *tuner, struct tb_report *report)
{
	const struct tb_case *today = &raced(tuner, &tb_today)->item;
	const struct tb_setting *chosen = chosen_setting(&tuner->verdict);
	bool recommends = tuner->verdict.answer < TB_OVER_LIMITS;
	report->run.rounds = 0;
	TB_EACH(each, &tuner->trials.all) {
		const struct tb_heat *heat = *each;
		if (heat->tally.rounds == 0 && heat->tally.row.status == TB_OK)
			continue;
		/* Its own labels have the stage too. */
		char *changes = tb_changes_in_words(&raced(tuner, &heat->setting)->item, today);
		struct tb_candidate *candidate = tb_add_candidate(
			&report->tuning, &heat->tally, changes ? changes : report->tuning.baseline);
		free(changes);
		candidate->is_today = tb_same_setting(&heat->setting, &tb_today);
		candidate->is_chosen = recommends && tb_same_setting(&heat->setting, chosen);
		candidate->is_confirmation = heat->stage == TB_CONFIRMING;
		tb_tally_rows(&heat->tally, &report->results);
		report->run.rounds = fmax(report->run.rounds, (double)heat->tally.rounds);
	}
}

static struct tb_observed evidence_of(struct tuner *tuner, const struct tb_setting *setting,
				      const struct tb_watch_facts *watch, struct tb_rows *rows)
{
	const struct tb_tally *tally = &tb_heat_of(&tuner->trials, setting, TB_CONFIRMING)->tally;
	tb_tally_rows(tally, rows);
	return (struct tb_observed){ &rows->items[0], if_present(watch) };
}

static void explain(struct tuner *tuner, struct tb_tuning *tuning)
{
	struct tb_rows old_rows = { 0 };
	struct tb_rows new_rows = { 0 };
	if (tuning->answer == TB_CHANGE) {
		struct tb_observed before =
			evidence_of(tuner, &tb_today, &tuner->before, &old_rows);
		struct tb_observed after =
			evidence_of(tuner, &tuner->verdict.best, &tuner->after, &new_rows);
		bool is_same_work = tb_do_the_same_work(&raced(tuner, &tb_today)->item,
							&raced(tuner, &tuner->verdict.best)->item);
		tb_say_why_it_helps(&tuning->why, &before, &after, is_same_work);
	} else if (tuning->answer != TB_UNCONFIRMED && TB_PRESENT(tuner->before)) {
		tb_say_what_limits(&tuning->why, &tuner->before);
	}
	tb_rows_free(&old_rows);
	tb_rows_free(&new_rows);
}

static void fill_answer(struct tuner *tuner, struct tb_tuning *tuning)
{
	const struct tb_search_result *verdict = &tuner->verdict;
	const struct tb_heat *today = raced(tuner, &tb_today);
	const struct tb_case *chosen = &raced(tuner, chosen_setting(verdict))->item;
	char *best = tb_changes_in_words(&raced(tuner, &verdict->best)->item, &today->item);
	tb_start_answer(tuning, &today->tally);
	tb_set_start(tuning, tuner->trials.runner->machine, chosen);
	tuning->answer = verdict->answer;
	tuning->changed = verdict->answer == TB_CHANGE;
	tuning->changes = tb_changes_in_words(chosen, &today->item);
	tuning->trials = (double)tuner->trials.runs;
	tuning->settings = tb_knobs_settings(tuner->trials.knobs);
	tuning->note = tb_note_on(verdict, &today->tally, best, tuner->options->margin);
	if (verdict->answer == TB_CHANGE) {
		tuning->gain = verdict->confirmation.gain;
		tuning->interval = verdict->confirmation.interval;
		tuning->rounds = (double)verdict->confirmation.rounds;
	} else if (verdict->answer == TB_KEEP) {
		tuning->gain = 1;
	} else if (verdict->answer == TB_UNCONFIRMED) {
		tuning->gain = verdict->seeming_gain;
	}
	explain(tuner, tuning);
	free(best);
}

/* That of the settings which the answer leaves the user with. */
static void keep_diagnosis(struct tuner *tuner, struct tb_report *report)
{
	const struct tb_setting *chosen = chosen_setting(&tuner->verdict);
	const struct tb_watch_facts *watch =
		tb_same_setting(chosen, &tb_today) ? &tuner->before : &tuner->after;
	const struct tb_tally *tally = &raced(tuner, chosen)->tally;
	if (!TB_PRESENT(*watch) || tally->rounds == 0)
		return;
	struct tb_diagnosis diagnosis = { .threads = tb_row_threads(&tally->row) };
	tb_strings_add(&diagnosis.rows, tb_objective_row(tally)->id);
	tb_record_copy(&tb_watch_type, &diagnosis.watch, watch);
	*TB_PUSH(&report->diagnoses) = diagnosis;
}

void tb_tune(const struct tb_plan_request *request, struct tb_knobs *knobs,
	     struct tb_runner *runner, const struct tb_tune_options *options,
	     struct tb_report *report)
{
	struct tuner tuner = { .trials = { request, knobs, runner, .seconds = options->seconds },
			       .options = options,
			       .before.record.absent = true,
			       .after.record.absent = true,
			       .verdict = { .answer = TB_CANNOT_TELL, .ran_out = true } };
	int64_t start_ns = tb_now_ns();
	tb_trials_start(&tuner.trials);
	if (!options->diagnoses || diagnose_today(&tuner))
		search(&tuner, knobs);
	tb_progress_clear(&runner->progress);

	report->complete = !tb_interruption();
	report->run.seconds = (double)(tb_now_ns() - start_ns) / 1e9;
	tb_conditions_describe(&report->run, runner->machine, &runner->at_start);
	fill_answer(&tuner, &report->tuning);
	add_trials(&tuner, report);
	keep_diagnosis(&tuner, report);

	tb_record_free(&tb_watch_type, &tuner.before);
	tb_record_free(&tb_watch_type, &tuner.after);
	tb_trials_free(&tuner.trials);
}
