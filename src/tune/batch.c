#include "tune/batch.h"

#include <math.h>
#include <stdlib.h>

#include "util/random.h"

enum {
	BATCH_SIZE = 4,	    /* in a round */
	SURE_TRIALS = 3,    /* that the leader needs, and each setting with one change fewer */
	FEW_SETTINGS = 64,  /* of so few, each gets a trial while there is time */
	MOST_SCORED = 1000, /* with more settings than this, a sample of them is scored */
	MOST_TRIED_SETTINGS = 400, /* the model's cost grows with the cube of these */
};

/* Candidates are ranked by a lower confidence bound, this many standard deviations down. */
static const double CANDIDATES_Z = 2.8;
/* One that even so could not gain this much over the leader is dropped. */
static const double WORTH_FINDING = 0.02;

struct tb_settings tb_first_batch(const struct tb_knobs *knobs)
{
	struct tb_settings batch = { 0 };
	for (size_t knob = 0; knob < knobs->count; knob++)
		if (knobs->items[knob].levels.count > 1)
			*TB_PUSH(&batch) = tb_setting_with(&tb_today, knob, 1);
	return batch;
}

static struct tb_setting numbered_setting(const struct tb_knobs *knobs, size_t number)
{
	struct tb_setting setting = { 0 };
	for (size_t knob = 0; knob < knobs->count; knob++) {
		setting.levels[knob] = (uint16_t)(number % knobs->items[knob].levels.count);
		number /= knobs->items[knob].levels.count;
	}
	return setting;
}

/* Those that differ from it in one knob. */
static struct tb_settings neighbours_of(const struct tb_knobs *knobs,
					const struct tb_setting *setting)
{
	struct tb_settings neighbours = { 0 };
	for (size_t knob = 0; knob < knobs->count; knob++)
		for (size_t level = 0; level < knobs->items[knob].levels.count; level++)
			if (level != setting->levels[knob])
				*TB_PUSH(&neighbours) = tb_setting_with(setting, knob, level);
	return neighbours;
}

/* The leader with about half of its knobs turned at random. */
static struct tb_setting random_setting(const struct tb_knobs *knobs, struct tb_setting setting,
					uint64_t *random)
{
	for (size_t knob = 0; knob < knobs->count; knob++)
		if (tb_random(random) % 2)
			setting.levels[knob] =
				(uint16_t)(tb_random(random) % knobs->items[knob].levels.count);
	return setting;
}

static struct tb_settings settings_to_score(const struct tb_knobs *knobs,
					    const struct tb_trial_log *history,
					    const struct tb_setting *leader, uint64_t *random)
{
	double all = tb_knobs_settings(knobs);
	struct tb_settings settings = { 0 };
	if (all <= MOST_SCORED) {
		for (size_t number = 0; number < (size_t)all; number++)
			*TB_PUSH(&settings) = numbered_setting(knobs, number);
		return settings;
	}
	settings = neighbours_of(knobs, leader);
	TB_EACH(tried, &history->settings)
		*TB_PUSH(&settings) = tried->setting;
	for (size_t i = 0; i < MOST_SCORED / 2; i++)
		*TB_PUSH(&settings) = random_setting(knobs, *leader, random);
	return settings;
}

static bool may_run(const struct tb_trial_log *history, const struct tb_setting *setting)
{
	const struct tb_tried_setting *tried = tb_tried_setting_of(history, setting);
	if (tried)
		return !tried->is_dropped;
	return history->settings.count < MOST_TRIED_SETTINGS &&
	       !tb_setting_is_redundant(history->cost.knobs, setting);
}

static size_t trials_of(const struct tb_trial_log *history, const struct tb_setting *setting)
{
	const struct tb_tried_setting *tried = tb_tried_setting_of(history, setting);
	return tried ? tried->trials : 0;
}

static struct tb_settings candidates(const struct tb_knobs *knobs,
				     const struct tb_trial_log *history,
				     const struct tb_setting *leader, uint64_t *random)
{
	struct tb_settings settings = settings_to_score(knobs, history, leader, random);
	struct tb_ranking ranking = { 0 };
	double to_beat = tb_score(history, leader, 0) - WORTH_FINDING;
	TB_EACH(setting, &settings) {
		if (tb_same_setting(setting, leader) || !may_run(history, setting))
			continue;
		double score = tb_score(history, setting, CANDIDATES_Z);
		if (score < to_beat)
			tb_rank(&ranking, setting, score);
	}
	free(settings.items);
	return tb_ranking_take(&ranking, BATCH_SIZE);
}

/* The model can be wrong about a level that it has never seen beside the leader's others. */
static void add_untried_neighbours(struct tb_settings *batch, const struct tb_knobs *knobs,
				   const struct tb_trial_log *history,
				   const struct tb_setting *leader)
{
	struct tb_settings neighbours = neighbours_of(knobs, leader);
	TB_EACH(neighbour, &neighbours)
		if (batch->count < BATCH_SIZE && trials_of(history, neighbour) == 0 &&
		    may_run(history, neighbour))
			tb_settings_add_once(batch, neighbour);
	free(neighbours.items);
}

/* Nor can it foresee knobs that only help together. */
static void add_untried(struct tb_settings *batch, const struct tb_knobs *knobs,
			const struct tb_trial_log *history)
{
	for (size_t number = 0; (double)number < tb_knobs_settings(knobs); number++) {
		struct tb_setting setting = numbered_setting(knobs, number);
		if (batch->count < BATCH_SIZE && trials_of(history, &setting) == 0 &&
		    may_run(history, &setting))
			tb_settings_add_once(batch, &setting);
	}
}

/* The leader less one of its changes, to learn whether that change is needed. */
static void add_simpler(struct tb_settings *batch, const struct tb_knobs *knobs,
			const struct tb_trial_log *history, const struct tb_setting *leader)
{
	struct tb_setting least_tried = *leader;
	size_t fewest = SURE_TRIALS;
	for (size_t knob = 0; knob < knobs->count; knob++) {
		struct tb_setting simpler = tb_setting_with(leader, knob, 0);
		size_t trials = trials_of(history, &simpler);
		bool is_clearly_worse =
			trials > 0 && tb_score(history, &simpler, CANDIDATES_Z) >
					      tb_score(history, leader, -CANDIDATES_Z);
		if (leader->levels[knob] && trials < fewest && may_run(history, &simpler) &&
		    !is_clearly_worse) {
			least_tried = simpler;
			fewest = trials;
		}
	}
	if (fewest < SURE_TRIALS)
		tb_settings_add_once(batch, &least_tried);
}

struct tb_settings tb_next_batch(const struct tb_knobs *knobs, const struct tb_trial_log *history,
				 uint64_t *random)
{
	struct tb_settings leaders = tb_leaders(history, 1);
	if (leaders.count == 0)
		return leaders;
	struct tb_setting leader = leaders.items[0];
	free(leaders.items);

	struct tb_settings batch = candidates(knobs, history, &leader, random);
	add_untried_neighbours(&batch, knobs, history, &leader);
	add_simpler(&batch, knobs, history, &leader);
	if (batch.count == 0 && tb_knobs_settings(knobs) <= FEW_SETTINGS)
		add_untried(&batch, knobs, history);
	if (batch.count > 0 || trials_of(history, &leader) < SURE_TRIALS)
		tb_settings_add_once(&batch, &leader);
	return batch;
}
