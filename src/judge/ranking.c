#include "judge/ranking.h"

#include <math.h>

#include "judge/judge.h"
#include "judge/load.h"
#include "os/file.h"

/* Other work was seen to cost a rate four times, and a team that waits for a thread far more. */
static const double MOST_COST_OF_LOAD = 10;

/* One machine's result. Costs are logs, so they add. */
struct result {
	const struct tb_work_side *side;
	const struct tb_machine_entry *machine;
	double offset; /* turns its rows' cost into that of one piece of work, or of its price */
	double cost;   /* over the leader's */
	struct tb_interval interval;
};

TB_NAMED_VECTOR(results, struct result);

static double offset_of(const struct tb_work_side *side, const struct tb_side *machine,
			bool for_the_money)
{
	double work = log(tb_work_done(side->rows.items[0]));
	/* A price buys all of a machine's GPUs. */
	return for_the_money ? log(machine->price / side->devices) - work : -work;
}

/* The mean of its rows' log costs, in the units of those of `like`. */
static double mean_cost(const struct tb_work_side *side, const struct tb_work_side *like)
{
	double sum = 0;
	for (size_t i = 0; i < side->rows.count; i++)
		sum += tb_log_cost(like->rows.items[i], side->rows.items[i],
				   tb_row_median(side->rows.items[i]));
	return sum / (double)side->rows.count;
}

static int cheapest_first(const void *a, const void *b)
{
	const struct result *x = a, *y = b;
	int order = tb_compare_doubles(x->cost, y->cost);
	return order ? order : TB_ORDER(x->side, y->side);
}

static bool is_guest(const struct result *result)
{
	return result->machine->report->machine.cpu.is_virtual;
}

/* The noisier row is the base, so that an interval is the same whichever of the two leads. */
static struct tb_shift shift_between(const struct tb_row *from, const struct tb_row *to,
				     bool is_in_guest, const struct tb_rules *rules)
{
	bool is_turned = tb_row_spread(to) > tb_row_spread(from);
	struct tb_pairs pairs = { 0 };
	*TB_PUSH(&pairs) = (struct tb_pair){ is_turned ? to : from, is_turned ? from : to,
					     TB_SEPARATE_RUNS, .is_in_guest = is_in_guest };
	tb_judge(&pairs, rules);
	struct tb_shift shift = pairs.items[0].shift;
	tb_pairs_free(&pairs);
	if (!is_turned)
		return shift;
	return (struct tb_shift){ -shift.estimate, { -shift.interval.high, -shift.interval.low } };
}

/* The rows share a run, so their errors are taken to move together, and the intervals' ends add. */
static void set_against(struct result *result, const struct result *leader,
			const struct tb_rules *rules)
{
	size_t rows = result->side->rows.count;
	double offset = result->offset - leader->offset;
	result->cost = offset;
	result->interval = (struct tb_interval){ offset, offset };
	for (size_t i = 0; i < rows; i++) {
		struct tb_shift shift =
			shift_between(leader->side->rows.items[i], result->side->rows.items[i],
				      is_guest(leader) || is_guest(result), rules);
		result->cost += shift.estimate / (double)rows;
		result->interval.low += shift.interval.low / (double)rows;
		result->interval.high += shift.interval.high / (double)rows;
	}
}

static void set_against_first(struct results *results, const struct tb_rules *rules)
{
	results->items[0].cost = 0;
	results->items[0].interval = (struct tb_interval){ NAN, NAN };
	for (size_t i = 1; i < results->count; i++)
		set_against(&results->items[i], &results->items[0], rules);
}

/* The medians suggest the leader, and the tests have the last word. */
static void sort_results(struct results *results, const struct tb_rules *rules)
{
	TB_SORT(results, cheapest_first);
	set_against_first(results, rules);
	TB_SORT(results, cheapest_first);
	if (results->items[0].cost == 0 && isnan(results->items[0].interval.low))
		return;
	set_against_first(results, rules);
	qsort(results->items + 1, results->count - 1, sizeof(*results->items), cheapest_first);
}

static char *setting_of(const struct tb_work_side *side)
{
	const struct tb_row *first = side->rows.items[0];
	double least = NAN, most = NAN, copies = first->traits.copies;
	TB_EACH(row, &side->rows) {
		least = fmin(least, tb_row_threads(*row));
		most = fmax(most, tb_row_threads(*row));
	}
	if (tb_row_detail(first, TB_BEST_AT))
		return tb_strdup(tb_row_detail(first, TB_BEST_AT));
	if (first->traits.on_gpu)
		return side->devices > 1 ? tb_format("each of %g", side->devices) : NULL;
	if (isnan(most) || first->traits.card == TB_CARD_MEMORY_LATENCY)
		return NULL;
	if (copies > 1)
		return tb_format("%g × %g thread%s", copies, most, tb_plural(most));
	return least < most ? tb_format("%g-%g threads", least, most)
			    : tb_format("%g thread%s", most, tb_plural(most));
}

