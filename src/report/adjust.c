#include "report/adjust.h"

#include <assert.h>
#include <math.h>

#include "stats/regression.h"
#include "util/number.h"

/* Each reading, its square, and the product of the first with each other one. */
static_assert(3 * TB_READINGS - 1 == TB_PREDICTORS, "there is a predictor for each term");
/* With fewer samples, only straight lines are fitted. */
enum { FEWEST_FOR_CURVES = 40 };
/* Of a long history, the newest samples are enough to fit. */
enum { MOST_FITTED = 1000 };
/* The prior of a product is this many times the product of its factors' priors. */
static const double CURVATURE = 2;

/* How steeply a cost may follow each reading, as a standard deviation. 1 is in proportion. */
static const double BENCHMARK_PRIOR[TB_READINGS] = { 0.5, 0.7, 0.3, 0.5, 0.3, 0.5, 0.3 };
/* A whole program outlasts the machine's changes, and spends little time passing cache lines. */
static const double PROGRAM_PRIOR[TB_READINGS] = { 0.02, 0.3, 0.1, 0.1, 0.1, 0.02, 0.02 };

static const double *prior_for(const struct tb_row *row)
{
	return row->traits.is_users_program ? PROGRAM_PRIOR : BENCHMARK_PRIOR;
}

/*
 * A cost has two levels where the cache line has, and on each it follows the other readings in its
 * own way. `terms` starts with one value for each reading.
 */
static void add_products(double *terms, double scale)
{
	double *squares = terms + TB_READINGS, *crossed = squares + TB_READINGS;
	for (size_t kind = 0; kind < TB_READINGS; kind++) {
		squares[kind] = scale * terms[kind] * terms[kind];
		if (kind != TB_LINE_NS)
			crossed[kind - 1] = scale * terms[TB_LINE_NS] * terms[kind];
	}
}

static void add_curves(struct tb_data *data)
{
	TB_EACH(datum, data)
		add_products(datum->x, 1);
}

static struct tb_fit fit_row(const struct tb_data *data, const struct tb_row *row)
{
	double prior[TB_PREDICTORS];
	memcpy(prior, prior_for(row), sizeof(BENCHMARK_PRIOR));
	add_products(prior, CURVATURE);
	/* Whole folds are left out, so that each sample keeps its own. */
	size_t skipped =
		(data->count - TB_MIN(data->count, (size_t)MOST_FITTED)) / TB_FOLDS * TB_FOLDS;
	struct tb_data newest = { data->items + skipped, data->count - skipped };
	return tb_fit_slopes(&newest, data->count < FEWEST_FOR_CURVES ? TB_READINGS : TB_PREDICTORS,
			     prior);
}

/* Appends a datum for each sample. A missing reading is taken to be the row's usual one. */
static void add_data(struct tb_data *data, const struct tb_costs *costs, size_t group)
{
	struct tb_state usual = { 0 };
	bool has_usual = false; /* finding it takes longer than all the rest */
	for (size_t i = 0; i < costs->logs.count; i++) {
		struct tb_state state = tb_state_at(&costs->row->readings, i);
		struct tb_datum *datum = TB_PUSH(data);
		*datum = (struct tb_datum){ .y = costs->logs.items[i], .group = group };
		for (size_t kind = 0; kind < TB_READINGS; kind++) {
			if (isnan(state.of[kind]) && !has_usual) {
				usual = tb_usual_state(&costs->row->readings);
				has_usual = true;
			}
			datum->x[kind] =
				log(isnan(state.of[kind]) ? usual.of[kind] : state.of[kind]);
		}
	}
}

/* Those that have the reading become their distance from its mean; the others, zero. */
static void centre_readings(struct tb_data *data)
{
	for (size_t kind = 0; kind < TB_READINGS; kind++) {
		double sum = 0, count = 0;
		TB_EACH(datum, data) {
			sum += isnan(datum->x[kind]) ? 0 : datum->x[kind];
			count += !isnan(datum->x[kind]);
		}
		TB_EACH(datum, data)
			datum->x[kind] = isnan(datum->x[kind]) ? 0 : datum->x[kind] - sum / count;
	}
}

/* Of the logs. It leaves out the reading at each end, since one sample alone shows no slope. */
static struct tb_interval range_of(const struct tb_row *row, enum tb_reading_kind kind)
{
	struct tb_numbers known = tb_known_readings(&row->readings, kind);
	double cut = known.count > 2 ? 1 / (double)(known.count - 1) : 0;
	struct tb_interval range = { log(tb_quantile(known.items, known.count, cut)),
				     log(tb_quantile(known.items, known.count, 1 - cut)) };
	free(known.items);
	return range;
}

