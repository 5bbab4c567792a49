/* The buyer's answer: the winner of each kind of work, then the figures and what differs. */
#include <math.h>

#include "render/comparisons.h"
#include "render/views/views.h"
#include "util/number.h"

/* With more machines than this, each has a line and not a column. */
enum { MOST_COLUMNS = 3 };

static char *show_ratio(const struct tb_work_ranking *ranking)
{
	struct tb_text text = { 0 };
	tb_text_add(&text, "%s×", tb_show_number(ranking->ratio).text);
	if (ranking->interval.low > 0)
		tb_text_add(&text, " (%.*f-%.*f)", ranking->ratio < 10 ? 2 : 0,
			    ranking->interval.low, ranking->ratio < 10 ? 2 : 0,
			    ranking->interval.high);
	return text.data;
}

static const char *name_at(const struct tb_work_ranking *ranking, size_t place)
{
	return place < ranking->scores.count ? tb_text_or(ranking->scores.items[place].name, "?")
					     : "?";
}

/* Both lists are in one order, so the search goes on from the last match. */
static const struct tb_work_ranking *next_named(const struct tb_work_rankings *rankings,
						size_t *from, const char *id)
{
	for (; *from < rankings->count; ++*from)
		if (tb_equal(rankings->items[*from].id, id))
			return &rankings->items[*from];
	return NULL;
}

static const char *result_of(const struct tb_work_ranking *ranking)
{
	return tb_text_or(ranking->winner, tb_text_or(ranking->outcome, "?"));
}

static void add_close_ones(struct tb_text *text, const struct tb_work_ranking *ranking)
{
	size_t more = 0;
	for (size_t i = 2; i < ranking->scores.count; i++)
		more += ranking->scores.items[i].interval.low <= 1;
	tb_text_add(text, "between %s%s%s", name_at(ranking, 0), more ? ", " : " and ",
		    name_at(ranking, 1));
	if (more)
		tb_text_add(text, " and %zu more", more);
}

/* `by_speed` is the same work's ranking without the prices, which may be itself. */
static char *remark_on(const struct tb_work_ranking *ranking,
		       const struct tb_work_ranking *by_speed, bool names_second)
{
	struct tb_text text = { 0 };
	if (ranking->winner && names_second)
		tb_text_add(&text, "over %s", name_at(ranking, 1));
	else if (!ranking->winner && !ranking->reason && names_second)
		add_close_ones(&text, ranking);
	else if (!ranking->winner && !ranking->reason && !tb_equal(ranking->outcome, "tie"))
		tb_text_add(&text, "%s leads", name_at(ranking, 0));
	if (ranking->reason) {
		tb_text_separate(&text, "; ");
		tb_text_add(&text, "%s", ranking->reason);
	}
	if (by_speed && (ranking->winner || !ranking->reason) &&
	    !tb_equal(result_of(by_speed), result_of(ranking))) {
		tb_text_separate(&text, "; ");
		if (by_speed->winner)
			tb_text_add(&text, "the price changes this: %s is faster",
				    by_speed->winner);
		else if (ranking->winner)
			tb_text_add(&text, "the price decides this");
	}
	return text.data;
}

/* The user's own works come first, and may be thousands. */
static bool is_shown(const struct tb_work_rankings *rankings, const struct tb_work_ranking *ranking,
		     size_t most)
{
	return !ranking->own || (size_t)(ranking - rankings->items) < most;
}

static void add_winners(struct tb_document *document, const struct tb_report *report,
			const struct tb_work_rankings *rankings, size_t most)
{
	struct tb_table *table = tb_document_table(document);
	size_t next = 0;
	tb_table_columns(table, "work|winner|>by (95%)|note");
	TB_EACH(ranking, rankings) {
		if (!is_shown(rankings, ranking, most))
			continue;
		tb_table_cell(table, ranking->title);
		tb_table_cell(table, result_of(ranking));
		tb_table_take(table, show_ratio(ranking));
		const struct tb_work_ranking *by_speed =
			next_named(&report->hardware, &next, ranking->id);
		tb_table_take(table, remark_on(ranking, by_speed, report->reports.count > 2));
	}
}

static void add_rest(struct tb_document *document, const struct tb_work_rankings *rankings,
		     const struct tb_side_list *sides, size_t most)
{
	struct tb_text wins = { 0 };
	size_t hidden = 0;
	TB_EACH(ranking, rankings)
		hidden += !is_shown(rankings, ranking, most);
	TB_EACH(side, sides) {
		size_t count = 0;
		TB_EACH(ranking, rankings)
			count += !is_shown(rankings, ranking, most) &&
				 tb_equal(ranking->winner, (*side)->short_name);
		if (count)
			tb_text_add(&wins, "; %s wins %zu", (*side)->short_name, count);
	}
	if (hidden)
		tb_document_add(document, TB_PARAGRAPH, "There %s %zu more%s.",
				hidden == 1 ? "is" : "are", hidden, tb_text_or(wins.data, ""));
	free(wins.data);
}

