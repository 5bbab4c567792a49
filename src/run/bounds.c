#include "run/bounds.h"

#include <math.h>

#include "stats/student.h"
#include "util/number.h"

static const double WRONG_CLAIM = 0.05;
/* Further from a bound than this, as a log, is simply far. */
static const double FAR = 1;
/* Fewer rounds than this cannot give that confidence by counting alone. */
enum { FEWEST_TO_COUNT = 5 };

bool tb_bounds_add(struct tb_bounds *bounds, const char *spec, struct tb_error *err)
{
	const char *sign = spec + strcspn(spec, "<>");
	char *rest = NULL;
	double value = sign > spec && *sign && sign[1] == '=' ? strtod(sign + 2, &rest) : NAN;
	if (!isfinite(value) || rest == sign + 2) {
		tb_error_cause(err, "\"%.200s\" is not NAME<=VALUE or NAME>=VALUE", spec);
		return tb_fail_fix(err, "write it in quotes, like --limit 'p99<=50'");
	}
	*TB_PUSH(bounds) = (struct tb_bound){ tb_trim(tb_strndup(spec, (size_t)(sign - spec))),
					      *sign == '<', value, tb_trim(tb_strdup(rest)) };
	return true;
}

static bool convert(struct tb_bound *bound, const char *unit, struct tb_error *err)
{
	if (*bound->unit && !tb_equal(bound->unit, unit))
		bound->value *= tb_unit_nanoseconds(bound->unit) / tb_unit_nanoseconds(unit);
	if (isnan(bound->value)) {
		tb_error_cause(err, "--limit: %.100s is measured in \"%.100s\", not in \"%.100s\"",
			       bound->metric, unit, bound->unit);
		return tb_fail_fix(err, "give a plain number, in the metric's unit");
	}
	tb_replace(&bound->unit, tb_strdup(unit));
	return true;
}

static bool find_metric(struct tb_bound *bound, const struct tb_metrics *metrics,
			struct tb_error *err)
{
	struct tb_strings names = { 0 };
	TB_EACH(metric, metrics) {
		if (tb_equal(metric->name, bound->metric)) {
			bound->place = names.count;
			tb_strings_free(&names);
			return convert(bound, metric->unit, err);
		}
		tb_strings_add(&names, metric->name);
	}
	tb_error_cause(err, "--limit: there is no metric called %.100s", bound->metric);
	if (names.count)
		tb_error_suggest(err, bound->metric, (const char *const *)names.items);
	else
		tb_error_fix(err, "declare it, like --metric 'p99:ms:lower=p99 (\\S+)'");
	tb_strings_free(&names);
	return false;
}

bool tb_bounds_check(struct tb_bounds *bounds, const struct tb_metrics *metrics,
		     struct tb_error *err)
{
	TB_EACH(bound, bounds)
		if (!find_metric(bound, metrics, err))
			return false;
	return true;
}

void tb_bounds_free(struct tb_bounds *bounds)
{
	TB_EACH(bound, bounds) {
		free(bound->metric);
		free(bound->unit);
	}
	free(bounds->items);
}

char *tb_bound_in_words(const struct tb_bound *bound)
{
	return tb_format("%s%s%.10g%s%s", bound->metric,
			 bound->is_upper ? "<=" : ">=", bound->value, *bound->unit ? " " : "",
			 bound->unit);
}

/* How much room a value leaves; below 0 if it breaks the bound. */
static double room(const struct tb_bound *bound, double value)
{
	return bound->is_upper ? bound->value - value : value - bound->value;
}

static double excess(const struct tb_bound *bound, double value)
{
	double distance = fabs(log(value / bound->value));
	if (!(distance > 0 && distance < FAR))
		distance = FAR;
	return room(bound, value) >= 0 ? -distance : distance;
}

double tb_bounds_excess(const struct tb_bounds *bounds, const struct tb_rows *figures, size_t round)
{
	double worst = -FAR;
	TB_EACH(bound, bounds)
		worst = fmax(worst,
			     excess(bound, figures->items[bound->place].samples.items[round]));
	return worst;
}

/* The chance that a fair coin gives at most `heads` in `throws`. */
static double binomial_tail(size_t heads, size_t throws)
{
	double chance = 0;
	double n = (double)throws;
	for (size_t count = 0; count <= heads; count++) {
		double k = (double)count;
		chance += exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
	}
	return chance;
}

/* Whether the mean of a few rounds lies within the bound by Student's t. */
static bool is_well_within(const struct tb_bound *bound, const struct tb_numbers *samples)
{
	if (samples->count < 2)
		return false;
	struct tb_mean mean = tb_mean_of(samples->items, samples->count);
	return room(bound, mean.value) >=
	       tb_student_bound(WRONG_CLAIM, mean.freedom) * mean.standard_error;
}

/* The sign test: 1 round of 10 over the bound has p = 11/1024, so the median is within it. */
static enum tb_limit_status limit_status_of(const struct tb_bound *bound,
					    const struct tb_numbers *samples)
{
	size_t breaks = 0;
	TB_EACH(sample, samples)
		breaks += room(bound, *sample) < 0;
	if (2 * breaks > samples->count)
		return TB_MISSED;
	if (samples->count < FEWEST_TO_COUNT)
		return breaks == 0 && is_well_within(bound, samples) ? TB_MET : TB_UNSURE;
	return binomial_tail(breaks, samples->count) <= WRONG_CLAIM ? TB_MET : TB_UNSURE;
}

enum tb_limit_status tb_bounds_status(const struct tb_bounds *bounds, const struct tb_rows *figures)
{
	enum tb_limit_status worst = TB_MET;
	TB_EACH(bound, bounds) {
		if (bound->place >= figures->count)
			return TB_UNSURE;
		enum tb_limit_status limit_status =
			limit_status_of(bound, &figures->items[bound->place].samples);
		worst = TB_MAX(worst, limit_status);
	}
	return worst;
}
