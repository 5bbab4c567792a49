#include "tune/answer.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "tune/line.h"
#include "tune/why.h"

const struct tb_conclusion tb_no_conclusion = { TB_CANNOT_TELL, { NAN, { NAN, NAN } } };

struct tb_conclusion tb_conclude_from(struct tb_gain gain, size_t rounds, double margin,
				      enum tb_limit_status limit_status,
				      enum tb_limit_status todays_limits)
{
	struct tb_conclusion conclusion = { TB_CANNOT_TELL, gain, rounds, limit_status,
					    todays_limits };
	bool is_open = isnan(gain.interval.low) || gain.estimate > 1 + margin;
	if (limit_status == TB_MET && (gain.decision == TB_BETTER || todays_limits != TB_MET))
		conclusion.answer = TB_CHANGE;
	else if (todays_limits == TB_MET && !(limit_status == TB_MET && is_open))
		conclusion.answer = TB_KEEP;
	else if (limit_status == TB_MISSED && todays_limits == TB_MISSED)
		conclusion.answer = TB_OVER_LIMITS;
	return conclusion;
}

char *tb_changes_in_words(const struct tb_case *of, const struct tb_case *today)
{
	struct tb_dict changes = tb_case_changes(of, today);
	struct tb_text words = { 0 };
	TB_EACH(change, &changes) {
		tb_text_separate(&words, " ");
		tb_text_add(&words, "%s=%s", change->name, change->text);
	}
	tb_dict_free(&changes);
	return words.data;
}

void tb_add_to_note(struct tb_tuning *tuning, const char *format, ...)
{
	char *sentence;
	va_list args;
	va_start(args, format);
	if (vasprintf(&sentence, format, args) < 0)
		tb_out_of_memory();
	va_end(args);
	tb_replace(&tuning->note, tb_format("%s%s%s", tb_text_or(tuning->note, ""),
					    tuning->note ? " " : "", sentence));
	free(sentence);
}

/* A new string, never NULL. */
static char *name_of(const struct tb_tally *tally, const struct tb_grounds *grounds)
{
	char *words = tb_changes_in_words(tally->of, grounds->today->of);
	if (!words)
		words = tb_changes_in_words(tally->of, NULL);
	return words ? words : tb_strdup(TB_TODAYS_SETTINGS);
}

static bool is_same_setting(const struct tb_tally *one, const struct tb_tally *other)
{
	char *changes = tb_changes_in_words(one->of, other->of);
	char *back = tb_changes_in_words(other->of, one->of);
	bool is_same = !changes && !back;
	free(changes);
	free(back);
	return is_same;
}

/* Such a setting has been neither beaten nor shown to fail again. */
static bool may_have_failed_by_chance(const struct tb_tally *tally)
{
	return tally->row.status == TB_FAILED && (tally->rounds > 0 || tally->retries == 0);
}

/* Says what was left out although it may have been the best. That can leave the answer open. */
static void note_the_left_out(struct tb_tuning *tuning, const struct tb_grounds *grounds)
{
	const struct tb_setting_runs *other_work = NULL, *failed = NULL;
	double most = 1 + grounds->margin;
	TB_EACH(runs, &grounds->all) {
		double gain = runs->other_work ? tb_gain_of(tb_objective_row(runs->tally),
							    tb_objective_row(grounds->today))
							 .estimate
					       : 0;
		if (gain > most) {
			most = gain;
			other_work = runs;
		}
		if (!failed && may_have_failed_by_chance(runs->tally))
			failed = runs;
	}
	if (other_work) {
		char *name = name_of(other_work->tally, grounds);
		tb_add_to_note(tuning, "%s looked %.2f× as good, but seems to change the work: %s.",
			       name, most, other_work->other_work);
		free(name);
	}
	if (failed && tuning->answer == TB_KEEP) {
		char *name = name_of(failed->tally, grounds);
		tuning->answer = TB_CANNOT_TELL;
		tb_add_to_note(tuning, "%s failed, perhaps by chance, and so was not judged.",
			       name);
		free(name);
	}
}

