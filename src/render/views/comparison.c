/* What differs between the machines, then the verdict, then the rows, the worst first. */
#include <math.h>

#include "judge/judge.h"
#include "render/views/view.h"
#include "util/number.h"

static int urgency(const cJSON *comparison)
{
	static const char *const order[] = { "slower",	     "failed",	   "missing", "drifted",
					     "incomparable", "unresolved", "faster",  "same",
					     "added",	     "skipped",	   NULL };
	return tb_index_of(order, tb_json_text(comparison, "verdict"));
}

static int worst_first(const void *a, const void *b)
{
	const cJSON *x = *(const cJSON *const *)a, *y = *(const cJSON *const *)b;
	int order = urgency(x) - urgency(y);
	double excess = urgency(x) == 0 ? fmax(tb_json_number(y, "ratio"), 0) -
						  fmax(tb_json_number(x, "ratio"), 0)
					: 0;
	order = order ? order : (excess > 0) - (excess < 0);
	order = order ? order
		      : tb_compare_naturally(tb_json_text_or(x, "id", ""),
					     tb_json_text_or(y, "id", ""));
	return order ? order
		     : (tb_json_number(x, "report") > tb_json_number(y, "report")) -
			       (tb_json_number(x, "report") < tb_json_number(y, "report"));
}

struct tb_json_list tb_sorted_comparisons(const struct tb_report *report)
{
	struct tb_json_list list = { 0 };
	bool fleet = tb_json_at(report->json, "fleet");
	/* Of a fleet's many rows, only those that call for action. */
	TB_EACH_JSON(comparison, tb_json_at(report->json, "comparisons"))
		if (!fleet || urgency(comparison) <= 2)
			*TB_PUSH(&list) = comparison;
	if (list.items)
		qsort(list.items, list.count, sizeof(*list.items), worst_first);
	return list;
}

const char *tb_comparison_side(const struct tb_report *report, const cJSON *comparison)
{
	const cJSON *reports = tb_json_at(report->json, "reports");
	double number = tb_json_number(comparison, "report");
	int count = cJSON_GetArraySize(reports);
	return count > 2 && number >= 0 && number < count
		       ? tb_json_text(cJSON_GetArrayItem(reports, (int)number), "name")
		       : tb_json_text(comparison, "node");
}

struct tb_interval tb_comparison_interval(const cJSON *comparison)
{
	const cJSON *low = tb_json_first(tb_json_at(comparison, "interval"));
	if (!low || !cJSON_IsNumber(low) || !cJSON_IsNumber(low->next))
		return (struct tb_interval){ NAN, NAN };
	return (struct tb_interval){ low->valuedouble, low->next->valuedouble };
}

static void add_differences(struct tb_document *document, const cJSON *differences,
			    const cJSON *reports)
{
	bool decisive = false;
	TB_EACH_JSON(difference, differences)
		decisive |= tb_json_true(difference, "decisive");
	if (!tb_json_first(differences))
		return;
	tb_document_add(document, TB_HEADING, "%s",
			decisive ? "Different machines: not comparable as a change of code"
				 : "The same kind of machine, with these differences");
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "what differs", TB_LEFT);
	TB_EACH_JSON(report, reports)
		tb_table_column(table, tb_json_text_or(report, "name", "?"), TB_LEFT);
	TB_EACH_JSON(difference, differences) {
		const cJSON *value = tb_json_first(tb_json_at(difference, "values"));
		tb_table_cell(table, tb_json_text(difference, "field"));
		for (size_t column = 1; column < table->columns.count;
		     column++, value = value ? value->next : NULL)
			tb_table_cell(table, value && cJSON_IsString(value) ? value->valuestring
									    : "unknown");
	}
}

static char *count_verdicts(const cJSON *comparisons)
{
	struct tb_text text = { 0 };
	size_t counts[TB_ADDED + 2] = { 0 };
	TB_EACH_JSON(comparison, comparisons)
		counts[1 + tb_index_of(tb_verdict_names, tb_json_text(comparison, "verdict"))]++;
	for (int verdict = 0; verdict <= TB_ADDED; verdict++) {
		if (counts[1 + verdict]) {
			tb_text_separate(&text, ", ");
			tb_text_add(&text, "%zu %s", counts[1 + verdict],
				    tb_verdict_names[verdict]);
		}
	}
	return text.length ? text.data : tb_strdup("no rows");
}

static void add_verdict(struct tb_document *document, const struct tb_report *report)
{
	const cJSON *gate = tb_json_at(report->json, "gate");
	const char *status = tb_json_text(gate, "status");
	bool enforced = tb_json_true(gate, "enforced");
	char *counts = count_verdicts(tb_json_at(report->json, "comparisons"));
	if (enforced || tb_json_first(tb_json_at(report->json, "comparisons")))
		tb_document_add(document, TB_HEADING, "%s: %s",
				!enforced		   ? "Rows"
				: tb_equal(status, "pass") ? "The gate passes"
				: tb_equal(status, "fail") ? "The gate fails"
							   : "The gate cannot pass",
				counts);
	TB_EACH_JSON(reason, tb_json_at(gate, "reasons"))
		if (enforced && cJSON_IsString(reason))
			tb_document_add(document, TB_PARAGRAPH, "%s", reason->valuestring);
	free(counts);
}

