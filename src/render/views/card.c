/* The machine's card, alone or beside those of other machines. */
#include <math.h>

#include "render/comparisons.h"
#include "render/views/views.h"
#include "util/index.h"
#include "util/number.h"

/* A new string. */
static char *show_value(const struct tb_figure *figure)
{
	if (figure->peaks.low > 0)
		return tb_format("%s or %s", tb_show_quantity(figure->peaks.low, figure->unit).text,
				 tb_show_quantity(figure->peaks.high, figure->unit).text);
	bool is_count = tb_equal(figure->unit, TB_THREADS) || tb_equal(figure->unit, TB_STREAMS);
	return tb_strdup(is_count ? tb_show_exact(figure->value).text
				  : tb_show_quantity(figure->value, figure->unit).text);
}

static struct tb_shown show_spread(const struct tb_figure *figure)
{
	double reach =
		fmax(figure->interval.high - figure->value, figure->value - figure->interval.low);
	return tb_show_spread(figure->value > 0 && !(figure->peaks.low > 0) ? reach / figure->value
									    : NAN);
}

/* A new string, or NULL for no figure. */
static char *show_figure(const struct tb_figure *figure)
{
	if (!figure)
		return NULL;
	char *text = show_value(figure);
	tb_replace(&text, tb_format("%s %s", text, show_spread(figure).text));
	return tb_trim(text);
}

static bool is_of_runtime(const struct tb_figure *figure)
{
	return figure->runtime && figure->topic;
}

static void add_machine_figures(struct tb_document *document, const struct tb_card *card)
{
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, NULL, TB_LEFT);
	tb_table_column(table, NULL, TB_RIGHT);
	tb_table_column(table, NULL, TB_RIGHT);
	tb_table_column(table, NULL, TB_LEFT);
	TB_EACH(figure, card) {
		if (is_of_runtime(figure))
			continue;
		tb_table_cell(table, figure->title);
		tb_table_take(table, show_value(figure));
		tb_table_cell(table, show_spread(figure).text);
		tb_table_cell(table, figure->note);
	}
}

static const struct tb_figure *cost_of(const struct tb_card *card, const char *topic,
				       const char *runtime)
{
	TB_EACH(figure, card)
		if (tb_equal(figure->topic, topic) && tb_equal(figure->runtime, runtime))
			return figure;
	return NULL;
}

/* A new string. The costs are all from one count of threads, unless a case failed. */
static char *costs_heading(const struct tb_report *report)
{
	double threads = NAN;
	TB_EACH(figure, &report->summary) {
		if (!is_of_runtime(figure))
			continue;
		TB_EACH(row, &report->results) {
			if (!tb_strings_has(&figure->rows, row->id))
				continue;
			if (!isnan(threads) && threads != tb_row_threads(row))
				return tb_strdup("Costs");
			threads = tb_row_threads(row);
		}
	}
	return isnan(threads) ? tb_strdup("Costs")
			      : tb_format("Costs on %g thread%s", threads, tb_plural(threads));
}

static void add_runtime_figures(struct tb_document *document, const struct tb_report *report)
{
	const struct tb_card *card = &report->summary;
	struct tb_index topics = { 0 };
	struct tb_index runtimes = { 0 };
	TB_EACH(figure, card) {
		if (is_of_runtime(figure)) {
			tb_index_add(&topics, figure->topic);
			tb_index_add(&runtimes, figure->runtime);
		}
	}
	struct tb_table *table = tb_document_table(document);
	char *heading = costs_heading(report);
	tb_table_column(table, heading, TB_LEFT);
	free(heading);
	TB_EACH(runtime, &runtimes.keys)
		tb_table_column(table, *runtime, TB_RIGHT);
	TB_EACH(topic, &topics.keys) {
		tb_table_cell(table, *topic);
		TB_EACH(runtime, &runtimes.keys)
			tb_table_take(table, show_figure(cost_of(card, *topic, *runtime)));
	}
	tb_index_free(&runtimes);
	tb_index_free(&topics);
	TB_EACH(figure, card)
		if (is_of_runtime(figure) && figure->note)
			tb_document_add(document, TB_PARAGRAPH, "%s %s.", figure->runtime,
					figure->note);
}

static void explain_missing_counts(struct tb_document *document, const struct tb_report *report)
{
	TB_EACH(figure, &report->summary)
		if (tb_equal(figure->unit, TB_THREADS))
			return;
	const char *why = "that takes several counts, with at least 3 rounds of each";
	if (report->machine.budget.max_threads == 1)
		why = "this process may use only one CPU";
	else if (!report->run.default_threads && report->run.rounds >= TB_FEWEST_FOR_INTERVAL)
		why = "that takes several counts; leave out --threads";
	tb_document_add(document, TB_PARAGRAPH, "Cannot tell how many threads pay, because %s.",
			why);
}

void tb_view_card(struct tb_document *document, const struct tb_report *report)
{
	size_t first = document->count;
	char *machine = tb_describe_machine(&report->machine);
	tb_document_add(document, TB_HEADING, "%s", tb_text_or(machine, "An unknown machine"));
	free(machine);
	explain_missing_counts(document, report);
	add_machine_figures(document, &report->summary);
	add_runtime_figures(document, report);
	tb_document_mark_from(document, first, TB_LEADS);
}

void tb_view_cards(struct tb_document *document, const struct tb_report *report)
{
	struct tb_index ids = { 0 };
	TB_VECTOR(const struct tb_figure *) firsts = { 0 };
	TB_EACH(side, &report->reports)
		TB_EACH(figure, &side->summary)
			if (figure->id && tb_index_add(&ids, figure->id) == firsts.count)
				*TB_PUSH(&firsts) = figure;
	if (firsts.count)
		tb_document_add(document, TB_HEADING, "The machines side by side");
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "", TB_LEFT);
	TB_EACH(side, &report->reports)
		tb_table_column(table, tb_short_name(side), TB_RIGHT);
	TB_EACH(first, &firsts) {
		tb_table_cell(table, (*first)->title);
		TB_EACH(side, &report->reports)
			tb_table_take(table,
				      show_figure(tb_figure_named(&side->summary, (*first)->id)));
	}
	TB_EACH(side, &report->reports)
		TB_EACH(figure, &side->summary)
			if (is_of_runtime(figure) && figure->note)
				tb_document_add(document, TB_PARAGRAPH, "On %s, %s %s.",
						tb_short_name(side), figure->runtime, figure->note);
	free(firsts.items);
	tb_index_free(&ids);
}