static void add_money(struct tb_document *document, const struct tb_report *report, size_t most)
{
	if (report->for_the_money.count == 0)
		return;
	tb_document_add(document, TB_HEADING, "Which does the most work for the money");
	add_winners(document, report, &report->for_the_money, most);
}

static void add_caveats(struct tb_document *document, const struct tb_side_list *sides)
{
	TB_EACH(side, sides) {
		char *caveats = tb_strings_join(&(*side)->caveats, ". It ");
		if ((*side)->caveats.count)
			tb_document_add(document, TB_PARAGRAPH, "%s %s.", tb_short_name(*side),
					caveats);
		free(caveats);
	}
}

static struct tb_table *add_machine_table(struct tb_document *document,
					  const struct tb_side_list *sides, enum tb_align align)
{
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "", TB_LEFT);
	TB_EACH(side, sides)
		tb_table_column(table, tb_short_name(*side), align);
	return table;
}

static char *show_score(const struct tb_score *score, bool briefly)
{
	if (!score)
		return NULL;
	if (briefly)
		return tb_strdup(tb_show_share(1 / score->ratio).text);
	struct tb_shown figure = tb_show_quantity(score->value, score->unit);
	return score->setting ? tb_format("%s, %s", figure.text, score->setting)
			      : tb_strdup(figure.text);
}

static void add_scores(struct tb_document *document, const struct tb_report *report,
		       const struct tb_side_list *sides, size_t most)
{
	bool are_many = sides->count > MOST_COLUMNS;
	tb_document_add(document, TB_HEADING, "%s",
			are_many ? "Speed, as a share of the fastest" : "The figures");
	struct tb_table *table = add_machine_table(document, sides, are_many ? TB_RIGHT : TB_LEFT);
	if (!are_many)
		tb_table_column(table, "workload", TB_LEFT);
	TB_EACH(ranking, &report->hardware) {
		if (!is_shown(&report->hardware, ranking,
			      are_many ? TB_MIN(most, MOST_COLUMNS) : most))
			continue;
		tb_table_cell(table, are_many ? ranking->id : ranking->title);
		TB_EACH(side, sides)
			tb_table_take(table, show_score(tb_score_of(ranking, (*side)->short_name),
							are_many));
		if (!are_many)
			tb_table_cell(table, ranking->workload);
	}
	if (are_many)
		tb_table_transpose(table);
}

static bool spec_differs(const struct tb_side_list *sides, const char *name)
{
	const char *first = NULL;
	TB_EACH(side, sides) {
		const char *value = tb_dict_text(&(*side)->specs, name);
		if (first && value && !tb_equal(first, value))
			return true;
		first = tb_text_or(first, value);
	}
	return false;
}

static void add_specs(struct tb_document *document, const struct tb_side_list *sides)
{
	size_t heading = document->count;
	tb_document_add(document, TB_HEADING, "What differs");
	struct tb_table *table = add_machine_table(document, sides, TB_LEFT);
	TB_EACH(spec, &sides->items[0]->specs) {
		if (!spec_differs(sides, spec->name))
			continue;
		tb_table_cell(table, spec->name);
		TB_EACH(side, sides)
			tb_table_cell(table, tb_dict_text(&(*side)->specs, spec->name));
	}
	if (!isnan(sides->items[0]->price)) {
		tb_table_cell(table, "price");
		TB_EACH(side, sides)
			tb_table_number(table, (*side)->price);
	}
	if (tb_table_rows(table) == 0)
		tb_document_cut(document, heading);
	else if (sides->count > MOST_COLUMNS)
		tb_table_transpose(table);
}

void tb_view_hardware(struct tb_document *document, const struct tb_report *report, size_t most)
{
	struct tb_side_list sides = tb_sides_by_name(report);
	size_t first = document->count;
	tb_document_add(document, TB_HEADING,
			"Different machines: which is faster, each at its own best thread count");
	add_winners(document, report, &report->hardware, most);
	add_rest(document, &report->hardware, &sides, most);
	add_money(document, report, most);
	tb_document_add(document, TB_GAP, "%s", "");
	add_caveats(document, &sides);
	tb_document_mark_from(document, first, TB_LEADS);
	add_scores(document, report, &sides, most);
	if (sides.count > 0)
		add_specs(document, &sides);
	free(sides.items);
}
