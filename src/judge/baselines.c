#include "judge/baselines.h"

#include <math.h>

#include "judge/history.h"
#include "judge/normalise.h"
#include "judge/pairs.h"

/* Choosing the base from the same runs that measure its noise uses up some of the level. */
static const double SHARE_OF_LEVEL = 0.3;

struct source {
	const struct tb_row *row;
	const char *when; /* its report was made */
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

static const char *date_of(const struct tb_report *report)
{
	return tb_text_or(report->created, "");
}

/* Those of one date keep the order in which they were given. */
static void sort_by_date(struct tb_reports *reports)
{
	for (size_t i = 1; i < reports->count; i++) {
		struct tb_report *report = reports->items[i];
		size_t at = i;
		for (; at > 0 && strcmp(date_of(reports->items[at - 1]), date_of(report)) > 0; at--)
			reports->items[at] = reports->items[at - 1];
		reports->items[at] = report;
	}
}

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
		     const char *when)
{
	struct tb_pairs pairs = { 0 };
	tb_pair_rows(&pairs, into, from, &(struct tb_pair){ 0 });
	TB_EACH(pair, &pairs) {
		double median = tb_row_median(pair->other);
		if (!(tb_row_median(pair->base) >= 0 && median >= 0) ||
		    !tb_rows_compare(pair->base, pair->other))
			continue;
		struct pool *pool = &pools->items[pair->base - into->items];
		*TB_PUSH(&pool->sources) = (struct source){ pair->other, when };
		TB_PUSH(&pool->history.runs)->value = tb_log_cost(pair->base, pair->other, median);
	}
	tb_pairs_free(&pairs);
}

static void pool_samples(struct pool *pool)
{
	const struct tb_history *history = &pool->history;
	struct tb_numbers samples = { 0 };
	for (size_t i = history->first; i < history->end; i++) {
		if (history->runs.items[i].is_wild)
			continue;
		const struct source *source = &pool->sources.items[i];
		if (history->has_risen && !pool->row->origin.since)
			pool->row->origin.since = source->when;
		TB_EACH(sample, &source->row->samples)
			*TB_PUSH(&samples) = tb_unit_factor(pool->row, source->row) * *sample;
	}
	free(pool->row->samples.items);
	pool->row->samples = samples;
}

static void pool_each(struct pools *pools, const struct tb_rules *rules)
{
	TB_EACH(pool, pools) {
		if (pool->sources.count) {
			tb_read_history(&pool->history, rules);
			pool_samples(pool);
		}
	}
}

static void set_least_changes(const struct pools *pools, const struct tb_rules *rules)
{
	struct tb_numbers deviations = { 0 };
	TB_EACH(pool, pools)
		if (pool->sources.count)
			*TB_PUSH(&deviations) = pool->history.noise.deviation;
	struct tb_noise usual = { tb_median(deviations.items, deviations.count),
				  deviations.count - 1 };
	double level = SHARE_OF_LEVEL * rules->level / (double)deviations.count;
	TB_EACH(pool, pools)
		if (pool->sources.count)
			pool->row->origin.least_change =
				tb_least_change(&pool->history, usual, level, rules);
	free(deviations.items);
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
	sort_by_date(baselines);
	struct tb_report *newest = newest_of(baselines);
	struct pools results = pools_for(&newest->results);
	struct pools references = pools_for(&newest->references);
	TB_EACH(each, baselines) {
		const struct tb_report *report = *each;
		/* Several tools write no date, so their files go by name. */
		const char *when = report->is_imported ? report->path : report->created;
		add_runs(&results, &newest->results, &report->results, when);
		add_runs(&references, &newest->references, &report->references, when);
	}
	pool_each(&results, rules);
	pool_each(&references, rules);
	set_least_changes(&results, rules);
	free_pools(&references);
	free_pools(&results);
	if (baselines->count > 1)
		tb_replace(&newest->label, tb_format("%zu baselines", baselines->count));
	return newest;
}
