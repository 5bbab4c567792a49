#include "tune/model.h"

#include <math.h>
#include <stdlib.h>

/* How alike two settings may be that are one step of a knob apart. */
static const double CORRELATIONS[] = { 0.1, 0.5, 0.8, 0.95, 0.995 };
static const double FIRST_CORRELATION = 0.8;
/* The share of the spread that is a setting's own, so that its trials can overrule others'. */
static const double OWN_SHARE = 0.005;
/* However flat the first trials are, a setting unlike them may be this far off. */
static const double LEAST_DEVIATION = 0.1;
/* Learning costs many fits, so it waits until the trials have grown by this factor. */
static const double GROWTH_TO_LEARN = 1.2;

struct tb_model tb_model_new(const struct tb_knobs *knobs)
{
	struct tb_model model = { .knobs = knobs };
	for (size_t knob = 0; knob < knobs->count; knob++)
		model.decay[knob] = -log(FIRST_CORRELATION);
	return model;
}

static double steps_between(const struct tb_knob *knob, size_t a, size_t b)
{
	if (a == b)
		return 0;
	double steps = fabs(knob->levels.items[a].position - knob->levels.items[b].position);
	return isnan(steps) ? 1 : steps;
}

static double covariance(const struct tb_model *model, const struct tb_setting *a,
			 const struct tb_setting *b)
{
	double distance = 0;
	for (size_t knob = 0; knob < model->knobs->count; knob++)
		distance += model->decay[knob] * steps_between(&model->knobs->items[knob],
							       a->levels[knob], b->levels[knob]);
	return model->spread * (exp(-distance) + (tb_same_setting(a, b) ? OWN_SHARE : 0));
}

static double dot(const double *a, const double *b, size_t count)
{
	double sum = 0;
	for (size_t i = 0; i < count; i++)
		sum += a[i] * b[i];
	return sum;
}

/* Divides a setting's covariances with the first `count` points by the factor. */
static void project(const struct tb_model *model, const struct tb_setting *setting, size_t count,
		    double *projection)
{
	for (size_t i = 0; i < count; i++) {
		const double *row = &model->factor[i * model->points.count];
		double shared = covariance(model, setting, &model->points.items[i].setting);
		projection[i] = (shared - dot(row, projection, i)) / row[i];
	}
}

/* Cholesky's factorisation. Returns the log marginal likelihood, which the fit maximises. */
static double factorise(struct tb_model *model)
{
	double likelihood = 0;
	for (size_t i = 0; i < model->points.count; i++) {
		const struct tb_setting_mean *point = &model->points.items[i];
		double *row = &model->factor[i * model->points.count];
		project(model, &point->setting, i, row);
		double variance = model->spread * (1 + OWN_SHARE) + model->noise / point->trials;
		row[i] = sqrt(variance - dot(row, row, i));
		double residual =
			(point->mean - model->mean - dot(row, model->residuals, i)) / row[i];
		model->residuals[i] = residual;
		likelihood -= log(row[i]) + residual * residual / 2;
	}
	return likelihood;
}

static void learn_knob(struct tb_model *model, size_t knob)
{
	double best_decay = model->decay[knob];
	double best = factorise(model);
	for (size_t i = 0; i < TB_COUNT(CORRELATIONS); i++) {
		model->decay[knob] = -log(CORRELATIONS[i]);
		double likelihood = factorise(model);
		if (likelihood > best) {
			best = likelihood;
			best_decay = model->decay[knob];
		}
	}
	model->decay[knob] = best_decay;
}

static void set_mean_and_spread(struct tb_model *model)
{
	double count = (double)model->points.count;
	model->mean = 0;
	model->spread = LEAST_DEVIATION * LEAST_DEVIATION;
	TB_EACH(point, &model->points)
		model->mean += point->mean / count;
	TB_EACH(point, &model->points)
		model->spread += pow(point->mean - model->mean, 2) / count;
}

void tb_model_fit(struct tb_model *model, struct tb_setting_means points, double noise)
{
	tb_model_free(model);
	model->points = points;
	model->noise = noise;
	model->factor = tb_alloc(points.count * points.count, sizeof(*model->factor));
	model->residuals = tb_alloc(points.count, sizeof(*model->residuals));
	set_mean_and_spread(model);

	double trials = 0;
	TB_EACH(point, &points)
		trials += point->trials;
	if (trials >= GROWTH_TO_LEARN * model->trials_when_learnt) {
		model->trials_when_learnt = trials;
		for (size_t knob = 0; knob < model->knobs->count; knob++)
			learn_knob(model, knob);
	}
	factorise(model);
}

struct tb_posterior tb_model_predict(const struct tb_model *model, const struct tb_setting *setting)
{
	size_t count = model->points.count;
	double *projection = tb_alloc(count, sizeof(*projection));
	project(model, setting, count, projection);
	double variance = model->spread * (1 + OWN_SHARE) - dot(projection, projection, count);
	struct tb_posterior posterior = { model->mean + dot(projection, model->residuals, count),
					  sqrt(fmax(variance, 0)) };
	free(projection);
	return posterior;
}

void tb_model_free(struct tb_model *model)
{
	free(model->points.items);
	free(model->factor);
	free(model->residuals);
}
