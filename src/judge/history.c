#include "judge/history.h"

#include <math.h>

#include "stats/student.h"
#include "stats/summary.h"

/* The chance that noise alone looks like a trend. */
static const double TREND_LEVEL = 0.005;
/* Not the largest distance, so that one odd run does not blind the gate. */
static const double SPREAD_QUANTILE = 0.9;
/* A row whose runs agree this many times better than most is taken to be a quiet one. */
static const double QUIET_ROW_FACTOR = 5;

static size_t level_end(const struct tb_history *history, size_t start)
{
	return tb_level_end(history->runs.items, history->runs.count, start);
}

static double level_mean(const struct tb_history *history, size_t start)
{
	return tb_level_mean(history->runs.items + start, level_end(history, start) - start);
}

static size_t last_speed_up(const struct tb_history *history, double log_margin)
{
	size_t found = 0;
	size_t previous = 0;
	for (size_t start = level_end(history, 0); start < history->runs.count;
	     start = level_end(history, start)) {
		if (level_mean(history, start) < level_mean(history, previous) - log_margin)
			found = start;
		previous = start;
	}
	return found;
}

/* Makes the base one run: the oldest of a rise, or the newest of a fall. */
static void follow_trend(struct tb_history *history, const struct tb_trend *trend)
{
	const struct tb_point *runs = history->runs.items;
	history->has_risen = trend->slope > 0;
	if (!history->has_risen)
		history->first = history->runs.count - 1;
	while (runs[history->first].is_wild) {
		if (history->has_risen)
			history->first++;
		else
			history->first--;
	}
	history->end = history->first + 1;
	history->noise = trend->noise;
}

static bool is_clear(const struct tb_trend *trend, const struct tb_history *history)
{
	/* A line through a single step has a slope too, but it fits worse than the two levels. */
	return history->runs.count >= TB_ENOUGH_BASELINES && trend->noise.freedom > 0 &&
	       tb_student_tail(fabs(trend->t), trend->noise.freedom) <= TREND_LEVEL &&
	       trend->noise.deviation < history->noise.deviation;
}

void tb_read_history(struct tb_history *history, const struct tb_rules *rules)
{
	struct tb_point *runs = history->runs.items;
	size_t count = history->runs.count;
	history->noise = tb_find_levels(runs, count, TB_USUAL_SPREAD);
	history->first = last_speed_up(history, log1p(rules->margin));
	history->end = level_end(history, history->first);
	history->has_risen = history->end < count && level_mean(history, history->end) >
							     level_mean(history, history->first);
	struct tb_trend trend = tb_fit_trend(runs + history->first, count - history->first);
	if (is_clear(&trend, history))
		follow_trend(history, &trend);
}

/* The caller frees `items`. */
static struct tb_numbers base_of(const struct tb_history *history)
{
	struct tb_numbers base = { 0 };
	for (size_t i = history->first; i < history->end; i++)
		if (!history->runs.items[i].is_wild)
			*TB_PUSH(&base) = history->runs.items[i].value;
	return base;
}

/* How far the runs stray from their middle. Overwrites the numbers. */
static double spread_of(struct tb_numbers *runs)
{
	double middle = tb_median(runs->items, runs->count);
	TB_EACH(run, runs)
		*run = fabs(*run - middle);
	return tb_quantile(runs->items, runs->count, SPREAD_QUANTILE);
}

/* The upper end of a prediction interval for one more run. */
static double bound_for_next(const struct tb_history *history, size_t base_runs,
			     struct tb_noise usual, double level)
{
	const struct tb_noise *own = &history->noise;
	/* Among many rows, some have runs that agree closely by chance. */
	double deviation =
		fmax(own->deviation, fmin(usual.deviation, QUIET_ROW_FACTOR * own->deviation));
	/* The other rows are evidence too, but it may be unlike them: its own weighs as much. */
	size_t freedom = own->freedom + TB_MIN(own->freedom, usual.freedom);
	return deviation * tb_student_bound(level, freedom) * sqrt(1 + 1 / (double)base_runs);
}

double tb_least_change(const struct tb_history *history, struct tb_noise usual, double level,
		       const struct tb_rules *rules)
{
	struct tb_numbers base = base_of(history);
	double least;
	if (history->runs.count >= TB_ENOUGH_BASELINES)
		least = bound_for_next(history, base.count, usual, level);
	else
		least = log1p(rules->margin) + spread_of(&base);
	free(base.items);
	return least;
}
