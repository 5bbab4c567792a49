#include "tune/trial_log.h"

#include <math.h>
#include <stdlib.h>

/* A change must gain this much to be worth keeping. */
static const double COST_OF_A_CHANGE = 0.015;
/*
 * A log cost this far above the best is compressed beyond that, to best + M + log(1 + rest) / 2, so
 * that one very slow setting does not distort the model: 5 above the best counts as 1.9.
 */
static const double MOST_BEHIND = 1.1;
/* The noise that is assumed until a setting has run twice, and how many trials it counts as. */
static const double FIRST_NOISE = 0.05;
static const double FIRST_NOISE_TRIALS = 2;
/* A round is assumed as fast as any other, with the weight of this many trials. */
static const double STEADY_TRIALS = 2;
/* More than any cost. */
static const double OVER_LIMITS = 1e4;
/* Leaders are ranked by an upper confidence bound, so that one lucky trial does not lead. */
static const double LEADERS_Z = -0.5;

struct tb_trial_log tb_trial_log_new(const struct tb_knobs *knobs, bool has_limits)
{
	return (struct tb_trial_log){ .has_limits = has_limits,
				      .cost = tb_model_new(knobs),
				      .excess = tb_model_new(knobs) };
}

static size_t place_of(const struct tb_trial_log *history, const struct tb_setting *setting)
{
	size_t place = 0;
	while (place < history->settings.count &&
	       !tb_same_setting(&history->settings.items[place].setting, setting))
		place++;
	return place;
}

const struct tb_tried_setting *tb_tried_setting_of(const struct tb_trial_log *history,
						   const struct tb_setting *setting)
{
	size_t place = place_of(history, setting);
	return place < history->settings.count ? &history->settings.items[place] : NULL;
}

void tb_trial_log_add(struct tb_trial_log *history, const struct tb_setting *setting,
		      const struct tb_trial_result *trial)
{
	size_t place = place_of(history, setting);
	if (place == history->settings.count)
		*TB_PUSH(&history->settings) = (struct tb_tried_setting){ .setting = *setting };
	struct tb_tried_setting *tried = &history->settings.items[place];
	/* One that has done well before was more likely cut off for a hiccup of the machine's. */
	if (trial->outcome == TB_CUT_OFF && tried->trials > 0)
		return;
	tried->is_dropped = trial->outcome != TB_MEASURED;
	tried->trials++;
	tried->seconds += trial->seconds;
	*TB_PUSH(&history->trials) = (struct tb_logged_trial){ place, history->rounds, *trial };
}

/* A new array with each trial's cost or excess. An unmeasured one is as bad as the worst. */
static double *figures_of(const struct tb_trial_log *history, bool of_excess)
{
	double *figures = tb_alloc(history->trials.count, sizeof(*figures));
	double best = INFINITY;
	double worst = -INFINITY;
	for (size_t i = 0; i < history->trials.count; i++) {
		const struct tb_trial_result *trial = &history->trials.items[i].trial;
		figures[i] = of_excess ? fmax(fmin(trial->excess, 2 * MOST_BEHIND), -MOST_BEHIND)
				       : trial->cost;
		if (trial->outcome != TB_MEASURED)
			figures[i] = NAN;
		best = fmin(best, figures[i]);
		worst = fmax(worst, figures[i]);
	}
	for (size_t i = 0; i < history->trials.count; i++) {
		if (history->trials.items[i].trial.outcome == TB_CUT_OFF)
			figures[i] = worst + MOST_BEHIND / 2;
		else if (isnan(figures[i]))
			figures[i] = worst;
		double behind = figures[i] - best;
		if (!of_excess && behind > MOST_BEHIND)
			figures[i] = best + MOST_BEHIND + log1p(behind - MOST_BEHIND) / 2;
	}
	return figures;
}

static struct tb_setting_means points_of(const struct tb_trial_log *history, const double *figures)
{
	struct tb_setting_means points = { 0 };
	TB_EACH(tried, &history->settings)
		*TB_PUSH(&points) =
			(struct tb_setting_mean){ tried->setting, 0, (double)tried->trials };
	for (size_t i = 0; i < history->trials.count && points.items; i++) {
		struct tb_setting_mean *point = &points.items[history->trials.items[i].tried];
		point->mean += figures[i] / point->trials;
	}
	return points;
}

