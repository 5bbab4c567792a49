#include "tune/search.h"

#include <math.h>
#include <stdlib.h>

#include "stats/student.h"
#include "tune/batch.h"
#include "util/random.h"

/* A later one gets its turn if those before it fail, or miss the limits. */
enum { FINALISTS = 3 };
enum { MOST_CONFIRMING = 20 };

/* The confirmation gets the first share of the time, or up to the second to reach an interval. */
static const double USUAL_SHARE = 0.35;
static const double LARGEST_SHARE = 0.6;

/* However quick the program, the search gets a trial for each setting, within these bounds. */
static const double FEWEST_TRIALS = 200;
static const double MOST_TRIALS = 2000;

struct search {
	const struct tb_knobs *knobs;
	const struct tb_evaluator *evaluator;
	struct tb_trial_log history;
	struct tb_setting leader;
	double seconds, margin;
	uint64_t random;
};

static double seconds_left(const struct search *search)
{
	return search->evaluator->seconds_left(search->evaluator->context);
}

static double pair_seconds(const struct search *search, const struct tb_setting *setting)
{
	double today = tb_trial_seconds(&search->history, &tb_today);
	return today + tb_trial_seconds(&search->history, setting);
}

static bool has_room_for_trial(const struct search *search, const struct tb_setting *setting)
{
	double pair = pair_seconds(search, &search->leader);
	double for_interval =
		fmin((TB_FEWEST_FOR_INTERVAL + 1) * pair, LARGEST_SHARE * search->seconds);
	double usual = fmin((MOST_CONFIRMING + 1) * pair, USUAL_SHARE * search->seconds);
	double trials = fmin(fmax(tb_knobs_settings(search->knobs), FEWEST_TRIALS), MOST_TRIALS);
	if ((double)search->history.trials.count >= trials - 2 * MOST_CONFIRMING)
		return false;
	/* With too little time to confirm anything, a hint is better than nothing. */
	double reserve = search->history.settings.count < 2 ? 0 : fmax(for_interval, usual);
	return seconds_left(search) > reserve + tb_trial_seconds(&search->history, setting);
}

/* False if the search must end. */
static bool run_trial(struct search *search, const struct tb_setting *setting)
{
	if (!has_room_for_trial(search, setting))
		return false;
	struct tb_trial_result trial =
		search->evaluator->run(search->evaluator->context, setting, TB_SEARCHING);
	if (trial.outcome == TB_CUT_SHORT)
		return false;
	tb_trial_log_add(&search->history, setting, &trial);
	return !search->history.settings.items[0].is_dropped;
}

static bool has_baseline(const struct search *search)
{
	const struct tb_tried_setting *today = tb_tried_setting_of(&search->history, &tb_today);
	return today && !today->is_dropped;
}

static void end_round(struct search *search)
{
	tb_trial_log_end_round(&search->history);
	struct tb_settings leaders = tb_leaders(&search->history, 1);
	TB_EACH(leader, &leaders)
		search->leader = *leader;
	free(leaders.items);
	if (search->evaluator->lead)
		search->evaluator->lead(search->evaluator->context, &search->leader,
					tb_apparent_gain(&search->history, &search->leader));
}

/* Today's settings run first in the first round, and at a random place in the others. */
static bool run_round(struct search *search, const struct tb_settings *batch)
{
	size_t todays_place =
		search->history.rounds ? tb_random(&search->random) % batch->count : 0;
	bool goes_on = batch->count > 0 || run_trial(search, &tb_today);
	for (size_t i = 0; i < batch->count && goes_on; i++) {
		if (i == todays_place)
			goes_on = run_trial(search, &tb_today);
		if (goes_on && !tb_same_setting(&batch->items[i], &tb_today))
			goes_on = run_trial(search, &batch->items[i]);
	}
	if (has_baseline(search))
		end_round(search);
	return goes_on;
}

/* False if it ended with candidates left. */
static bool run_rounds(struct search *search)
{
	struct tb_settings batch = tb_first_batch(search->knobs);
	bool goes_on;
	do {
		goes_on = run_round(search, &batch);
		free(batch.items);
		if (goes_on)
			batch = tb_next_batch(search->knobs, &search->history, &search->random);
	} while (goes_on && batch.count > 0);
	return goes_on;
}

static size_t count_untried_knobs(const struct search *search)
{
	size_t untried = 0;
	for (size_t knob = 0; knob < search->knobs->count; knob++) {
		bool was_turned = search->knobs->items[knob].levels.count < 2;
		TB_EACH(tried, &search->history.settings)
			was_turned |= tried->setting.levels[knob] != 0;
		untried += !was_turned;
	}
	return untried;
}

