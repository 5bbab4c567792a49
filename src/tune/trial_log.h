/* The trials of a search so far, and what they say of any setting. */
#pragma once

#include "tune/evaluator.h"
#include "tune/model.h"
#include "tune/ranking.h"

/* A setting that has been tried. */
struct tb_tried_setting {
	struct tb_setting setting;
	size_t trials;
	double seconds;	 /* of all its trials */
	bool is_dropped; /* it failed, did other work, or was cut off at once */
};

struct tb_logged_trial {
	size_t tried, round;
	struct tb_trial_result trial;
};

struct tb_trial_log {
	bool has_limits;
	TB_VECTOR(struct tb_tried_setting) settings; /* today's settings first */
	TB_VECTOR(struct tb_logged_trial) trials;
	size_t rounds;
	struct tb_model cost, excess;
};

struct tb_trial_log tb_trial_log_new(const struct tb_knobs *knobs, bool has_limits);
void tb_trial_log_add(struct tb_trial_log *history, const struct tb_setting *setting,
		      const struct tb_trial_result *trial);
/* Brings the models up to date. Today's settings must have been measured. */
void tb_trial_log_end_round(struct tb_trial_log *history);
void tb_trial_log_free(struct tb_trial_log *history);

/* NULL if it has not been tried. */
const struct tb_tried_setting *tb_tried_setting_of(const struct tb_trial_log *history,
						   const struct tb_setting *setting);

/*
 * One number to rank a setting by; lower is better. It is a confidence bound: the predicted log
 * cost minus `z` standard deviations, plus a penalty for each change. With z = 2, a prediction of
 * 0.10 with a deviation of 0.04 and one change scores 0.035. Whatever misses the limits comes last.
 */
double tb_score(const struct tb_trial_log *history, const struct tb_setting *setting, double z);

/* Up to `most` tried settings that have not been dropped, the best first. The caller frees the
 * items. */
struct tb_settings tb_leaders(const struct tb_trial_log *history, size_t most);
/* How many times better than today's settings it seems. */
double tb_apparent_gain(const struct tb_trial_log *history, const struct tb_setting *setting);
/* How long one of its trials takes. Of one that has not been tried, as long as today's. */
double tb_trial_seconds(const struct tb_trial_log *history, const struct tb_setting *setting);
