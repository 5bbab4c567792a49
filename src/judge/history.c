#include "judge/history.h"

#include <math.h>

#include "stats/student.h"

/* The chance that noise alone looks like a trend. */
static const double TREND_LEVEL = 0.005;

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
	size_t found = history->accepted;
	size_t previous = found;
	for (size_t start = level_end(history, found); start < history->runs.count;
	     start = level_end(history, start)) {
		if (level_mean(history, start) < level_mean(history, previous) - log_margin)
			found = start;
		previous = start;
	}
	return found;
}

/* Makes the base the oldest run of a rise, or the newer half of a fall. */
static void follow_trend(struct tb_history *history, const struct tb_trend *trend)
{
	history->has_risen = trend->slope > 0;
	history->noise = trend->noise;
	history->end = history->runs.count;
	if (!history->has_risen) {
		history->first += (history->end - history->first) / 2;
		/* Back to one that is not wild, in case all the newer ones are. */
		while (history->first > history->accepted &&
		       history->runs.items[history->first].is_wild)
			history->first--;
		return;
	}
	while (history->runs.items[history->first].is_wild)
		history->first++;
	history->end = history->first + 1;
}

static bool is_clear(const struct tb_trend *trend, const struct tb_history *history)
{
	/* A line through a single step has a slope too, but it fits worse than the two levels. */
	return history->runs.count - history->accepted >= TB_ENOUGH_BASELINES &&
	       trend->noise.freedom > 0 &&
	       tb_student_tail(fabs(trend->t), trend->noise.freedom) <= TREND_LEVEL &&
	       trend->noise.deviation < history->noise.deviation;
}

void tb_accept_run(struct tb_history *history, size_t run)
{
	history->runs.items[run].starts_level = true;
	history->accepted = run;
}

void tb_read_history(struct tb_history *history, double least_deviation,
		     const struct tb_rules *rules)
{
	struct tb_point *runs = history->runs.items;
	size_t count = history->runs.count;
	history->noise = tb_find_levels(runs, count, least_deviation);
	history->first = last_speed_up(history, log1p(rules->margin));
	history->end = level_end(history, history->first);
	history->has_risen = history->end < count && level_mean(history, history->end) >
							     level_mean(history, history->first);
	struct tb_trend trend = tb_fit_trend(runs + history->first, count - history->first);
	if (is_clear(&trend, history))
		follow_trend(history, &trend);
}