static size_t rounds_to_confirm(const struct search *search, const struct tb_setting *setting)
{
	double rounds = floor(seconds_left(search) / pair_seconds(search, setting) - 0.5);
	/* Time for another, should this one miss the limits. */
	if (search->evaluator->has_limits && rounds >= 2 * TB_FEWEST_FOR_INTERVAL)
		rounds /= 2;
	return (size_t)fmin(fmax(rounds, 0), MOST_CONFIRMING);
}

static enum tb_limit_status limit_status_of(const struct search *search,
					    const struct tb_setting *setting)
{
	const struct tb_evaluator *evaluator = search->evaluator;
	return evaluator->has_limits ? evaluator->limit_status(evaluator->context, setting)
				     : TB_MET;
}

static enum tb_outcome confirm_once(const struct search *search, const struct tb_setting *setting)
{
	return search->evaluator->run(search->evaluator->context, setting, TB_CONFIRMING).outcome;
}

/*
 * The best of many noisy trials is probably overstated, so a finalist is judged by fresh rounds
 * alone. Their count is fixed first, since stopping at a good result would overstate it too.
 * Returns how many were run, or -1 if a setting could not be measured.
 */
static int confirm(const struct search *search, const struct tb_setting *setting)
{
	size_t wanted = rounds_to_confirm(search, setting);
	const struct tb_setting *turns[] = { &tb_today, setting };
	int rounds = 0;
	for (; (size_t)rounds < wanted && seconds_left(search) > 0; rounds++) {
		enum tb_outcome outcome = confirm_once(search, turns[rounds % 2]);
		if (outcome == TB_MEASURED && !tb_same_setting(setting, &tb_today))
			outcome = confirm_once(search, turns[1 - rounds % 2]);
		if (outcome != TB_MEASURED)
			return outcome == TB_UNMEASURABLE ? -1 : rounds;
	}
	return rounds;
}

/* Sets the result as it stands after this finalist. False if the next should have its turn. */
static bool judge(const struct search *search, const struct tb_setting *setting,
		  struct tb_search_result *result)
{
	int rounds = confirm(search, setting);
	if (rounds < TB_FEWEST_FOR_T_TEST)
		return rounds >= 0;
	struct tb_gain gain =
		search->evaluator->gain(search->evaluator->context, setting, (size_t)rounds);
	enum tb_limit_status limit_status = limit_status_of(search, setting);
	struct tb_conclusion conclusion =
		tb_conclude_from(gain, (size_t)rounds, search->margin, limit_status,
				 limit_status_of(search, &tb_today));
	/* Of finalists that miss the limits, the first is the nearest, unless a later may meet
	 * them. */
	if (limit_status == TB_MET || result->conclusion.rounds == 0 ||
	    conclusion.answer != TB_OVER_LIMITS) {
		result->best = *setting;
		result->conclusion = conclusion;
	}
	return limit_status == TB_MET;
}

static void confirm_finalists(const struct search *search, struct tb_search_result *result)
{
	struct tb_settings finalists = tb_leaders(&search->history, FINALISTS);
	result->conclusion.answer = TB_UNCONFIRMED;
	TB_EACH(finalist, &finalists) {
		if (result->conclusion.rounds == 0)
			result->best = *finalist;
		if (tb_same_setting(finalist, &tb_today) && !search->evaluator->has_limits) {
			result->conclusion.answer = TB_KEEP;
			break;
		}
		if (judge(search, finalist, result))
			break;
	}
	free(finalists.items);
}

struct tb_search_result tb_search(const struct tb_knobs *knobs,
				  const struct tb_evaluator *evaluator, double margin,
				  uint64_t seed)
{
	struct search search = { .knobs = knobs,
				 .evaluator = evaluator,
				 .history = tb_trial_log_new(knobs, evaluator->has_limits),
				 .seconds = evaluator->seconds_left(evaluator->context),
				 .margin = margin,
				 .random = seed };
	struct tb_search_result result = { .conclusion = tb_no_conclusion };
	result.ran_out = !run_rounds(&search);
	result.best = search.leader;
	result.untried_knobs = count_untried_knobs(&search);
	/* One round, with nothing run twice, cannot show that today's settings are the best. */
	bool has_evidence = !result.ran_out || tb_setting_changes(&search.leader) > 0 ||
			    search.history.trials.count > search.history.settings.count;
	if (has_baseline(&search) && has_evidence)
		confirm_finalists(&search, &result);
	if (result.conclusion.answer == TB_UNCONFIRMED)
		result.conclusion.gain.estimate = tb_apparent_gain(&search.history, &result.best);
	tb_trial_log_free(&search.history);
	return result;
}
