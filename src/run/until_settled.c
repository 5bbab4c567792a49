#include "run/until_settled.h"

#include <math.h>

static size_t count_looks(size_t rounds, size_t max_rounds)
{
	size_t looks = 1;
	for (; rounds < max_rounds; rounds *= 2)
		looks++;
	return looks;
}

static size_t count_pairs(const struct tb_report *report, const char *axis)
{
	struct tb_pairs pairs = tb_pair_by(&report->results, axis);
	size_t count = 0;
	TB_EACH(pair, &pairs)
		count += pair->base && pair->other && pair->other->status == TB_OK;
	tb_pairs_free(&pairs);
	return count;
}

static bool has_row_in(const struct tb_tally *tally, const struct tb_index *ids)
{
	TB_EACH(figure, &tally->figures)
		if (tb_index_find(ids, figure->id) != TB_NOT_FOUND)
			return true;
	return tb_index_find(ids, tally->row.id) != TB_NOT_FOUND;
}

/* Returns whether any goes on. A case that has stopped never resumes, which keeps rounds paired. */
static bool stop_settled_cases(struct tb_runner *runner, const struct tb_report *report,
			       const struct tb_rules *rules)
{
	struct tb_pairs pairs = tb_pair_by(&report->results, rules->by);
	struct tb_index open = { 0 };
	bool any = false;
	tb_judge(&pairs, rules->margin, rules->level);
	TB_EACH(pair, &pairs) {
		if (pair->verdict == TB_UNRESOLVED) {
			tb_index_add(&open, pair->base->id);
			tb_index_add(&open, pair->other->id);
		}
	}
	TB_EACH(tally, &runner->tallies) {
		tally->settled |= !has_row_in(tally, &open);
		any |= tb_tally_is_running(tally);
	}
	tb_index_free(&open);
	tb_pairs_free(&pairs);
	return any;
}

bool tb_measure_until_settled(struct tb_runner *runner, struct tb_report *report, size_t rounds,
			      size_t max_rounds, struct tb_rules *rules)
{
	bool complete = tb_runner_measure(runner, rounds, report);
	/* n pairs of rounds can give no p-value below 2^-n. */
	double pairs = (double)count_pairs(report, rules->by);
	while (rounds < max_rounds &&
	       ldexp(rules->level, (int)rounds) < pairs * (double)count_looks(rounds, max_rounds))
		rounds++;
	rules->level /= (double)count_looks(rounds, max_rounds);
	complete = complete && tb_runner_measure(runner, rounds, report);
	while (complete && rounds < max_rounds && stop_settled_cases(runner, report, rules)) {
		rounds = TB_MIN(2 * rounds, max_rounds);
		complete = tb_runner_measure(runner, rounds, report);
	}
	return complete;
}
