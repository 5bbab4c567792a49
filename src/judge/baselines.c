#include "judge/baselines.h"

#include <math.h>

#include "judge/between_runs.h"
#include "judge/causes.h"
#include "judge/history.h"
#include "judge/normalise.h"
#include "judge/pairs.h"

/* Samples of zero would make a run's deviation all but infinite. */
static const double MOST_WITHIN = 1;

struct source {
	const struct tb_row *row;
	const char *when; /* its report was made */
	bool was_accepted;
};

/* One row of the newest baseline, and the same row in each baseline that has it. */
struct pool {
	struct tb_row *row;
	TB_VECTOR(struct source) sources; /* parallel to the history's runs */
	struct tb_history history;
};

struct pools {
	struct pool *items;
	size_t count;
};

/* A complete report goes before an incomplete one, whatever their dates. */
static struct tb_report *newest_of(const struct tb_reports *sorted)
{
	struct tb_report *newest = sorted->items[0];
	TB_EACH(report, sorted)
		if ((*report)->complete || !newest->complete)
			newest = *report;
	return newest;
}

static struct pools pools_for(struct tb_rows *rows)
{
	struct pools pools = { 0 };
	TB_EACH(row, rows)
		TB_PUSH(&pools)->row = row;
	return pools;
}

/* `pools` is parallel to `into`. */
static void add_runs(struct pools *pools, const struct tb_rows *into, const struct tb_rows *from,
		     const struct tb_report *report)
{
	/* Several tools write no date, so their files go by name. */
	const char *when = report->is_imported ? report->path : report->created;
	struct tb_pairs pairs = { 0 };
	tb_pair_rows(&pairs, into, from, &(struct tb_pair){ 0 });
	TB_EACH(pair, &pairs) {
		double median = tb_row_median(pair->other);
		if (!(tb_row_median(pair->base) >= 0 && median >= 0) ||
		    !tb_rows_compare(pair->base, pair->other))
			continue;
		struct pool *pool = &pools->items[pair->base - into->items];
		*TB_PUSH(&pool->sources) =
			(struct source){ pair->other, when,
					 tb_strings_has(&report->accepted, pair->other->id) };
	}
	tb_pairs_free(&pairs);
}

/* Gives the history a point for each run, and the row what those say of one run. */
static void measure_runs(struct pool *pool, struct tb_row_origin *origin)
{
	TB_VECTOR(struct tb_costs) runs = { 0 };
	struct tb_numbers deviations = { 0 };
	double squares = 0, inverse_rounds = 0;
	TB_EACH(source, &pool->sources)
		*TB_PUSH(&runs) = tb_costs_of(pool->row, source->row);
	tb_adjust_runs(runs.items, runs.count);
	TB_EACH(run, &runs) {
		double deviation = tb_winsorized_deviation(run->logs.items, run->logs.count);
		TB_PUSH(&pool->history.runs)->value =
			tb_trimmed_mean(run->logs.items, run->logs.count);
		*TB_PUSH(&deviations) = deviation;
		inverse_rounds += 1 / (double)run->logs.count;
		squares += pow(fmin(deviation, MOST_WITHIN), 2) / (double)runs.count;
		free(run->logs.items);
	}
	origin->within_runs = tb_median(deviations.items, deviations.count);
	origin->widest_within = sqrt(squares);
	origin->rounds = (double)runs.count / inverse_rounds;
	free(deviations.items);
	free(runs.items);
}

static void pool_samples(struct pool *pool)
{
	const struct tb_history *history = &pool->history;
	struct tb_row *row = pool->row;
	struct tb_row_runs runs = { 0 };
	double squares = 0;
	row->samples.count = 0;
	tb_readings_free(&row->readings);
	for (size_t i = history->first; i < history->end; i++) {
		if (history->runs.items[i].is_wild)
			continue;
		const struct source *source = &pool->sources.items[i];
		size_t count = source->row->samples.count;
		if (history->has_risen && !row->origin.since)
			row->origin.since = source->when;
		TB_EACH(sample, &source->row->samples)
			*TB_PUSH(&row->samples) = tb_unit_factor(row, source->row) * *sample;
		tb_readings_extend(&row->readings, &source->row->readings, 0, count);
		squares += pow((double)count, 2);
		*TB_PUSH(&runs) = source->row;
	}
	tb_pool_counters(row, &runs);
	free(runs.items);
	/* Kish's effective count, since a run with more rounds weighs more. */
	row->origin.runs = pow((double)row->samples.count, 2) / squares;
}

static void pool_each(struct pools *pools, const struct tb_rules *rules)
{
	TB_EACH(pool, pools) {
		struct tb_row_origin *origin = &pool->row->origin;
		if (pool->sources.count == 0)
			continue;
		measure_runs(pool, origin);
		for (size_t i = 0; i < pool->sources.count; i++)
			if (pool->sources.items[i].was_accepted)
				tb_accept_run(&pool->history, i);
		tb_read_history(
			&pool->history,
			fmax(TB_USUAL_SPREAD, TB_BETWEEN_PER_WITHIN * origin->widest_within),
			rules);
		origin->baselines = pool->sources.count;
		origin->between_runs = pool->history.noise;
		pool_samples(pool);
	}
}

static void free_pools(struct pools *pools)
{
	TB_EACH(pool, pools) {
		free(pool->sources.items);
		free(pool->history.runs.items);
	}
	free(pools->items);
}

struct tb_report *tb_pool_baselines(struct tb_reports *baselines, const struct tb_rules *rules)
{
	tb_sort_by_date(baselines);
	struct tb_report *base = tb_report_copy(newest_of(baselines));
	struct pools results = pools_for(&base->results);
	struct pools references = pools_for(&base->references);
	TB_EACH(each, baselines) {
		const struct tb_report *report = *each;
		add_runs(&results, &base->results, &report->results, report);
		add_runs(&references, &base->references, &report->references, report);
	}
	pool_each(&results, rules);
	pool_each(&references, rules);
	free_pools(&references);
	free_pools(&results);
	if (baselines->count > 1)
		tb_replace(&base->label, tb_format("%zu baselines", baselines->count));
	return base;
}
