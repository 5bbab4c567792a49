/* The part of the card that says what each runtime's tasks, regions and wake-ups cost. */
#include <math.h>

#include "advice/card_figure.h"
#include "advice/lookups.h"
#include "util/number.h"

static bool is_cost_of(const struct tb_row *row, const char *runtime, enum tb_card_part part)
{
	return row->status == TB_OK && row->traits.card == part &&
	       tb_equal(tb_runtime_of(row), runtime);
}

static double distance_from_budget(const struct tb_row *row, const struct tb_report *report)
{
	return fabs(log(tb_row_threads(row) / fmax(1, report->machine.budget.threads)));
}

/* A region that the caller finished alone shows nothing of what forking costs. */
static bool is_better_source(const struct tb_row *row, const struct tb_row *other,
			     const struct tb_report *report)
{
	if (!other || row->axes.count != other->axes.count)
		return tb_is_plainer(row, other);
	if (tb_row_threads(row) != tb_row_threads(other))
		return distance_from_budget(row, report) < distance_from_budget(other, report);
	if (tb_row_stayed_on_caller(row) != tb_row_stayed_on_caller(other))
		return tb_row_stayed_on_caller(other);
	return row->traits.grain < other->traits.grain;
}

/* NULL if there is none. */
static const struct tb_row *row_for(const struct tb_report *report, const char *runtime,
				    enum tb_card_part part)
{
	const struct tb_row *found = NULL;
	TB_EACH(row, &report->results)
		if (is_cost_of(row, runtime, part) && is_better_source(row, found, report))
			found = row;
	return found;
}

static struct tb_figure *add_cost(struct tb_card *card, const char *id, const char *topic,
				  const struct tb_row *row)
{
	const char *runtime = tb_runtime_of(row);
	struct tb_figure *figure = tb_add_figure(card, tb_format("%s-%s", id, runtime),
						 tb_format("%s, %s", topic, runtime));
	figure->topic = tb_strdup(topic);
	figure->runtime = tb_strdup(runtime);
	tb_take_median(figure, row);
	return figure;
}

static void add_launch(struct tb_card *card, const struct tb_row *row)
{
	struct tb_figure *figure = add_cost(card, "task-launch", "Task launch", row);
	if (tb_row_ran_inline(row))
		figure->note = tb_format("ran %s of its tasks inline, without queueing them",
					 tb_show_share(tb_row_counter(row, TB_INLINE_SHARE)).text);
}

static double overhead_in(double region_ns, const struct tb_row *row)
{
	double overhead = region_ns - tb_row_counter(row, TB_SERIAL_NS) / tb_row_threads(row);
	return overhead < 0 ? 0 : overhead;
}

/* Makes it that multiple of what the row's regions took beyond their work. */
static void keep_overhead(struct tb_figure *figure, const struct tb_row *row, double times)
{
	double *values[] = { &figure->value, &figure->interval.low, &figure->interval.high,
			     &figure->peaks.low, &figure->peaks.high };
	for (size_t i = 0; i < TB_COUNT(values); i++)
		*values[i] = times * overhead_in(*values[i], row);
}

/* On n threads, work w takes w / n + overhead, which is under w from overhead × n / (n - 1). */
static void add_region(struct tb_card *card, const struct tb_row *row)
{
	double threads = tb_row_threads(row);
	struct tb_figure *figure = add_cost(card, "parallel-region", "Parallel region", row);
	keep_overhead(figure, row, 1);
	if (tb_row_stayed_on_caller(row))
		figure->note = tb_strdup("never really forked: the caller ran most of each region");
	else
		keep_overhead(add_cost(card, "smallest-work", "Smallest work to split", row), row,
			      threads / (threads - 1));
}

static void add_runtime(struct tb_card *card, const struct tb_report *report, const char *runtime)
{
	const struct tb_row *launch = row_for(report, runtime, TB_CARD_LAUNCH);
	const struct tb_row *wake = row_for(report, runtime, TB_CARD_WAKE);
	const struct tb_row *region = row_for(report, runtime, TB_CARD_REGION);
	if (launch)
		add_launch(card, launch);
	if (wake)
		add_cost(card, "wake-up", "Wake-up", wake);
	if (region && tb_row_threads(region) > 1 && tb_row_counter(region, TB_SERIAL_NS) >= 0)
		add_region(card, region);
}

void tb_add_runtime_costs(struct tb_card *card, const struct tb_report *report)
{
	struct tb_strings runtimes = { 0 };
	TB_EACH(row, &report->results)
		if (tb_runtime_of(row) && tb_standing_of(row) == TB_DEPLOYABLE)
			tb_strings_add_once(&runtimes, tb_runtime_of(row));
	TB_EACH(runtime, &runtimes)
		add_runtime(card, report, *runtime);
	tb_strings_free(&runtimes);
}
