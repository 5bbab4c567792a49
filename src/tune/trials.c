#include "tune/trials.h"

#include "os/clock.h"
#include "run/single.h"
#include "tune/answer.h"
#include "tune/same_work.h"
#include "tune/users_knobs.h"
#include "util/number.h"

#include <math.h>
#include <stdlib.h>

/* A trial is cut off at these multiples of today's time and of the best, plus a grace. */
static const double TIMES_TODAY = 2;
static const double TIMES_BEST = 4;
static const double GRACE_SECONDS = 0.5;

/* Its time says little of a program's own figure, so only a trial that seems stuck is cut off. */
static const double STUCK_TIMES_TODAY = 10;
static const double STUCK_GRACE_SECONDS = 5;

struct tb_setting_trials *tb_trials_of(struct tb_trials *trials, const struct tb_setting *setting,
				       enum tb_stage stage)
{
	TB_EACH(known, &trials->all)
		if ((*known)->stage == stage && tb_same_setting(&(*known)->setting, setting))
			return *known;
	struct tb_setting_trials *group = tb_alloc(1, sizeof *group);
	const char *label = stage == TB_CONFIRMING ? "confirm" : NULL;
	*group = (struct tb_setting_trials){
		*setting, stage, tb_case_of(trials->grid, trials->knobs, setting, label)
	};
	group->tally = tb_tally_new(&group->item);
	*TB_PUSH(&trials->all) = group;
	return group;
}

static double cut_off_seconds(const struct tb_trials *trials, const struct tb_setting_trials *group)
{
	if (group->stage == TB_CONFIRMING || tb_same_setting(&group->setting, &tb_today) ||
	    trials->todays_seconds == 0)
		return INFINITY;
	double copies = group->item.traits.copies;
	if (tb_metrics_any(&trials->grid->request->program->metrics))
		return copies * STUCK_TIMES_TODAY * trials->todays_seconds + STUCK_GRACE_SECONDS;
	return copies * fmin(TIMES_TODAY * trials->todays_seconds,
			     TIMES_BEST * trials->best_seconds) +
	       GRACE_SECONDS;
}

static double last_sample(const struct tb_row *row)
{
	return row->samples.items[row->samples.count - 1];
}

static void note_time(struct tb_trials *trials, const struct tb_setting_trials *group)
{
	double seconds = last_sample(&group->tally.row) / 1e3 / group->item.traits.copies;
	if (tb_same_setting(&group->setting, &tb_today))
		trials->todays_seconds = seconds;
	if (trials->best_seconds == 0 || seconds < trials->best_seconds)
		trials->best_seconds = seconds;
}

static void score(struct tb_trial_result *trial, const struct tb_tally *tally)
{
	const struct tb_row *objective = tb_objective_row(tally);
	trial->cost = tb_cost_of_work(objective, last_sample(objective));
	trial->excess =
		tb_bounds_excess(&tally->of->program->bounds, &tally->figures, tally->rounds - 1);
}

static void mark_cut_off(struct tb_tally *tally, double seconds)
{
	struct tb_error why = { 0 };
	tb_error_cause(&why, "it was far behind, and was cut off after %s s",
		       tb_show_number(seconds).text);
	tb_tally_skip(tally, NULL, &why);
}

static unsigned retries_of(struct tb_trials *trials, const struct tb_setting *setting)
{
	return tb_trials_of(trials, setting, TB_SEARCHING)->tally.retries +
	       tb_trials_of(trials, setting, TB_CONFIRMING)->tally.retries;
}

static struct tb_trial_result run(void *context, const struct tb_setting *setting,
				  enum tb_stage stage)
{
	struct tb_trials *trials = context;
	struct tb_setting_trials *group = tb_trials_of(trials, setting, stage);
	double cut_off = cut_off_seconds(trials, group);
	/* Today's settings have just opened the finalist's first round. */
	if (stage == TB_CONFIRMING && group->tally.rounds == 0 &&
	    !tb_same_setting(setting, &tb_today))
		group->todays_first_round =
			tb_trials_of(trials, &tb_today, stage)->tally.rounds - 1;
	/* A failure may be chance, unless this setting has had more of them than today's. */
	bool may_retry = retries_of(trials, setting) <= retries_of(trials, &tb_today);
	int64_t spent_ns = group->tally.spent_ns; /* which leaves out a pause by Ctrl-Z */
	trials->activity = stage == TB_CONFIRMING ? "Confirming" : "Searching";
	struct tb_trial_result trial = { .outcome = tb_runner_try(trials->runner, &group->tally,
								  cut_off, may_retry) };
	trial.seconds = (double)(group->tally.spent_ns - spent_ns) / 1e9;
	trials->runs += trial.outcome != TB_CUT_SHORT;
	if (trial.outcome == TB_MEASURED)
		group->other_work = tb_other_work(&group->tally,
						  &tb_trials_of(trials, &tb_today, stage)->tally);
	if (group->other_work) {
		trial.outcome = TB_UNMEASURABLE;
	} else if (trial.outcome == TB_MEASURED) {
		note_time(trials, group);
		score(&trial, &group->tally);
	} else if (trial.outcome == TB_CUT_OFF && group->tally.rounds == 0) {
		mark_cut_off(&group->tally, cut_off);
	}
	return trial;
}