static void add_machines(struct tb_document *document, const cJSON *reports)
{
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "report", TB_LEFT);
	tb_table_column(table, "geometric mean", TB_RIGHT);
	tb_table_column(table, "machine", TB_LEFT);
	TB_EACH_JSON(report, reports) {
		tb_table_cell(table, tb_json_text(report, "name"));
		tb_table_cell(
			table,
			report == reports->child
				? "base"
				: tb_show_number(tb_json_number(report, "geometric_mean")).text);
		tb_table_cell(table, tb_json_text(report, "machine"));
	}
}

/* `columns` holds a heading and a key for each. */
static void add_node_table(struct tb_document *document, const cJSON *entries,
			   const char *const (*columns)[2])
{
	struct tb_table *table = tb_document_table(document);
	for (int i = 0; i < 4; i++)
		tb_table_column(table, columns[i][0], TB_LEFT);
	TB_EACH_JSON(entry, entries)
		for (int i = 0; i < 4; i++)
			tb_table_take(
				table,
				tb_ends_with(columns[i][1], "ratio")
					? tb_strdup(tb_show_number(
							    tb_json_number(entry, columns[i][1]))
							    .text)
					: tb_json_show(tb_json_at(entry, columns[i][1])));
}

static void add_fleet(struct tb_document *document, const cJSON *fleet)
{
	static const char *const slow[][2] = { { "slow node", "node" },
					       { "rows", "rows" },
					       { "worst ratio", "worst_ratio" },
					       { "in", "worst_id" } };
	static const char *const odd[][2] = { { "odd node", "node" },
					      { "what differs", "field" },
					      { "here", "value" },
					      { "on most", "usual" } };
	char *silent = tb_json_show(tb_json_at(fleet, "silent"));
	tb_document_add(document, TB_HEADING, "%g nodes against their median: %d slow",
			tb_json_number(fleet, "nodes"),
			cJSON_GetArraySize(tb_json_at(fleet, "slow")));
	add_node_table(document, tb_json_at(fleet, "slow"), slow);
	add_node_table(document, tb_json_at(fleet, "odd"), odd);
	if (silent && *silent)
		tb_document_add(document, TB_PARAGRAPH, "No report from: %s", silent);
	free(silent);
}

static char *show_side(const cJSON *comparison, const char *side, const char *spread_key)
{
	char *spread = tb_show_spread(tb_json_number(comparison, spread_key));
	char *text = tb_format(
		"%s%s%s",
		tb_show_quantity(tb_json_number(comparison, side), tb_json_text(comparison, "unit"))
			.text,
		spread ? " " : "", spread ? spread : "");
	free(spread);
	return text;
}

static char *show_verdict(const cJSON *comparison)
{
	struct tb_text text = { 0 };
	double rounds = tb_json_number(comparison, "rounds_needed");
	tb_text_add(&text, "%s", tb_json_text_or(comparison, "verdict", "?"));
	if (tb_json_text(comparison, "reason"))
		tb_text_add(&text, ": %s", tb_json_text(comparison, "reason"));
	if (rounds > 1000)
		tb_text_add(&text, " (needs over 1000 rounds)");
	else if (rounds > 0)
		tb_text_add(&text, " (needs about %g rounds)", rounds);
	return tb_text_take(&text);
}

static void add_rows(struct tb_document *document, const struct tb_report *report)
{
	static const char *const numbers[] = { "base", "new", "ratio", "95%" };
	struct tb_json_list sorted = tb_sorted_comparisons(report);
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "case", TB_LEFT);
	tb_table_column(table, "on", TB_LEFT);
	for (size_t i = 0; i < TB_COUNT(numbers); i++)
		tb_table_column(table, numbers[i], TB_RIGHT);
	tb_table_column(table, "verdict", TB_LEFT);
	TB_EACH(comparison, &sorted) {
		double ratio = tb_json_number(*comparison, "ratio");
		struct tb_interval interval = tb_comparison_interval(*comparison);
		tb_table_cell(table, tb_json_text(*comparison, "id"));
		tb_table_cell(table, tb_comparison_side(report, *comparison));
		tb_table_take(table, show_side(*comparison, "base", "base_spread"));
		tb_table_take(table, show_side(*comparison, "new", "new_spread"));
		tb_table_take(table, isnan(ratio) ? NULL : tb_format("%.3f", ratio));
		tb_table_take(table, isnan(interval.low)
					     ? NULL
					     : tb_format("%.2f-%.2f", interval.low, interval.high));
		tb_table_take(table, show_verdict(*comparison));
	}
	if (sorted.count)
		tb_document_add(document, TB_PARAGRAPH,
				"The ratio is the new cost over the base's, so above 1 is worse. "
				"The margin is %g%%.",
				100 * tb_json_number(report->json, "judging.margin"));
	free(sorted.items);
}

void tb_view_comparison(struct tb_document *document, const struct tb_report *report)
{
	const cJSON *reports = tb_json_at(report->json, "reports"),
		    *fleet = tb_json_at(report->json, "fleet");
	size_t first = document->count;
	add_differences(document, tb_json_at(report->json, "differences"), reports);
	if (fleet)
		add_fleet(document, fleet);
	add_verdict(document, report);
	add_machines(document, reports);
	tb_view_findings(document, report);
	tb_document_lead_from(document, first);
	add_rows(document, report);
}