/* How far the second row's readings lie above all of the first's, or below them; else 0. */
static double gap_between(const struct tb_row *first, const struct tb_row *second,
			  enum tb_reading_kind kind)
{
	struct tb_interval one = range_of(first, kind), other = range_of(second, kind);
	return fmax(other.low - one.high, 0) - fmax(one.low - other.high, 0);
}

/* Takes from each run what the fit explains. Returns the error of that in the last run's shift. */
static double subtract_fit(struct tb_costs *runs, size_t count, struct tb_data *data)
{
	double distance[TB_PREDICTORS] = { 0 };
	size_t place = 0;
	centre_readings(data);
	add_curves(data);
	struct tb_fit fit = fit_row(data, runs[count - 1].row);
	for (size_t run = 0; run < count; run++) {
		double weight = ((run == count - 1) - (run == 0)) / (double)runs[run].logs.count;
		TB_EACH(cost, &runs[run].logs) {
			const double *x = data->items[place].x;
			*cost -= tb_fitted(&fit, place++, x);
			for (size_t term = 0; term < TB_PREDICTORS; term++)
				distance[term] += weight * x[term];
		}
	}
	return tb_prediction_error(&fit, distance);
}

void tb_adjust_runs(struct tb_costs *runs, size_t count)
{
	struct tb_data data = { 0 };
	bool has_readings = false;
	for (size_t run = 0; run < count; run++)
		has_readings |= tb_has_readings(&runs[run].row->readings);
	if (!has_readings)
		return;
	for (size_t run = 0; run < count; run++)
		add_data(&data, &runs[run], run);
	subtract_fit(runs, count, &data);
	free(data.items);
}

static bool is_constant(const struct tb_numbers *logs)
{
	TB_EACH(cost, logs)
		if (*cost != logs->items[0])
			return false;
	return logs->count > 1;
}

/* A figure that no round changes is exact, unless it is a rounded speed that has moved a step. */
static bool is_exact(const struct tb_costs sides[2])
{
	const struct tb_row *row = sides[1].row;
	bool may_be_speed = row->better == TB_HIGHER || tb_is_time_unit(row->unit);
	return is_constant(&sides[0].logs) && is_constant(&sides[1].logs) &&
	       (!may_be_speed || sides[0].logs.items[0] == sides[1].logs.items[0]);
}

double tb_adjust_sides(struct tb_costs sides[2])
{
	if (!tb_has_readings(&sides[0].row->readings) ||
	    !tb_has_readings(&sides[1].row->readings) || is_exact(sides))
		return 0;
	struct tb_data data = { 0 };
	double error = 0;
	add_data(&data, &sides[0], 0);
	add_data(&data, &sides[1], 1);
	/* The jitter within one state says nothing of another, so a gap only adds to the error. */
	for (enum tb_reading_kind kind = 0; kind < TB_READINGS; kind++) {
		double gap = gap_between(sides[0].row, sides[1].row, kind);
		for (size_t i = sides[0].logs.count; i < data.count; i++)
			data.items[i].x[kind] -= gap;
		error = hypot(error, prior_for(sides[1].row)[kind] * gap);
	}
	error = hypot(error, subtract_fit(sides, 2, &data));
	free(data.items);
	return error;
}

void tb_adjust_differences(struct tb_costs *differences, const struct tb_row *base)
{
	if (!tb_has_readings(&base->readings) || !tb_has_readings(&differences->row->readings))
		return;
	struct tb_data data = { 0 };
	size_t rounds = differences->logs.count;
	add_data(&data, differences, 0);
	add_data(&data, &(struct tb_costs){ base, differences->logs }, 1);
	centre_readings(&data);
	add_curves(&data);
	data.count = rounds;
	for (size_t i = 0; i < rounds; i++)
		for (size_t term = 0; term < TB_PREDICTORS; term++)
			data.items[i].x[term] -= data.items[rounds + i].x[term];
	struct tb_fit fit = fit_row(&data, base);
	for (size_t i = 0; i < rounds; i++)
		differences->logs.items[i] -= tb_fitted(&fit, i, data.items[i].x);
	free(data.items);
}

void tb_adjust_towards(struct tb_costs *costs, const struct tb_state *usual)
{
	struct tb_data data = { 0 };
	add_data(&data, costs, 0);
	for (size_t kind = 0; kind < TB_READINGS; kind++) {
		double least = NAN, most = NAN;
		TB_EACH(datum, &data) {
			least = fmin(least, datum->x[kind]);
			most = fmax(most, datum->x[kind]);
		}
		double target = fmin(fmax(log(usual->of[kind]), least), most);
		TB_EACH(datum, &data)
			datum->x[kind] =
				isnan(target + datum->x[kind]) ? 0 : datum->x[kind] - target;
	}
	add_curves(&data);
	struct tb_fit fit = fit_row(&data, costs->row);
	for (size_t i = 0; i < data.count; i++)
		costs->logs.items[i] -= tb_fitted(&fit, i, data.items[i].x);
	free(data.items);
}
