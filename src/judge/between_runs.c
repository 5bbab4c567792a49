#include "judge/between_runs.h"

#include <math.h>

#include "judge/history.h"
#include "stats/student.h"

/* What a row's rounds say about its runs weighs as much as this many more baselines. */
static const double LEAST_PRIOR_FREEDOM = 1, MOST_PRIOR_FREEDOM = 10;
/*
 * Real runs have heavier tails than Student's t, so the test gets only a share of the level. It is
 * the smaller one while the deviation rests more on the prior than on baselines.
 */
static const double SHARE_WITH_FEW = 0.3, SHARE_WITH_MANY = 0.7;
enum { MANY_RUNS = 7 };
/* The least deviation of a row's rounds. It also stands in where a run has only one. */
static const double LEAST_WITHIN = 0.002;
/*
 * The deviation between runs that more rounds do not remove, as a share of that between rounds.
 * Until baselines show it, it is the first; or the second, where readings follow a short benchmark.
 */
static const double USUAL_LASTING = 0.57, LASTING_WITH_READINGS = 0.35;
static const double LEAST_LASTING = 0.15;
/* However many rounds a run has, it keeps this share of the variance between runs. */
static const double LEAST_SHARE_KEPT = 0.2;
/* Keeps the logarithm finite where the baselines agree exactly. */
static const double LEAST_RATIO = 0.01;
/* Shifts that are spread more widely than this are taken for changes, and not for noise. */
static const double MOST_SPREAD_OF_SHIFTS = 0.08;
enum { FEWEST_ROWS_FOR_RATIO = 5, FEWEST_ROWS_FOR_SPREAD = 10, FEWEST_RUNS_ALONE = 3, SOURCES = 3 };

static bool is_of_two_runs(const struct tb_pair *pair)
{
	return pair->design == TB_SEPARATE_RUNS && isfinite(pair->shift.estimate);
}

/* That the deviation between its baselines rests on. */
static size_t runs_of(const struct tb_pair *pair)
{
	return pair->base->origin.between_runs.freedom + 1;
}

static double within_base(const struct tb_pair *pair)
{
	const struct tb_row_origin *origin = &pair->base->origin;
	return fmax(origin->runs > 0 ? origin->within_runs : pair->scatter.base, LEAST_WITHIN);
}

static double base_rounds(const struct tb_pair *pair)
{
	const struct tb_row_origin *origin = &pair->base->origin;
	return origin->runs > 0 ? origin->rounds : (double)pair->base->samples.count;
}

/* The variance that sampling alone gives a run, over that of its rounds. */
static double of_sampling(double rounds)
{
	return TB_MEDIAN_VARIANCE_FACTOR / rounds;
}

static bool has_readings(const struct tb_pair *pair)
{
	return pair->is_on_one_machine && !pair->other->traits.is_users_program &&
	       tb_has_readings(&pair->base->readings) && tb_has_readings(&pair->other->readings);
}

static bool informs_prior(const struct tb_pair *pair)
{
	return is_of_two_runs(pair) && runs_of(pair) >= FEWEST_RUNS_ALONE &&
	       pair->base->origin.baselines >= TB_ENOUGH_BASELINES;
}

/* The variance between its baselines, over that between their rounds. */
static double variance_ratio(const struct tb_pair *pair)
{
	return pow(fmax(pair->base->origin.between_runs.deviation / within_base(pair), LEAST_RATIO),
		   2);
}

/* What the rows that have several baselines say of any row. */
struct prior {
	double lasting; /* NAN if they are too few */
	double freedom;
};

/*
 * By Smyth's empirical Bayes method. The log of a variance with f degrees of freedom has a variance
 * of about 2 / (f - 1). The more the rows scatter beyond that, the less the prior weighs.
 */
static double freedom_of_prior(const struct tb_pairs *pairs, double lasting)
{
	struct tb_numbers logs = { 0 };
	double by_chance = 0;
	TB_EACH(pair, pairs) {
		if (!informs_prior(pair))
			continue;
		*TB_PUSH(&logs) = log(variance_ratio(pair) /
				      (of_sampling(base_rounds(pair)) + lasting * lasting));
		by_chance += 2 / ((double)runs_of(pair) - 2);
	}
	double count = (double)logs.count;
	double variance = count * pow(tb_mean_of(logs.items, logs.count).standard_error, 2);
	free(logs.items);
	double freedom = 2 / fmax(variance - by_chance / count, 0);
	return fmin(fmax(freedom, LEAST_PRIOR_FREEDOM), MOST_PRIOR_FREEDOM);
}

static struct prior prior_of(const struct tb_pairs *pairs)
{
	struct prior prior = { NAN, MOST_PRIOR_FREEDOM };
	struct tb_numbers excesses = { 0 };
	TB_EACH(pair, pairs)
		if (informs_prior(pair))
			*TB_PUSH(&excesses) = variance_ratio(pair) - of_sampling(base_rounds(pair));
	if (excesses.count >= FEWEST_ROWS_FOR_RATIO) {
		prior.lasting = sqrt(
			fmax(tb_median(excesses.items, excesses.count), pow(LEAST_LASTING, 2)));
		prior.freedom = freedom_of_prior(pairs, prior.lasting);
	}
	free(excesses.items);
	return prior;
}

