#include "report/adjust.h"

#include <assert.h>
#include <math.h>

#include "stats/regression.h"

static_assert((int)TB_READINGS == (int)TB_PREDICTORS, "each kind of reading is one predictor");

/* How steeply a cost may follow each reading, as a standard deviation. 1 is in proportion. */
static const double BENCHMARK_PRIOR[TB_READINGS] = { 0.5, 0.7, 0.5, 0.5 };
/* A whole program outlasts the machine's changes, and spends little time passing cache lines. */
static const double PROGRAM_PRIOR[TB_READINGS] = { 0.02, 0.3, 0.1, 0.1 };

static const double *prior_for(const struct tb_row *row)
{
	return row->traits.is_users_program ? PROGRAM_PRIOR : BENCHMARK_PRIOR;
}

/* Appends a datum for each sample. A missing reading is taken to be the row's usual one. */
static void add_data(struct tb_data *data, const struct tb_costs *costs, size_t group)
{
	struct tb_state usual = tb_usual_state(&costs->row->readings);
	for (size_t i = 0; i < costs->logs.count; i++) {
		struct tb_state state = tb_state_at(&costs->row->readings, i);
		struct tb_datum *datum = TB_PUSH(data);
		*datum = (struct tb_datum){ .y = costs->logs.items[i], .group = group };
		for (size_t kind = 0; kind < TB_READINGS; kind++)
			datum->x[kind] =
				log(isnan(state.of[kind]) ? usual.of[kind] : state.of[kind]);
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
	double distance[TB_READINGS] = { 0 };
	size_t place = 0;
	centre_readings(data);
	struct tb_fit fit = tb_fit_slopes(data, prior_for(runs[count - 1].row));
	for (size_t run = 0; run < count; run++) {
		double weight = ((run == count - 1) - (run == 0)) / (double)runs[run].logs.count;
		TB_EACH(cost, &runs[run].logs) {
			const double *x = data->items[place].x;
			*cost -= tb_fitted(&fit, place++, x);
			for (size_t kind = 0; kind < TB_READINGS; kind++)
				distance[kind] += weight * x[kind];
		}
	}
	return tb_prediction_error(&fit, distance);
}

void tb_adjust_runs(struct tb_costs *runs, size_t count)
{
	struct tb_data data = { 0 };
	bool has_readings = false;
	for (size_t run = 0; run < count; run++) {
		add_data(&data, &runs[run], run);
		has_readings |= tb_has_readings(&runs[run].row->readings);
	}
	if (has_readings)
		subtract_fit(runs, count, &data);
	free(data.items);
}

double tb_adjust_sides(struct tb_costs sides[2])
{
	if (!tb_has_readings(&sides[0].row->readings) || !tb_has_readings(&sides[1].row->readings))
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
	struct tb_data data = { 0 };
	size_t rounds = differences->logs.count;
	add_data(&data, differences, 0);
	add_data(&data, &(struct tb_costs){ base, differences->logs }, 1);
	if (tb_has_readings(&base->readings) && tb_has_readings(&differences->row->readings)) {
		centre_readings(&data);
		data.count = rounds;
		for (size_t i = 0; i < rounds; i++)
			for (size_t kind = 0; kind < TB_READINGS; kind++)
				data.items[i].x[kind] -= data.items[rounds + i].x[kind];
		struct tb_fit fit = tb_fit_slopes(&data, prior_for(base));
		for (size_t i = 0; i < rounds; i++)
			differences->logs.items[i] -= tb_fitted(&fit, i, data.items[i].x);
	}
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
	struct tb_fit fit = tb_fit_slopes(&data, prior_for(costs->row));
	for (size_t i = 0; i < data.count; i++)
		costs->logs.items[i] -= tb_fitted(&fit, i, data.items[i].x);
	free(data.items);
}
