#include "advice/recommend.h"

#include "advice/lookups.h"
#include "advice/scaling_limit.h"
#include "advice/speedup.h"
#include "report/choice.h"
#include "report/id.h"
#include "util/index.h"

/* The new recommendation, which stays where it is until the next is added. */
static struct tb_recommendation *recommend(struct tb_report *report, const char *id,
					   const struct tb_series *curve, const char *axis,
					   double margin)
{
	struct tb_choice choice = tb_choose_by(curve, margin);
	const struct tb_row *enough = choice.row;
	struct tb_gain gain = tb_gain_of(enough, tb_series_first(curve));
	struct tb_recommendation *advice = TB_PUSH(&report->recommendations);
	tb_record_start(&tb_recommendation_type, advice);
	advice->id = tb_strdup(id);
	advice->benchmark = tb_strdup(enough->benchmark);
	advice->axis = tb_strdup(axis);
	advice->value = tb_dict_number(&enough->axes, axis);
	advice->best = tb_dict_number(&tb_series_best(curve)->axes, axis);
	advice->least = tb_dict_number(&tb_series_first(curve)->axes, axis);
	advice->gain = gain.estimate;
	advice->interval = gain.interval;
	advice->note = tb_choice_in_words(&choice, curve, axis);
	advice->cannot_tell = choice.cannot_tell;
	if (enough->title)
		advice->title = tb_curve_in_words(enough, axis);
	return advice;
}

/* Of those that differ only in their threads, the text shows the first, and each change. */
static void recommend_streams(struct tb_report *report, double margin)
{
	struct tb_series_list curves = tb_series_along(&report->results, TB_STREAMS);
	struct tb_dict latest = { 0 };
	TB_EACH(curve, &curves) {
		if (curve->rows.count < 2)
			continue;
		struct tb_recommendation *advice =
			recommend(report, curve->id, curve, TB_STREAMS, margin);
		char *work = tb_id_without(curve->id, TB_THREADS);
		advice->headline = advice->value != tb_dict_number(&latest, work);
		tb_dict_set_number(&latest, work, advice->value);
		free(work);
	}
	tb_dict_free(&latest);
	tb_series_list_free(&curves);
}

static enum tb_standing standing_of(const struct tb_series *curve)
{
	return tb_standing_of(tb_series_first(curve));
}

/* It was fast by not using its threads. */
static bool is_unfair(const struct tb_row *row)
{
	return tb_row_ran_inline(row) || tb_row_stayed_on_caller(row);
}

static bool is_better_choice(const struct tb_series *curve, const struct tb_series *rival)
{
	if (standing_of(curve) != standing_of(rival))
		return standing_of(curve) > standing_of(rival);
	const struct tb_row *best = tb_series_best(curve);
	const struct tb_row *rivals_best = tb_series_best(rival);
	if (is_unfair(best) != is_unfair(rivals_best))
		return is_unfair(rivals_best);
	return tb_beats(best, rivals_best, 1);
}

/* Whether its count is the middle one of its benchmark's, among `count` from `first` on. */
static bool has_middle_count(const struct tb_recommendation *advice,
			     const struct tb_recommendation *first, size_t count)
{
	size_t siblings = 0;
	size_t before = 0;
	for (const struct tb_recommendation *other = first; other < first + count; other++) {
		if (!tb_equal(other->benchmark, advice->benchmark))
			continue;
		siblings++;
		if (other->value < advice->value ||
		    (other->value == advice->value && other < advice))
			before++;
	}
	return before == siblings / 2;
}

/* One curve stands for each benchmark. All those of the user's program are shown. */
static void mark_headlines(struct tb_report *report, size_t first)
{
	struct tb_recommendation *all = report->recommendations.items;
	size_t end = report->recommendations.count;
	for (size_t i = first; i < end; i++)
		all[i].headline = report->run.command.count > 0 ||
				  has_middle_count(&all[i], all + first, end - first);
}

static void recommend_threads_for(struct tb_report *report, const char *work,
				  const struct tb_series *curve, double margin)
{
	struct tb_recommendation *advice = recommend(report, work, curve, TB_THREADS, margin);
	advice->pool = tb_strdup(tb_runtime_of(tb_series_first(curve)));
	advice->rule_of_thumb = report->machine.budget.threads;
	advice->stack = tb_speedup_stack_of(report, curve);
	tb_explain_limit(advice, curve, &report->machine.budget);
	if (tb_series_first(curve)->traits.is_users_program)
		advice->serial_fraction =
			tb_serial_fraction(curve, report->machine.budget.max_threads);
}

/* Of the curves that differ only in their runtime, the best that users can deploy counts. */
static void recommend_threads(struct tb_report *report, double margin)
{
	struct tb_series_list curves = tb_series_along(&report->results, TB_THREADS);
	TB_VECTOR(const struct tb_series *) chosen = { 0 };
	struct tb_index works = { 0 };
	TB_EACH(curve, &curves) {
		if (curve->rows.count < 2 || standing_of(curve) == TB_REFERENCE_LINE ||
		    tb_series_first(curve)->traits.has_no_best_count)
			continue;
		char *work = tb_id_without(curve->id, tb_series_first(curve)->traits.runtime_axis);
		size_t number = tb_index_add(&works, work);
		free(work);
		if (number >= chosen.count)
			*TB_PUSH(&chosen) = curve;
		else if (is_better_choice(curve, chosen.items[number]))
			chosen.items[number] = curve;
	}
	size_t first = report->recommendations.count;
	for (size_t i = 0; i < chosen.count; i++)
		recommend_threads_for(report, works.keys.items[i], chosen.items[i], margin);
	mark_headlines(report, first);
	tb_index_free(&works);
	free(chosen.items);
	tb_series_list_free(&curves);
}

void tb_recommend(struct tb_report *report, double margin)
{
	recommend_streams(report, margin);
	recommend_threads(report, margin);
}
