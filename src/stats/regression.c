#include "stats/regression.h"

#include <math.h>

#include "stats/summary.h"

enum { ITERATIONS = 4, FEWEST_DATA = 8, NO_FOLD = TB_FOLDS };
/* Huber's constant: a residual beyond this many deviations counts as if it were that large. */
static const double HUBER_DEVIATIONS = 1.345;
/* Keeps the arithmetic finite where the data have no noise. */
static const double LEAST_DEVIATION = 1e-3;
/* On data that it has not seen, a fit must leave at most this share of the mean error. */
static const double MOST_ERROR_LEFT = 0.9;

typedef double matrix[TB_PREDICTORS][TB_PREDICTORS];

static double dot(const double *a, const double *b, int count)
{
	double sum = 0;
	for (int i = 0; i < count; i++)
		sum += a[i] * b[i];
	return sum;
}

/* By Cholesky's method. It reads only the lower triangle of `given`, which is positive definite. */
static void solve(const double (*given)[TB_PREDICTORS], const double *right, double *solution,
		  int size)
{
	matrix root;
	for (int row = 0; row < size; row++) {
		for (int column = 0; column <= row; column++) {
			double rest = given[row][column] - dot(root[row], root[column], column);
			root[row][column] =
				column == row ? sqrt(rest) : rest / root[column][column];
		}
		solution[row] = (right[row] - dot(root[row], solution, row)) / root[row][row];
	}
	for (int row = size - 1; row >= 0; row--) {
		solution[row] /= root[row][row];
		for (int column = 0; column < row; column++)
			solution[column] -= root[row][column] * solution[row];
	}
}

struct work {
	const struct tb_data *data;
	int predictors;
	const double *prior;
	struct tb_datum *centred; /* each less the weighted mean of its group */
	double *weights, *errors;
	matrix precision;
};

static void centre_group(struct work *work, size_t first, size_t end)
{
	struct tb_datum sum = { 0 };
	double weight = 0;
	for (size_t i = first; i < end; i++) {
		weight += work->weights[i];
		sum.y += work->weights[i] * work->data->items[i].y;
		for (int k = 0; k < work->predictors; k++)
			sum.x[k] += work->weights[i] * work->data->items[i].x[k];
	}
	/* A group that is held out whole has no level to predict from. */
	for (size_t i = first; i < end; i++) {
		const struct tb_datum *datum = &work->data->items[i];
		work->centred[i].y = weight > 0 ? datum->y - sum.y / weight : 0;
		for (int k = 0; k < work->predictors; k++)
			work->centred[i].x[k] = weight > 0 ? datum->x[k] - sum.x[k] / weight : 0;
	}
}

static void centre(struct work *work)
{
	const struct tb_data *data = work->data;
	for (size_t first = 0, end = 0; first < data->count; first = end) {
		while (end < data->count && data->items[end].group == data->items[first].group)
			end++;
		centre_group(work, first, end);
	}
}

/* Returns the noise's standard deviation. */
static double reweigh(struct work *work, const double *slopes, size_t held_out)
{
	size_t count = work->data->count;
	for (size_t i = 0; i < count; i++)
		work->errors[i] = fabs(work->centred[i].y -
				       dot(slopes, work->centred[i].x, work->predictors));
	double deviation =
		fmax(TB_DEVIATIONS_PER_MAD * tb_median(work->errors, count), LEAST_DEVIATION);
	for (size_t i = 0; i < count; i++)
		if (i % TB_FOLDS != held_out)
			work->weights[i] = fmin(1, HUBER_DEVIATIONS * deviation / work->errors[i]);
	centre(work);
	return deviation;
}

static void solve_weighted(struct work *work, double deviation, double *slopes)
{
	double right[TB_PREDICTORS] = { 0 };
	memset(work->precision, 0, sizeof(work->precision));
	for (int row = 0; row < work->predictors; row++)
		work->precision[row][row] = 1 / (work->prior[row] * work->prior[row]);
	for (size_t i = 0; i < work->data->count; i++) {
		const struct tb_datum *datum = &work->centred[i];
		double weight = work->weights[i] / (deviation * deviation);
		for (int row = 0; row < work->predictors; row++) {
			double factor = weight * datum->x[row];
			right[row] += factor * datum->y;
			for (int column = 0; column <= row; column++)
				work->precision[row][column] += factor * datum->x[column];
		}
	}
	solve((const double(*)[TB_PREDICTORS])work->precision, right, slopes, work->predictors);
}

/* Iteratively reweighted least squares. Returns the sum of the errors on the fold that is held out.
 */
static double fit_without(struct work *work, size_t held_out, int iterations, double *slopes)
{
	for (size_t i = 0; i < work->data->count; i++)
		work->weights[i] = i % TB_FOLDS != held_out;
	centre(work);
	for (int i = 0; i < iterations; i++)
		solve_weighted(work, reweigh(work, slopes, held_out), slopes);
	reweigh(work, slopes, held_out);
	double error = 0;
	for (size_t i = held_out; i < work->data->count; i += TB_FOLDS)
		error += fabs(work->centred[i].y -
			      dot(slopes, work->centred[i].x, work->predictors));
	return error;
}

struct tb_fit tb_fit_slopes(const struct tb_data *data, int predictors, const double *prior)
{
	struct work work = { data,
			     predictors,
			     prior,
			     tb_alloc(data->count, sizeof(*work.centred)),
			     tb_alloc(data->count, sizeof(double)),
			     tb_alloc(data->count, sizeof(double)) };
	struct tb_fit fit = { predictors };
	double all[TB_PREDICTORS] = { 0 };
	double error = 0, plain_error = 0;
	fit_without(&work, NO_FOLD, ITERATIONS, all);
	memcpy(fit.precision, work.precision, sizeof(fit.precision));
	for (size_t fold = 0; fold < TB_FOLDS && data->count >= FEWEST_DATA; fold++) {
		plain_error += fit_without(&work, fold, 0, fit.slopes[fold]);
		error += fit_without(&work, fold, ITERATIONS, fit.slopes[fold]);
	}
	fit.predicts = error < MOST_ERROR_LEFT * plain_error;
	if (!fit.predicts)
		memset(fit.slopes, 0, sizeof(fit.slopes));
	free(work.centred);
	free(work.weights);
	free(work.errors);
	return fit;
}

double tb_fitted(const struct tb_fit *fit, size_t place, const double *x)
{
	return dot(fit->slopes[place % TB_FOLDS], x, fit->predictors);
}

double tb_prediction_error(const struct tb_fit *fit, const double *x)
{
	double solution[TB_PREDICTORS];
	solve(fit->precision, x, solution, fit->predictors);
	return sqrt(fmax(dot(x, solution, fit->predictors), 0));
}