/* It borrows all but its readings. */
static struct tb_row rounds_of(const struct tb_setting_trials *group, size_t first, size_t rounds)
{
	struct tb_row row = *tb_objective_row(&group->tally);
	row.samples = (struct tb_numbers){ row.samples.items + first, rounds };
	row.readings = (struct tb_readings){ 0 };
	tb_readings_extend(&row.readings, &tb_objective_row(&group->tally)->readings, first,
			   rounds);
	return row;
}

static struct tb_gain gain_over_today(void *context, const struct tb_setting *setting,
				      size_t rounds)
{
	struct tb_trials *trials = context;
	const struct tb_setting_trials *group = tb_trials_of(trials, setting, TB_CONFIRMING);
	const struct tb_setting_trials *today = tb_trials_of(trials, &tb_today, TB_CONFIRMING);
	struct tb_row row = rounds_of(group, 0, rounds);
	struct tb_row todays = rounds_of(today, group->todays_first_round, rounds);
	struct tb_gain gain = tb_judge_gain(&row, &todays, trials->margin, 1);
	tb_readings_free(&row.readings);
	tb_readings_free(&todays.readings);
	return gain;
}

static enum tb_limit_status limit_status(void *context, const struct tb_setting *setting)
{
	struct tb_trials *trials = context;
	const struct tb_tally *tally = &tb_trials_of(trials, setting, TB_CONFIRMING)->tally;
	return tb_bounds_status(&trials->grid->request->program->bounds, &tally->figures);
}

static double seconds_to_deadline(const struct tb_trials *trials)
{
	return (trials->runner->deadline_ns - (double)tb_now_ns()) / 1e9;
}

static double seconds_left(void *context)
{
	const struct tb_trials *trials = context;
	if (tb_runner_must_stop(trials->runner))
		return 0;
	return fmax(0, seconds_to_deadline(trials) - trials->reserved_seconds);
}

static void lead(void *context, const struct tb_setting *setting, double gain)
{
	struct tb_trials *trials = context;
	char *changes = tb_changes_in_words(&tb_trials_of(trials, setting, TB_SEARCHING)->item,
					    &tb_trials_of(trials, &tb_today, TB_SEARCHING)->item);
	tb_replace(&trials->leader, changes ? tb_format("%s, about %.2fx", changes, gain)
					    : tb_strdup(TB_TODAYS_SETTINGS));
	free(changes);
}

static void show_progress(void *context)
{
	struct tb_trials *trials = context;
	char *line = tb_format("%s: %.0f of %g s, %zu runs%s%s", trials->activity,
			       trials->seconds - seconds_to_deadline(trials), trials->seconds,
			       trials->runs, trials->leader ? "; best so far: " : "",
			       tb_text_or(trials->leader, ""));
	tb_progress_say(&trials->runner->progress, line);
	free(line);
}

void tb_trials_start(struct tb_trials *trials)
{
	trials->activity = "Diagnosing";
	trials->runner->deadline_ns = (double)tb_now_ns() + trials->seconds * 1e9;
	trials->runner->tick = show_progress;
	trials->runner->tick_context = trials;
}

struct tb_evaluator tb_trials_evaluator(struct tb_trials *trials)
{
	bool has_limits = trials->grid->request->program->bounds.count > 0;
	return (struct tb_evaluator){ trials,	    has_limits,	  run, gain_over_today,
				      limit_status, seconds_left, lead };
}

void tb_trials_free(struct tb_trials *trials)
{
	TB_EACH(group, &trials->all) {
		tb_tally_free(&(*group)->tally);
		tb_case_free(&(*group)->item);
		free(*group);
	}
	free(trials->all.items);
	free(trials->leader);
}