/* Most rows have not changed, so their shifts show the noise. Noise makes some rows faster too. */
static struct tb_noise spread_of_shifts(const struct tb_pairs *pairs)
{
	struct tb_numbers shifts = { 0 };
	struct tb_noise noise = { 0, 1 };
	TB_EACH(pair, pairs)
		if (is_of_two_runs(pair) && pair->is_on_one_machine)
			*TB_PUSH(&shifts) = pair->shift.estimate;
	if (shifts.count >= FEWEST_ROWS_FOR_SPREAD) {
		double largest_gain = fmax(-tb_quantile(shifts.items, shifts.count, 0), 0);
		noise.deviation = fmin(tb_robust_deviation(shifts.items, shifts.count),
				       fmin(largest_gain, MOST_SPREAD_OF_SHIFTS));
		noise.freedom = (size_t)ceil(TB_EFFICIENCY_OF_MAD * (double)shifts.count);
	}
	free(shifts.items);
	return noise;
}

/* A few baselines can agree closely by chance, so what their rounds suggest is mixed in. */
static struct tb_noise noise_of_shift(const struct tb_pair *pair, struct prior prior)
{
	const struct tb_row_origin *origin = &pair->base->origin;
	bool has_few = origin->baselines < TB_ENOUGH_BASELINES;
	double within = within_base(pair);
	/* With few baselines, only the new run may have shown that the row has two speeds. */
	if (has_few)
		within = fmax(within, hypot(within, pair->scatter.row) / M_SQRT2);
	double of_two_speeds = TB_BETWEEN_PER_WITHIN * (origin->widest_within - within);
	if (isnan(prior.lasting))
		prior.lasting = has_readings(pair) ? LASTING_WITH_READINGS : USUAL_LASTING;
	double rounds = base_rounds(pair), new_rounds = (double)pair->other->samples.count;
	double assumed = fmax(within * within * (of_sampling(rounds) + pow(prior.lasting, 2)),
			      pow(fmax(of_two_speeds, 0), 2));
	double own = pow(origin->between_runs.deviation, 2);
	double freedom = (double)origin->between_runs.freedom;
	double variance =
		fmax(own, (prior.freedom * assumed + freedom * own) / (prior.freedom + freedom));
	/* The prior counts only as far as the baselines bear it out. */
	double expected = fmax(assumed, has_few ? pow(TB_USUAL_SPREAD, 2) : 0);
	freedom += prior.freedom * fmin(1, expected / own);

	double saved = within * within * (of_sampling(rounds) - of_sampling(new_rounds));
	double of_shift = variance / fmax(origin->runs, 1) +
			  fmax(variance - saved, LEAST_SHARE_KEPT * variance);
	double deviation = hypot(sqrt(of_shift), pair->scatter.adjustment);
	return (struct tb_noise){ fmax(deviation, tb_host_deviation(pair)),
				  (size_t)fmax(round(freedom), 1) };
}

/* The chance that noise alone gives more than `shift`, over the test's share of the level. */
static double tail_of(double shift, struct tb_noise noise, double share)
{
	if (!(noise.deviation > 0))
		return 0;
	return fmin(tb_student_tail(shift / noise.deviation, noise.freedom) / share, 1);
}

/* A run with one sample has no ranks to test, so it is judged by its baselines' spread alone. */
static void replace_weak_ranks(struct tb_pair *pair, struct tb_noise noise, double log_margin,
			       double level)
{
	if (pair->shift.least_p > level && runs_of(pair) >= FEWEST_RUNS_ALONE)
		pair->shift = tb_shift_by_t(
			(struct tb_mean){ pair->shift.estimate, noise.deviation, noise.freedom },
			log_margin);
}

static void weaken(struct tb_pair *pair, const struct tb_noise *sources, size_t count, double level)
{
	struct tb_shift *shift = &pair->shift;
	double share = runs_of(pair) >= MANY_RUNS ? SHARE_WITH_MANY : SHARE_WITH_FEW;
	for (const struct tb_noise *noise = sources; noise < sources + count; noise++) {
		shift->p_above = fmax(shift->p_above, tail_of(shift->estimate, *noise, share));
		shift->p_below = fmax(shift->p_below, tail_of(-shift->estimate, *noise, share));
		pair->least_change =
			fmax(pair->least_change,
			     noise->deviation * tb_student_bound(share * level, noise->freedom));
	}
	pair->standard_error = fmax(pair->standard_error, sources[0].deviation);
	double reach =
		sources[0].deviation * tb_student_bound(TB_INTERVAL_TAIL, sources[0].freedom);
	if (!isnan(shift->interval.low)) {
		shift->interval.low = fmin(shift->interval.low, shift->estimate - reach);
		shift->interval.high = fmax(shift->interval.high, shift->estimate + reach);
	}
}

/* A whole run can sit at a speed that the base had in only some rounds, and no reading says so. */
static void excuse_familiar_speeds(struct tb_pair *pair)
{
	if (pair->shift.estimate <= pair->scatter.base_above)
		pair->shift.p_above = 1;
	if (-pair->shift.estimate <= pair->scatter.base_below)
		pair->shift.p_below = 1;
	pair->least_change = fmax(pair->least_change, pair->scatter.base_above);
}

void tb_allow_for_runs(struct tb_pairs *pairs, double level)
{
	struct prior prior = prior_of(pairs);
	struct tb_noise of_rows = spread_of_shifts(pairs);
	TB_EACH(pair, pairs) {
		if (!is_of_two_runs(pair))
			continue;
		const struct tb_row_origin *origin = &pair->base->origin;
		/* The last two stand in for baselines that are not there yet. */
		struct tb_noise sources[SOURCES] = {
			noise_of_shift(pair, prior),
			{ TB_USUAL_SPREAD * sqrt(1 + 1 / fmax(origin->runs, 1)),
			  TB_NORMAL_FREEDOM },
			of_rows,
		};
		bool has_enough = origin->baselines >= TB_ENOUGH_BASELINES;
		replace_weak_ranks(pair, sources[0], pair->log_margin, level);
		weaken(pair, sources, has_enough ? 1 : SOURCES, level);
		if (!has_readings(pair))
			excuse_familiar_speeds(pair);
	}
}