static struct tb_score score_of(const struct result *result)
{
	const struct tb_work_side *side = result->side;
	const struct tb_row *first = side->rows.items[0];
	double cost = mean_cost(side, side) - log(tb_work_done(first));
	struct tb_score score = {
		.name = tb_strdup(result->machine->side->short_name),
		.value = exp(first->better == TB_HIGHER ? -cost : cost),
		.unit = tb_strdup(first->unit),
		.setting = setting_of(side),
		.ratio = exp(result->cost),
		.interval = { exp(result->interval.low), exp(result->interval.high) },
	};
	TB_EACH(row, &side->rows)
		tb_strings_add(&score.rows, (*row)->id);
	return score;
}

/* Programs lie in other folders on other machines. */
static bool is_same_command(const struct tb_strings *a, const struct tb_strings *b)
{
	for (size_t i = 0; i < a->count && i < b->count; i++)
		if (!tb_equal(tb_base_name(a->items[i]), tb_base_name(b->items[i])))
			return false;
	return a->count == b->count;
}

/* A new string if the leader's lead over it may come from how the two were run; else NULL. */
static char *doubt_of(const struct result *result, const struct result *leader,
		      const struct tb_shared_work *work)
{
	const struct tb_report *report = result->machine->report;
	const char *name = result->machine->side->short_name;
	const struct tb_traits *traits = &result->side->rows.items[0]->traits;
	double tried = result->side->most_threads;
	double untried = fmin(report->machine.budget.threads, leader->side->most_threads) / tried;
	if (traits->is_users_program &&
	    !is_same_command(&report->run.command, &leader->machine->report->run.command))
		return tb_strdup("the commands differ");
	if (tb_was_under_load(report) && !traits->on_gpu &&
	    (result->cost < log(MOST_COST_OF_LOAD) || traits->card == TB_CARD_REGION))
		return tb_format("%s ran under load", name);
	if (work->is_throughput && !traits->on_gpu && untried > 1 && result->cost <= log(untried))
		return tb_format("%s ran on only %g thread%s", name, tried, tb_plural(tried));
	if (traits->card == TB_CARD_REGION &&
	    result->side->least_threads > fmax(2, tb_row_threads(leader->side->rows.items[0])))
		return tb_format("%s ran on no fewer than %g threads", name,
				 result->side->least_threads);
	return NULL;
}

static void name_winner(struct tb_work_ranking *ranking, const struct results *results,
			const struct tb_shared_work *work, double margin)
{
	const struct result *first = &results->items[0], *second = first + 1;
	bool is_clear = true;
	for (size_t i = 1; i < results->count; i++)
		is_clear &= !(results->items[i].interval.low <= 0);
	ranking->reason = doubt_of(second, first, work);
	/* A leader that was held back has won all the same, but has not tied. */
	if (!ranking->reason && second->cost <= margin)
		ranking->reason = doubt_of(first, second, work);
	if (!ranking->reason && isnan(second->interval.low))
		ranking->reason = tb_strdup("too few rounds");
	if (ranking->reason)
		ranking->outcome = tb_strdup("cannot tell");
	else if (second->cost <= margin)
		ranking->outcome = tb_strdup("tie");
	else if (!is_clear)
		ranking->outcome = tb_strdup("too close");
	else
		ranking->winner = tb_strdup(first->machine->side->short_name);
}

/* One run that went wrong does not hide how the others compare, but the win is only among those. */
static char *reason_for_win(const struct results *results, const struct tb_shared_work *work,
			    const struct tb_machine_entry *machines, bool for_the_money)
{
	const struct result *first = &results->items[0];
	for (size_t i = 2; i < results->count; i++) {
		char *doubt = doubt_of(&results->items[i], first, work);
		if (doubt) {
			tb_replace(&doubt, tb_format("but %s", doubt));
			return doubt;
		}
	}
	return for_the_money ? NULL : tb_advantages(first->side, first[1].side, machines);
}

struct tb_work_ranking tb_rank_machines(const struct tb_shared_work *work,
					const struct tb_machine_entry *machines,
					const struct tb_rules *rules, bool for_the_money)
{
	struct results results = { 0 };
	TB_EACH(side, &work->sides) {
		const struct tb_machine_entry *machine = &machines[side->report];
		double offset = offset_of(side, machine->side, for_the_money);
		*TB_PUSH(&results) = (struct result){ side, machine, offset,
						      mean_cost(side, work->sides.items) + offset };
	}
	bool sums_gpus = for_the_money && work->sides.items[0].rows.items[0]->traits.on_gpu;
	struct tb_work_ranking ranking = { .id = tb_strdup(work->id),
					   .title = sums_gpus ? tb_format("%s, times the GPUs",
									  work->title)
							      : tb_strdup(work->title),
					   .workload = tb_strdup(work->workload),
					   .own = work->is_own };
	if (results.count < 2) {
		free(results.items);
		return ranking;
	}
	sort_results(&results, rules);
	TB_EACH(result, &results)
		*TB_PUSH(&ranking.scores) = score_of(result);
	ranking.ratio = exp(results.items[1].cost);
	ranking.interval = ranking.scores.items[1].interval;
	name_winner(&ranking, &results, work, log1p(rules->margin));
	if (ranking.winner)
		ranking.reason = reason_for_win(&results, work, machines, for_the_money);
	free(results.items);
	return ranking;
}
