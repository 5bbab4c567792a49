#include "tune/trials.h"

#include "os/clock.h"
#include "run/single.h"
#include "tune/answer.h"
#include "tune/users_knobs.h"
#include "util/number.h"

#include <math.h>
#include <stdlib.h>

static const char STAGE_AXIS[] = "tune.stage";

/* A trial is cut off at these multiples of today's time and of the best, plus a grace. */
static const double TIMES_TODAY = 2;
static const double TIMES_BEST = 4;
static const double GRACE_SECONDS = 0.5;

/* Its time says little of a program's own figure, so only a trial that seems stuck is cut off. */
static const double STUCK_TIMES_TODAY = 10;
static const double STUCK_GRACE_SECONDS = 5;

/* Stands for a figure of 0 or less, which has no log. */
static const double SMALLEST_FIGURE = 1e-30;

struct tb_heat *tb_heat_of(struct tb_trials *trials, const struct tb_setting *setting,
			   enum tb_stage stage)
{
	TB_EACH(known, &trials->all)
		if ((*known)->stage == stage && tb_same_setting(&(*known)->setting, setting))
			return *known;
	struct tb_heat *heat = tb_alloc(1, sizeof *heat);
	*heat = (struct tb_heat){ *setting, stage,
				  tb_case_of(trials->request, trials->knobs, setting) };
	if (stage == TB_CONFIRMING) {
		tb_dict_set_text(&heat->item.labels, STAGE_AXIS, "confirm");
		tb_replace(&heat->item.id, tb_case_id(&heat->item, NULL));
	}
	heat->tally = tb_tally_new(&heat->item);
	*TB_PUSH(&trials->all) = heat;
	return heat;
}

static double cut_off_seconds(const struct tb_trials *trials, const struct tb_heat *heat)
{
	if (heat->stage == TB_CONFIRMING || tb_same_setting(&heat->setting, &tb_today) ||
	    trials->todays_seconds == 0)
		return INFINITY;
	double copies = tb_case_copies(&heat->item);
	if (tb_metrics_any(&trials->request->program->metrics))
		return copies * STUCK_TIMES_TODAY * trials->todays_seconds + STUCK_GRACE_SECONDS;
	return copies * fmin(TIMES_TODAY * trials->todays_seconds,
			     TIMES_BEST * trials->best_seconds) +
	       GRACE_SECONDS;
}

static double last_sample(const struct tb_row *row)
{
	return row->samples.items[row->samples.count - 1];
}

static void note_time(struct tb_trials *trials, const struct tb_heat *heat)
{
	double seconds = last_sample(&heat->tally.row) / 1e3 / tb_case_copies(&heat->item);
	if (tb_same_setting(&heat->setting, &tb_today))
		trials->todays_seconds = seconds;
	if (trials->best_seconds == 0 || seconds < trials->best_seconds)
		trials->best_seconds = seconds;
}

static void score(struct tb_lap *lap, const struct tb_tally *tally)
{
	const struct tb_row *objective = tb_objective_row(tally);
	double figure = fmax(last_sample(objective) / tb_work_done(tally), SMALLEST_FIGURE);
	lap->cost = objective->better == TB_HIGHER ? -log(figure) : log(figure);
	lap->excess =
		tb_bounds_excess(&tally->of->program->bounds, &tally->figures, tally->rounds - 1);
}

static void mark_cut_off(struct tb_tally *tally, double seconds)
{
	struct tb_error why = { 0 };
	tb_error_cause(&why, "it was far behind, and was cut off after %s s",
		       tb_show_number(seconds).text);
	tb_tally_skip(tally, NULL, &why);
}

static struct tb_lap run(void *context, const struct tb_setting *setting, enum tb_stage stage)
{
	struct tb_trials *trials = context;
	struct tb_heat *heat = tb_heat_of(trials, setting, stage);
	double cut_off = cut_off_seconds(trials, heat);
	int64_t spent_ns = heat->tally.spent_ns; /* which leaves out a pause by Ctrl-Z */
	trials->activity = stage == TB_CONFIRMING ? "Confirming" : "Searching";
	struct tb_lap lap = { .outcome = tb_runner_try(trials->runner, &heat->tally, cut_off) };
	lap.seconds = (double)(heat->tally.spent_ns - spent_ns) / 1e9;
	trials->runs += lap.outcome != TB_CUT_SHORT;
	if (lap.outcome == TB_MEASURED) {
		note_time(trials, heat);
		score(&lap, &heat->tally);
	} else if (lap.outcome == TB_CUT_OFF && heat->tally.rounds == 0) {
		mark_cut_off(&heat->tally, cut_off);
	}
	return lap;
}

static enum tb_keeping keeping(void *context, const struct tb_setting *setting)
{
	struct tb_trials *trials = context;
	const struct tb_tally *tally = &tb_heat_of(trials, setting, TB_CONFIRMING)->tally;
	return tb_bounds_keeping(&trials->request->program->bounds, &tally->figures);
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
	char *changes = tb_changes_in_words(&tb_heat_of(trials, setting, TB_SEARCHING)->item,
					    &tb_heat_of(trials, &tb_today, TB_SEARCHING)->item);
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

struct tb_track tb_trials_track(struct tb_trials *trials)
{
	bool has_limits = trials->request->program->bounds.count > 0;
	return (struct tb_track){ trials, has_limits, run, keeping, seconds_left, lead };
}

void tb_trials_free(struct tb_trials *trials)
{
	TB_EACH(heat, &trials->all) {
		tb_tally_free(&(*heat)->tally);
		tb_case_free(&(*heat)->item);
		free(*heat);
	}
	free(trials->all.items);
	free(trials->leader);
}
