/*
 * What the trials so far say about every setting, tried or not: a Gaussian process, in which two
 * settings are the more alike the less their knobs differ. It learns how much each knob matters, so
 * a trial also counts for the settings that differ from it only in knobs that do nothing.
 *
 * The kernel is exponential: variance * product of correlation[knob] ^ steps. So with a correlation
 * of 0.8 for threads, 2 and 8 threads, two doublings apart, have a correlation of 0.64.
 */
#pragma once

#include "tune/knob.h"

/* The mean of one setting's trials. */
struct tb_setting_mean {
	struct tb_setting setting;
	double mean, trials;
};

struct tb_setting_means {
	struct tb_setting_mean *items;
	size_t count;
};

struct tb_model {
	const struct tb_knobs *knobs;
	double decay[TB_MOST_KNOBS]; /* of the correlation, for each step of that knob */
	struct tb_setting_means points;
	double noise;	     /* the variance of one trial */
	double mean, spread; /* over all settings; the spread is a variance */
	double *factor;	     /* Cholesky's, of the points' covariance */
	double *residuals;   /* the points' distances from the mean, divided by that factor */
	double trials_when_learnt;
};

struct tb_posterior {
	double mean, deviation;
};

struct tb_model tb_model_new(const struct tb_knobs *knobs);
/* Takes the points, of which there is at least one. */
void tb_model_fit(struct tb_model *model, struct tb_setting_means points, double noise);
struct tb_posterior tb_model_predict(const struct tb_model *model,
				     const struct tb_setting *setting);
void tb_model_free(struct tb_model *model);
