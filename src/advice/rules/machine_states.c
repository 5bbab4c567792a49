/* What the readings show of the machine under a run, and what its changes cost. */
#include <math.h>

#include "advice/rule.h"
#include "report/gain.h"

/* A state counts if it held for this share of the samples, and a row needs this many in each. */
static const double LEAST_SHARE = 0.05;
enum { FEWEST_SAMPLES = 8, FEWEST_IN_STATE = 3, ITERATIONS = 10 };
/* For one row of many to be called affected. */
static const double LEVEL = 0.01;

static const struct aspect {
	enum tb_reading_kind reading;
	bool is_per_clock;  /* so that a change of the clock is not counted twice */
	double least_ratio; /* between the two states */
	const char *fast, *slow;
} aspects[] = {
	{ TB_LINE_NS, false, 2, "the CPUs shared a cache", "without it" },
	{ TB_WIDE_NS, true, 1.15, "the cores' other threads were nearly idle",
	  "beside other work" },
	{ TB_CHAIN_NS, false, 1.04, "the clock was high", "with the low one" },
};

struct states {
	double fast, slow; /* the mean logs of their readings */
	double fast_share;
};

static double log_reading(const struct aspect *aspect, const struct tb_row *row, size_t sample)
{
	struct tb_state state = tb_state_at(&row->readings, sample);
	return log(state.of[aspect->reading] / (aspect->is_per_clock ? state.of[TB_CHAIN_NS] : 1));
}

/* k-means with two groups, starting from the two ends but for the outliers. */
static struct states find_states(const struct tb_numbers *logs)
{
	struct states states = { tb_quantile(logs->items, logs->count, LEAST_SHARE),
				 tb_quantile(logs->items, logs->count, 1 - LEAST_SHARE) };
	for (int i = 0; i < ITERATIONS; i++) {
		double sums[2] = { 0 }, counts[2] = { 0 };
		TB_EACH(value, logs) {
			bool is_slow = 2 * *value > states.fast + states.slow;
			sums[is_slow] += *value;
			counts[is_slow]++;
		}
		states = (struct states){ sums[0] / counts[0], sums[1] / counts[1],
					  counts[0] / (double)logs->count };
	}
	return states;
}

/* The log of its cost in the slow state over the fast one's; NAN if it is too seldom in one. */
static struct tb_shift cost_of(const struct aspect *aspect, const struct states *states,
			       const struct tb_row *row)
{
	struct tb_row sides[2] = { { .better = row->better }, { .better = row->better } };
	struct tb_shift shift = { NAN, { NAN, NAN }, NAN, NAN };
	for (size_t i = 0; i < row->samples.count; i++) {
		double value = log_reading(aspect, row, i);
		struct tb_row *side = &sides[2 * value > states->fast + states->slow];
		if (!isnan(value))
			*TB_PUSH(&side->samples) = row->samples.items[i];
	}
	if (TB_MIN(sides[0].samples.count, sides[1].samples.count) >= FEWEST_IN_STATE)
		shift = tb_shift_between(&sides[0], &sides[1], (struct tb_test){ 0 });
	free(sides[0].samples.items);
	free(sides[1].samples.items);
	return shift;
}

/* Returns whether the state has a clear cost. */
static bool add_cost(struct tb_text *text, const struct aspect *aspect, const struct states *states,
		     const struct tb_report *report, struct tb_finder *out)
{
	struct tb_numbers costs = { 0 };
	const struct tb_row *worst = NULL;
	double most = 0;
	TB_EACH(row, &report->results) {
		/* Such a case is the reading itself. */
		if (row->traits.card == TB_CARD_CORE_TO_CORE)
			continue;
		struct tb_shift shift = cost_of(aspect, states, row);
		if (!isnan(shift.estimate))
			*TB_PUSH(&costs) = shift.estimate;
		if (tb_decide(&shift, log1p(TB_USUAL_MARGIN), LEVEL) == TB_WORSE &&
		    shift.estimate > most) {
			most = shift.estimate;
			worst = row;
		}
	}
	if (worst) {
		tb_text_add(text, " (%s, %s cost %.2f times as much", aspect->slow,
			    tb_case_in_words(out, worst), exp(most));
		if (costs.count > 2)
			tb_text_add(text, ", and the median case %.2f",
				    exp(tb_median(costs.items, costs.count)));
		tb_text_add(text, ")");
	}
	free(costs.items);
	return worst != NULL;
}

static bool describe(struct tb_text *text, const struct aspect *aspect,
		     const struct tb_report *report, struct tb_finder *out)
{
	bool has_cost = false;
	struct tb_numbers logs = { 0 };
	TB_EACH(row, &report->results)
		for (size_t i = 0; i < row->samples.count; i++)
			if (!isnan(log_reading(aspect, row, i)))
				*TB_PUSH(&logs) = log_reading(aspect, row, i);
	struct states states = find_states(&logs);
	if (logs.count >= FEWEST_SAMPLES && exp(states.slow - states.fast) >= aspect->least_ratio &&
	    fmin(states.fast_share, 1 - states.fast_share) >= LEAST_SHARE) {
		tb_text_separate(text, "; ");
		tb_text_add(text, "%s for only %s of the run", aspect->fast,
			    tb_show_share(states.fast_share).text);
		has_cost = add_cost(text, aspect, &states, report, out);
	}
	free(logs.items);
	return has_cost;
}

void tb_rule_machine_states(const struct tb_report *report, struct tb_finder *out)
{
	struct tb_text text = { 0 };
	bool has_cost = false;
	for (size_t i = 0; i < TB_COUNT(aspects); i++)
		has_cost |= describe(&text, &aspects[i], report, out);
	if (!text.data)
		return;
	tb_found(out, TB_INFO, "%s%s", text.data, has_cost ? "" : "; no case shows a clear cost");
	tb_fix(out, "comparisons allow for this; for steady raw figures, use a dedicated machine");
	free(text.data);
}
