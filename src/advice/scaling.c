/* How many threads to use, and why more stop helping. */
#include <math.h>

#include "advice/advice.h"
#include "report/id.h"
#include "util/index.h"
#include "util/number.h"

struct limit {
	const char *name;
	char *evidence;
};

static struct limit limit_in_the_machine(const struct tb_row *row, const cJSON *budget)
{
	double threads = tb_json_number(row->axes, "threads") *
			 fmax(1, tb_json_number(row->axes, "workers"));
	double throttled = tb_json_number(row->counters, "throttled_share"),
	       waiting = tb_json_number(row->counters, "cpu_wait_share");
	double fast = tb_json_number(budget, "preferred_cores"),
	       cores = tb_json_number(budget, "allowed_cores"),
	       cpus = tb_json_number(budget, "allowed_cpus");
	if (throttled >= 0.1)
		return (struct limit){ "quota throttling",
				       tb_format("%s of periods at %g threads",
						 tb_show_share(throttled).text, threads) };
	if (waiting >= 0.2)
		return (struct limit){ "waiting for a CPU",
				       tb_format("%s of the time at %g threads",
						 tb_show_share(waiting).text, threads) };
	/* The layout explains a plateau only if those threads really ran at once. */
	double used = tb_json_number(row->counters, "cpus_used");
	if (threads > cores && cpus > cores && used > cores)
		return (struct limit){ "SMT siblings",
				       tb_format("%g threads share %g cores", threads, cores) };
	if (threads > fast && cores > fast && used > fast)
		return (struct limit){ "efficiency cores",
				       tb_format("%g threads outnumber the %g performance cores",
						 threads, fast) };
	return (struct limit){ 0 };
}

static struct limit limit_in_the_work(const struct tb_row *row)
{
	double threads = tb_json_number(row->axes, "threads"), median = tb_row_median(row);
	double serial = tb_json_number(row->counters, "serial_ns"),
	       ran = tb_json_number(row->counters, "threads_ran"),
	       used = tb_json_number(row->counters, "cpus_used");
	if (tb_equal(row->benchmark, "triad") && used >= 0.8 * threads)
		return (struct limit){ "memory bandwidth",
				       tb_format("%g busy threads got %s", threads,
						 tb_show_quantity(median, row->unit).text) };
	if (median > 2 * serial / threads)
		return (struct limit){ "too fine a grain",
				       tb_format("each thread has %s of work in a region of %s",
						 tb_show_quantity(serial / threads, "ns").text,
						 tb_show_quantity(median, "ns").text) };
	if (tb_equal(row->benchmark, "launch"))
		return (struct limit){ "too fine a grain", tb_strdup("the tasks are empty") };
	if (ran < threads)
		return (struct limit){ "too fine a grain",
				       tb_format("the library used %g of %g threads", ran,
						 threads) };
	return (struct limit){ "unclear", NULL };
}

static void explain(cJSON *advice, const struct tb_series *series, const cJSON *budget)
{
	const struct tb_row *const *next = series->rows.items, *const *end =
								       next + series->rows.count;
	while (*next++ != tb_series_enough(series))
		continue;
	struct limit limit =
		next < end ? limit_in_the_machine(*next, budget)
			   : (struct limit){ "nothing, up to the largest count measured", NULL };
	if (!limit.name)
		limit = limit_in_the_work(*next);
	tb_json_set_number(advice, "rule_of_thumb", tb_json_number(budget, "threads"));
	tb_json_set_text(advice, "limit", limit.name);
	tb_json_take_text(advice, "evidence", limit.evidence);
}

static int standing(const struct tb_series *series)
{
	return tb_pool_standing(series->rows.items[0]);
}

static bool is_better_choice(const struct tb_series *series, const struct tb_series *rival)
{
	if (!rival || standing(series) != standing(rival))
		return !rival || standing(series) > standing(rival);
	return tb_row_gain(tb_series_best(series), tb_series_best(rival)) > 1;
}

/* The curve with the middle count stands for its benchmark. A user's own curves all stand. */
static void mark_headlines(cJSON *first)
{
	for (cJSON *advice = first; advice; advice = advice->next) {
		size_t all = 0, before = 0;
		bool passed = false;
		for (const cJSON *other = first; other; other = other->next) {
			double order =
				tb_json_number(other, "value") - tb_json_number(advice, "value");
			bool sibling = tb_equal(tb_json_text(other, "benchmark"),
						tb_json_text(advice, "benchmark"));
			passed |= other == advice;
			all += sibling;
			before += sibling && (order < 0 || (order == 0 && !passed));
		}
		tb_json_set_bool(advice, "headline",
				 before == all / 2 ||
					 tb_equal(tb_json_text(advice, "benchmark"), "command"));
	}
}

void tb_rule_best_threads(struct tb_report *report)
{
	struct tb_series_list curves = tb_series_along(&report->results, "threads");
	const struct tb_series **chosen = tb_alloc(curves.count, sizeof(*chosen));
	struct tb_index works = { 0 };
	cJSON *first = NULL;
	TB_EACH(curve, &curves) {
		if (curve->rows.count < 2 || standing(curve) == 0)
			continue;
		char *work = tb_equal(curve->rows.items[0]->benchmark, "command")
				     ? tb_strdup(curve->id)
				     : tb_id_without(curve->id, "pool");
		const struct tb_series **rival = &chosen[tb_index_add(&works, work)];
		*rival = is_better_choice(curve, *rival) ? curve : *rival;
		free(work);
	}
	for (size_t i = 0; i < works.keys.count && chosen[i]; i++) {
		cJSON *advice = tb_recommend(report, chosen[i], "threads");
		tb_json_set_text(advice, "id", works.keys.items[i]);
		tb_json_set_text(advice, "pool",
				 tb_json_text(chosen[i]->rows.items[0]->axes, "pool"));
		explain(advice, chosen[i], tb_json_at(tb_report_machine(report), "budget"));
		if (tb_json_at(report->json, "run.command"))
			tb_recommend_for_program(report, chosen[i], advice);
		first = first ? first : advice;
	}
	mark_headlines(first);
	tb_index_free(&works);
	free(chosen);
	tb_series_list_free(&curves);
}
