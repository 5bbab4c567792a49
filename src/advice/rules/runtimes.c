/* Findings about the task runtimes in the suite: the fastest, and when threads pay. */
#include <math.h>

#include "advice/lookups.h"
#include "advice/rule.h"
#include "report/choice.h"

/* A task this many times as long as its launch loses under a tenth to it. */
enum { WORK_OVER_LAUNCH = 10 };
/* Threads have paid off when they are this many times as fast as a plain loop. */
static const double PAYING_GAIN = 1.1;

static bool is_deployable(const struct tb_row *row)
{
	return row->status == TB_OK && tb_standing_of(row) == TB_DEPLOYABLE;
}

static double threads_if_ranked(const struct tb_row *row)
{
	return row->traits.card == TB_CARD_LAUNCH && is_deployable(row) ? tb_row_threads(row) : NAN;
}

/* The runtimes that did the same work. A task that ran inline was never launched. */
struct field {
	TB_VECTOR(const struct tb_row *) queueing;
	const struct tb_row *best;
	struct tb_text inlining; /* the names of the others */
	size_t count;
};

static struct field field_of(const struct tb_report *report, const struct tb_row *like)
{
	struct field field = { 0 };
	TB_EACH(row, &report->results) {
		if (!is_deployable(row) ||
		    !tb_same_but_for(row->id, like->id, like->traits.runtime_axis))
			continue;
		field.count++;
		if (tb_row_ran_inline(row)) {
			tb_text_separate(&field.inlining, " and ");
			tb_text_add(&field.inlining, "%s", tb_runtime_of(row));
			continue;
		}
		*TB_PUSH(&field.queueing) = row;
		if (!field.best || tb_median_ratio(row, field.best) > 1)
			field.best = row;
	}
	return field;
}

/* The fastest that the best did not clearly beat, or NULL. */
static const struct tb_row *close_second(const struct field *field)
{
	const struct tb_row *second = NULL;
	TB_EACH(row, &field->queueing)
		if (*row != field->best && !tb_beats(field->best, *row, field->queueing.count) &&
		    (!second || tb_median_ratio(*row, second) > 1))
			second = *row;
	return second;
}

static void name_fastest(const struct field *field, struct tb_finder *out)
{
	const struct tb_row *best = field->best;
	const struct tb_row *second = close_second(field);
	struct tb_shown cost = tb_show_quantity(tb_row_median(best), best->unit);
	double threads = tb_row_threads(best);
	struct tb_text message = { 0 };
	tb_text_add(&message, "at %g thread%s, ", threads, tb_plural(threads));
	if (second)
		tb_text_add(&message,
			    "%s and %s launch tasks with no measurable difference: %s and %s each",
			    tb_runtime_of(best), tb_runtime_of(second), cost.text,
			    tb_show_quantity(tb_row_median(second), second->unit).text);
	else if (field->queueing.count > 1)
		tb_text_add(&message,
			    "%s launches tasks fastest of %zu deployable runtimes: %s each",
			    tb_runtime_of(best), field->queueing.count, cost.text);
	else
		tb_text_add(&message, "only %s queued its tasks, at %s each", tb_runtime_of(best),
			    cost.text);
	if (field->inlining.data)
		tb_text_add(&message, "; %s ran many of them inline, which is no launch",
			    field->inlining.data);
	tb_found(out, TB_INFO, "%s", message.data);
	tb_fix(out, "give each task at least %s of work",
	       tb_show_quantity(WORK_OVER_LAUNCH * tb_row_median(best), best->unit).text);
	free(message.data);
}

void tb_rule_fastest_runtime(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *widest = tb_top_row(report, threads_if_ranked, 1);
	if (!widest)
		return;
	struct field field = field_of(report, widest);
	if (field.count > 1 && field.best)
		name_fastest(&field, out);
	free(field.queueing.items);
	free(field.inlining.data);
}

static double gain_over_loop(const struct tb_row *row)
{
	return tb_row_counter(row, TB_SERIAL_NS) / tb_row_median(row);
}

static bool pays_off(const struct tb_row *row)
{
	return tb_standing_of(row) != TB_REFERENCE_LINE && tb_row_threads(row) > 1 &&
	       gain_over_loop(row) > PAYING_GAIN &&
	       tb_row_interval(row).high < tb_row_counter(row, TB_SERIAL_NS);
}

static bool pays_sooner(const struct tb_row *row, const struct tb_row *other)
{
	if (row->traits.grain != other->traits.grain)
		return row->traits.grain < other->traits.grain;
	return gain_over_loop(row) > gain_over_loop(other);
}

void tb_rule_paying_grain(const struct tb_report *report, struct tb_finder *out)
{
	const struct tb_row *first = NULL;
	TB_EACH(row, &report->results)
		if (pays_off(row) && (!first || pays_sooner(row, first)))
			first = row;
	if (!first)
		return;
	tb_found(out, TB_INFO,
		 "the smallest grain at which threads clearly paid off is %s of work: %s ran %.2f "
		 "times "
		 "as fast as a plain loop",
		 tb_show_quantity(tb_row_counter(first, TB_SERIAL_NS), "ns").text,
		 tb_case_in_words(out, first), gain_over_loop(first));
	tb_fix(out, "run shorter loops on one thread; sweep --axis grain=256-64Ki:x2 for a finer "
		    "answer");
}