/*
 * A round is a block of the design. Its effect, which is taken out of each of its trials, is the
 * sum of their residuals over their degrees of freedom plus STEADY_TRIALS.
 */
static void remove_drift(const struct tb_trial_log *history, const struct tb_setting_means *points,
			 double *figures)
{
	const struct tb_logged_trial *trials = history->trials.items;
	for (size_t first = 0, end = 0; first < history->trials.count; first = end) {
		double sum = 0;
		double weight = STEADY_TRIALS;
		for (; end < history->trials.count && trials[end].round == trials[first].round;
		     end++) {
			const struct tb_setting_mean *point = &points->items[trials[end].tried];
			sum += figures[end] - point->mean;
			weight += 1 - 1 / point->trials;
		}
		for (size_t i = first; i < end; i++)
			figures[i] -= sum / weight;
	}
}

static double noise_of(const struct tb_trial_log *history, const struct tb_setting_means *points,
		       const double *figures)
{
	double squares = FIRST_NOISE_TRIALS * FIRST_NOISE * FIRST_NOISE;
	for (size_t i = 0; i < history->trials.count; i++)
		squares += pow(figures[i] - points->items[history->trials.items[i].tried].mean, 2);
	return squares / (FIRST_NOISE_TRIALS + (double)(history->trials.count - points->count));
}

static void fit(const struct tb_trial_log *history, struct tb_model *model, bool of_excess)
{
	double *figures = figures_of(history, of_excess);
	struct tb_setting_means raw = points_of(history, figures);
	if (raw.items) {
		double noise = noise_of(history, &raw, figures);
		remove_drift(history, &raw, figures);
		tb_model_fit(model, points_of(history, figures), noise);
	}
	free(raw.items);
	free(figures);
}

void tb_trial_log_end_round(struct tb_trial_log *history)
{
	history->rounds++;
	fit(history, &history->cost, false);
	if (history->has_limits)
		fit(history, &history->excess, true);
}

void tb_trial_log_free(struct tb_trial_log *history)
{
	free(history->settings.items);
	free(history->trials.items);
	tb_model_free(&history->cost);
	tb_model_free(&history->excess);
}

double tb_score(const struct tb_trial_log *history, const struct tb_setting *setting, double z)
{
	double changes = COST_OF_A_CHANGE * (double)tb_setting_changes(setting);
	if (history->has_limits) {
		struct tb_posterior excess = tb_model_predict(&history->excess, setting);
		/* Meeting a limit by less than half the noise could not be confirmed. */
		double over = excess.mean - z * excess.deviation + sqrt(history->excess.noise) / 2;
		if (over > 0)
			return OVER_LIMITS + over + changes;
	}
	struct tb_posterior cost = tb_model_predict(&history->cost, setting);
	return cost.mean - z * cost.deviation + changes;
}

struct tb_settings tb_leaders(const struct tb_trial_log *history, size_t most)
{
	struct tb_ranking ranking = { 0 };
	TB_EACH(tried, &history->settings)
		if (!tried->is_dropped)
			tb_rank(&ranking, &tried->setting,
				tb_score(history, &tried->setting, LEADERS_Z));
	return tb_ranking_take(&ranking, most);
}

double tb_apparent_gain(const struct tb_trial_log *history, const struct tb_setting *setting)
{
	double sums[2] = { 0 };
	double counts[2] = { 0 };
	size_t place = place_of(history, setting);
	if (place == 0)
		return 1;
	TB_EACH(logged, &history->trials) {
		if (logged->trial.outcome != TB_MEASURED ||
		    (logged->tried && logged->tried != place))
			continue;
		sums[logged->tried == place] += logged->trial.cost;
		counts[logged->tried == place]++;
	}
	return exp(sums[0] / counts[0] - sums[1] / counts[1]);
}

double tb_trial_seconds(const struct tb_trial_log *history, const struct tb_setting *setting)
{
	const struct tb_tried_setting *tried = tb_tried_setting_of(history, setting);
	if (!tried)
		tried = tb_tried_setting_of(history, &tb_today);
	return tried ? tried->seconds / (double)tried->trials : 0;
}
