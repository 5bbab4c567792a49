/*
 * The search is greedy. Each change drops one point or adds one step, whichever explains most.
 * Two wild points can hide each other, so it goes on past a change that is not clear, and keeps all
 * changes up to the last clear one, as Rosner's test for outliers does.
 */
#include "stats/levels.h"

#include <math.h>

#include "stats/student.h"
#include "util/alloc.h"

/* A change is clear when it explains this many standard deviations of the noise that remains. */
static const double CLEAR_DEVIATIONS = 6;
/* With few points left to measure that noise, it takes a t test at this level, or this many. */
static const double CLEAR_LEVEL = 0.001;
static const double BEYOND_DOUBT = 14;
enum { MOST_CHANGES = 12, FEWEST_IN_LEVEL = 2, FEWEST_FOR_TREND = 3 };

struct change {
	bool *flag;  /* of a point: what the change sets. NULL if there is none to make */
	double gain; /* by how much it lowers the sum of squares */
};

struct tally {
	double count, sum;
};

static struct tally tally_of(const struct tb_point *points, size_t count)
{
	struct tally tally = { 0 };
	for (size_t i = 0; i < count; i++) {
		if (!points[i].is_wild) {
			tally.count++;
			tally.sum += points[i].value;
		}
	}
	return tally;
}

double tb_level_mean(const struct tb_point *points, size_t count)
{
	struct tally tally = tally_of(points, count);
	return tally.sum / tally.count;
}

size_t tb_level_end(const struct tb_point *points, size_t count, size_t start)
{
	size_t end = start + 1;
	while (end < count && !points[end].starts_level)
		end++;
	return end;
}

static struct tb_noise noise_of(const struct tb_point *points, size_t count)
{
	double squares = 0;
	size_t freedom = 0;
	for (size_t start = 0; start < count; start = tb_level_end(points, count, start)) {
		size_t end = tb_level_end(points, count, start);
		struct tally level = tally_of(points + start, end - start);
		for (size_t i = start; i < end; i++)
			if (!points[i].is_wild)
				squares += pow(points[i].value - level.sum / level.count, 2);
		freedom += (size_t)level.count - 1;
	}
	return (struct tb_noise){ freedom ? sqrt(squares / (double)freedom) : 0, freedom };
}

/* What the sum of squares loses when `part` of a level gets a mean of its own. */
static double gain_of_parting(struct tally part, struct tally level)
{
	double rest = level.count - part.count;
	double distance = part.sum / part.count - (level.sum - part.sum) / rest;
	return distance * distance * part.count * rest / level.count;
}

static void keep_better(struct change *best, struct change other)
{
	if (other.gain > best->gain)
		*best = other;
}

static void look_in_level(struct tb_point *points, size_t count, struct change *best)
{
	struct tally level = tally_of(points, count);
	struct tally before = { 0 };
	for (struct tb_point *point = points; point < points + count; point++) {
		if (point->is_wild)
			continue;
		struct tally alone = { 1, point->value };
		if (level.count > FEWEST_IN_LEVEL)
			keep_better(best, (struct change){ &point->is_wild,
							   gain_of_parting(alone, level) });
		if (before.count >= FEWEST_IN_LEVEL &&
		    level.count - before.count >= FEWEST_IN_LEVEL)
			keep_better(best, (struct change){ &point->starts_level,
							   gain_of_parting(before, level) });
		before.count++;
		before.sum += point->value;
	}
}

static struct change best_change(struct tb_point *points, size_t count)
{
	struct change best = { 0 };
	for (size_t start = 0; start < count; start = tb_level_end(points, count, start))
		look_in_level(points + start, tb_level_end(points, count, start) - start, &best);
	return best;
}

static bool is_clear(double gain, struct tb_noise left, double least_deviation)
{
	if (sqrt(gain) <= CLEAR_DEVIATIONS * fmax(left.deviation, least_deviation))
		return false;
	double needed = fmin(tb_student_bound(CLEAR_LEVEL, left.freedom), BEYOND_DOUBT);
	return sqrt(gain) > needed * left.deviation;
}

struct tb_noise tb_find_levels(struct tb_point *points, size_t count, double least_deviation)
{
	bool *flags[MOST_CHANGES];
	size_t made = 0;
	size_t clear = 0;
	/* Fewer than half of the points may be explained away. */
	while (made < MOST_CHANGES && 2 * (made + 1) < count) {
		struct change change = best_change(points, count);
		if (!change.flag)
			break;
		*change.flag = true;
		flags[made++] = change.flag;
		if (is_clear(change.gain, noise_of(points, count), least_deviation))
			clear = made;
	}
	while (made > clear)
		*flags[--made] = false;
	return noise_of(points, count);
}

struct tb_trend tb_fit_line(const double *x, const double *y, size_t count)
{
	if (count < FEWEST_FOR_TREND)
		return (struct tb_trend){ 0 };
	double mean_x = tb_mean_of(x, count).value, mean_y = tb_mean_of(y, count).value;
	double xx = 0, xy = 0, yy = 0;
	for (size_t i = 0; i < count; i++) {
		xx += (x[i] - mean_x) * (x[i] - mean_x);
		xy += (x[i] - mean_x) * (y[i] - mean_y);
		yy += (y[i] - mean_y) * (y[i] - mean_y);
	}
	struct tb_trend trend = { .slope = xy / xx, .noise.freedom = count - 2 };
	trend.noise.deviation = sqrt(fmax(yy - trend.slope * xy, 0) / (double)trend.noise.freedom);
	trend.t = trend.slope * sqrt(xx) / trend.noise.deviation;
	return trend;
}

struct tb_trend tb_fit_trend(const struct tb_point *points, size_t count)
{
	struct tb_numbers places = { 0 }, values = { 0 };
	for (size_t i = 0; i < count; i++) {
		if (!points[i].is_wild) {
			*TB_PUSH(&places) = (double)i;
			*TB_PUSH(&values) = points[i].value;
		}
	}
	struct tb_trend trend = tb_fit_line(places.items, values.items, places.count);
	free(places.items);
	free(values.items);
	return trend;
}