static void note_the_best(struct tb_tuning *tuning, const struct tb_grounds *grounds)
{
	const struct tb_conclusion *conclusion = &grounds->conclusion;
	const struct tb_gain *gain = &conclusion->gain;
	char *best = name_of(grounds->best, grounds);
	if (conclusion->answer == TB_OVER_LIMITS)
		tb_add_to_note(tuning, "The nearest: %s.", best);
	else if (conclusion->answer == TB_CHANGE && conclusion->todays_limits != TB_MET)
		tb_add_to_note(tuning, "The limits are %s with %s.",
			       conclusion->todays_limits == TB_MISSED ? "missed" : "not surely met",
			       tb_text_or(tuning->baseline, TB_TODAYS_SETTINGS));
	else if (conclusion->answer != TB_CHANGE && conclusion->limit_status != TB_MET)
		tb_add_to_note(tuning, "No other setting is within the limits with confidence.");
	else if (conclusion->answer != TB_CHANGE && !isnan(gain->interval.low) &&
		 !is_same_setting(grounds->best, grounds->today))
		tb_add_to_note(tuning,
			       "The closest was %s, at %.2f× in %zu rounds (95%% interval "
			       "%.2f-%.2f); the margin is %g%%.",
			       best, gain->estimate, conclusion->rounds, gain->interval.low,
			       gain->interval.high, 100 * grounds->margin);
	if (conclusion->answer == TB_CANNOT_TELL)
		tb_add_to_note(tuning, "%s may settle it.", grounds->remedy);
	free(best);
}

static void add_candidate(struct tb_tuning *tuning, const struct tb_grounds *grounds,
			  const struct tb_setting_runs *runs, const struct tb_tally *chosen)
{
	const struct tb_tally *tally = runs->tally;
	const struct tb_bounds *bounds = &tally->of->program->bounds;
	struct tb_candidate *candidate = TB_PUSH(&tuning->candidates);
	*candidate = (struct tb_candidate){
		.settings = name_of(tally, grounds),
		.copies = tally->row.traits.copies,
		.is_today = is_same_setting(tally, grounds->today),
		.is_chosen = tuning->answer < TB_OVER_LIMITS && is_same_setting(tally, chosen),
		.is_confirmation = runs->is_confirmation,
	};
	if (runs->other_work)
		tb_replace(&candidate->settings,
			   tb_format("%s (%s)", candidate->settings, runs->other_work));
	TB_EACH(figure, &tally->figures)
		tb_strings_add(&candidate->rows, figure->id);
	if (tally->figures.count == 0)
		tb_strings_add(&candidate->rows, tally->row.id);
	if (bounds->count && tally->figures.count && tally->row.status == TB_OK)
		candidate->limits =
			tb_strdup(tb_limit_status_names[tb_bounds_status(bounds, &tally->figures)]);
}

static void add_gain(struct tb_tuning *tuning, const struct tb_grounds *grounds)
{
	tuning->changed = tuning->answer == TB_CHANGE;
	if (tuning->answer == TB_KEEP)
		tuning->gain = 1;
	else if (tuning->answer <= TB_UNCONFIRMED)
		tuning->gain = grounds->conclusion.gain.estimate;
	if (tuning->changed) {
		tuning->interval = grounds->conclusion.gain.interval;
		tuning->rounds = (double)grounds->conclusion.rounds;
		tb_say_why_it_helps(&tuning->why,
				    &(struct tb_observed){ grounds->today, grounds->before },
				    &(struct tb_observed){ grounds->best, grounds->after });
	} else if (tuning->answer != TB_UNCONFIRMED && grounds->before) {
		tb_say_what_limits(&tuning->why, grounds->before);
	}
}

void tb_fill_answer(struct tb_tuning *tuning, const struct tb_grounds *grounds)
{
	enum tb_answer answer = grounds->conclusion.answer;
	const struct tb_tally *today = grounds->today;
	const struct tb_tally *chosen =
		answer == TB_CHANGE || answer == TB_UNCONFIRMED ? grounds->best : today;
	tb_record_start(&tb_tuning_type, tuning);
	tuning->answer = answer;
	tuning->objective = tb_strdup(tb_dict_text(&tb_objective_row(today)->axes, TB_METRIC));
	tuning->baseline = tb_changes_in_words(today->of, NULL);
	tuning->changes = tb_changes_in_words(chosen->of, today->of);
	TB_EACH(bound, &today->of->program->bounds)
		*TB_PUSH(&tuning->limits) =
			(struct tb_bound_facts){ .metric = tb_strdup(bound->metric),
						 .value = bound->value,
						 .text = tb_bound_in_words(bound) };
	if (grounds->conclusion.rounds > 0)
		note_the_best(tuning, grounds);
	note_the_left_out(tuning, grounds);
	add_gain(tuning, grounds);
	struct tb_strings code_files = { 0 };
	TB_EACH(runs, &grounds->all) {
		add_candidate(tuning, grounds, runs, chosen);
		TB_EACH(file, &runs->tally->code_files)
			tb_strings_add_once(&code_files, *file);
	}
	tb_add_start(tuning, grounds->machine, chosen->of, &code_files);
	tb_strings_free(&code_files);
}
