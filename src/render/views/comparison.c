/* What differs between the machines, then the verdict, then the rows, the worst first. */
#include <math.h>

#include "render/comparisons.h"
#include "render/views/views.h"
#include "report/id.h"
#include "util/number.h"

/* Beyond this an estimate of the rounds needed is too rough to print. */
enum { MOST_ROUNDS_SHOWN = 1000 };
enum { MOST_CAUSES_SHOWN = 10 };
/* A row in which the gate could miss this ratio is not counted as judged. */
static const double BLIND_RATIO = 2;

static void add_differences(struct tb_document *document, const struct tb_report *report)
{
	if (report->differences.count == 0)
		return;
	if (tb_any_decisive(&report->differences))
		tb_document_add(document, TB_HEADING,
				"Different machines: not comparable as a change of code");
	else
		tb_document_add(document, TB_HEADING,
				"The same kind of machine, with these differences");
	struct tb_table *table = tb_document_table(document);
	tb_table_column(table, "what differs", TB_LEFT);
	TB_EACH(side, &report->reports)
		tb_table_column(table, tb_short_name(side), TB_LEFT);
	TB_EACH(difference, &report->differences) {
		tb_table_cell(table, difference->field);
		for (size_t i = 0; i < report->reports.count; i++) {
			const char *value =
				i < difference->values.count ? difference->values.items[i] : NULL;
			tb_table_cell(table, tb_text_or(value, "unknown"));
		}
	}
}

/* A new string like "1 slower, 12 same". */
static char *count_verdicts(const struct tb_comparisons *comparisons)
{
	struct tb_text text = { 0 };
	size_t counts[TB_OTHER_VERDICT + 1] = { 0 };
	TB_EACH(comparison, comparisons)
		counts[comparison->verdict]++;
	for (enum tb_verdict verdict = 0; verdict < TB_OTHER_VERDICT; verdict++) {
		if (counts[verdict]) {
			tb_text_separate(&text, ", ");
			tb_text_add(&text, "%zu %s", counts[verdict], tb_verdict_name(verdict));
		}
	}
	return text.length ? text.data : tb_strdup("no row was compared");
}

static const char *outcome_of(const struct tb_gate *gate)
{
	if (!gate->enforced)
		return "Rows";
	if (gate->status == TB_GATE_PASS)
		return "The gate passes";
	if (gate->status == TB_GATE_FAIL)
		return "The gate fails";
	return "The gate cannot pass";
}

static void add_reach(struct tb_document *document, const struct tb_report *report)
{
	struct tb_numbers shares = { 0 };
	size_t judged = 0, of_host = 0;
	bool is_stated = false; /* older reports do not say */
	TB_EACH(comparison, &report->comparisons) {
		if (tb_equal(comparison->reason, TB_HOST_DECIDES)) {
			of_host++;
			continue;
		}
		judged += isfinite(comparison->ratio);
		is_stated |= !isnan(comparison->detectable);
		if (comparison->detectable < BLIND_RATIO)
			*TB_PUSH(&shares) = comparison->detectable - 1;
	}
	struct tb_shown most = tb_show_share(tb_quantile(shares.items, shares.count, 1));
	if (shares.count == 1)
		tb_document_add(document, TB_PARAGRAPH,
				"Nine times in ten, it would have caught a slowdown of %s.",
				most.text);
	else if (shares.count > 1)
		tb_document_add(
			document, TB_PARAGRAPH,
			"Nine times in ten, it would have caught a slowdown of %s in half of %zu "
			"rows, and of %s in each.",
			tb_show_share(tb_median(shares.items, shares.count)).text, shares.count,
			most.text);
	if (is_stated && judged > shares.count)
		tb_document_add(document, TB_PARAGRAPH,
				"It does not judge %zu row%s, in which noise can hide a doubling.",
				judged - shares.count, tb_plural((double)(judged - shares.count)));
	if (of_host > 0)
		tb_document_add(document, TB_PARAGRAPH,
				"It does not judge %zu row%s that only this virtual machine's host "
				"decides.",
				of_host, tb_plural((double)of_host));
	free(shares.items);
}

static void add_verdict(struct tb_document *document, const struct tb_report *report)
{
	const struct tb_gate *gate = &report->gate;
	if (!gate->enforced && report->comparisons.count == 0 && !(gate->hidden_rows > 0))
		return;
	char *counts = count_verdicts(&report->comparisons);
	if (!(gate->hidden_rows > 0))
		tb_document_add(document, TB_HEADING, "%s: %s", outcome_of(gate), counts);
	else if (gate->enforced)
		tb_document_add(document, TB_HEADING,
				"%s on the whole report. The filter hides %g row%s, and leaves: %s",
				outcome_of(gate), gate->hidden_rows, tb_plural(gate->hidden_rows),
				counts);
	else
		tb_document_add(document, TB_HEADING, "The filter hides %g row%s, and leaves: %s",
				gate->hidden_rows, tb_plural(gate->hidden_rows), counts);
	free(counts);
	if (!gate->enforced)
		return;
	TB_EACH(reason, &gate->reasons)
		tb_document_add(document, TB_PARAGRAPH, "%s", *reason);
	if (gate->status == TB_GATE_PASS)
		add_reach(document, report);
}

static void add_causes(struct tb_document *document, const struct tb_report *report)
{
	struct tb_comparison_list sorted = tb_sorted_comparisons(report);
	size_t shown = 0;
	TB_EACH(each, &sorted) {
		if (!((*each)->cause || (*each)->accepted) || shown == MOST_CAUSES_SHOWN)
			continue;
		char *id = tb_id_as_typed(tb_text_or((*each)->id, "?"));
		tb_document_add(document, TB_PARAGRAPH, "%s%s%s%s.", id,
				(*each)->accepted ? " is accepted" : "", (*each)->cause ? ": " : "",
				tb_text_or((*each)->cause, ""));
		free(id);
		shown++;
	}
	free(sorted.items);
}

static void add_machines(struct tb_document *document, const struct tb_report *report)
{
	struct tb_table *table = tb_document_table(document);
	bool has_means =
		!tb_any_decisive(&report->differences) && !TB_PRESENT(report->trace_change);
	tb_table_columns(table,
			 has_means ? "report|>geometric mean|machine" : "report|role|machine");
	TB_EACH(side, &report->reports) {
		tb_table_cell(table, side->name);
		if (side == report->reports.items)
			tb_table_cell(table, "base");
		else
			tb_table_cell(table, has_means ? tb_show_number(side->geometric_mean).text
						       : "new");
		tb_table_cell(table, side->machine);
	}
}

static char *show_median(double median, const char *unit, double spread)
{
	if (!isfinite(spread))
		return tb_strdup(tb_show_quantity(median, unit).text);
	return tb_format("%s %s", tb_show_quantity(median, unit).text, tb_show_spread(spread).text);
}

static char *show_verdict(const struct tb_comparison *comparison)
{
	struct tb_text text = { 0 };
	tb_text_add(&text, "%s", tb_verdict_name(comparison->verdict));
	if (comparison->accepted)
		tb_text_add(&text, ", and accepted");
	if (!isnan(comparison->margin))
		tb_text_add(&text, " at a margin of %g%%", 100 * comparison->margin);
	if (comparison->reason)
		tb_text_add(&text, ": %s", comparison->reason);
	if (comparison->rounds_needed > MOST_ROUNDS_SHOWN)
		tb_text_add(&text, " (needs over %d rounds)", MOST_ROUNDS_SHOWN);
	else if (comparison->rounds_needed > 0)
		tb_text_add(&text, " (needs about %g rounds)", comparison->rounds_needed);
	return tb_text_take(&text);
}

static void add_row(struct tb_table *table, const struct tb_report *report,
		    const struct tb_comparison *comparison)
{
	const struct tb_interval *interval = &comparison->interval;
	tb_table_take(table, tb_id_as_typed(tb_text_or(comparison->id, "?")));
	tb_table_cell(table, tb_comparison_side(report, comparison));
	tb_table_take(table,
		      show_median(comparison->base, comparison->unit, comparison->base_spread));
	tb_table_take(table,
		      show_median(comparison->new, comparison->unit, comparison->new_spread));
	tb_table_take(table, isfinite(comparison->ratio) && comparison->ratio > 0
				     ? tb_format("%.3f", comparison->ratio)
				     : NULL);
	tb_table_take(table, isnan(interval->low)
				     ? NULL
				     : tb_format("%.2f-%.2f", interval->low, interval->high));
	tb_table_cell(table, isfinite(comparison->detectable)
				     ? tb_show_share(comparison->detectable - 1).text
				     : NULL);
	tb_table_take(table, show_verdict(comparison));
}

static bool is_skipped_on_both_sides(const struct tb_comparison *comparison)
{
	return comparison->verdict == TB_VERDICT_SKIPPED && isnan(comparison->base);
}

/* One line for each reason, in place of their rows. */
static void add_skipped(struct tb_document *document, const struct tb_comparison_list *list)
{
	struct tb_dict counts = { 0 };
	TB_EACH(comparison, list) {
		const char *reason = tb_text_or((*comparison)->reason, "no reason is given");
		if (is_skipped_on_both_sides(*comparison))
			tb_dict_set_number(&counts, reason,
					   fmax(tb_dict_number(&counts, reason), 0) + 1);
	}
	TB_EACH(count, &counts)
		tb_document_add(document, TB_PARAGRAPH, "%g row%s skipped on both sides: %s",
				count->number, tb_plural(count->number), count->name);
	tb_dict_free(&counts);
}

static void add_rows(struct tb_document *document, const struct tb_report *report)
{
	struct tb_comparison_list sorted = tb_sorted_comparisons(report);
	struct tb_table *table = tb_document_table(document);
	tb_table_columns(table, "case|on|>base|>new|>ratio|>95%|>detectable|verdict");
	TB_EACH(comparison, &sorted)
		if (!is_skipped_on_both_sides(*comparison))
			add_row(table, report, *comparison);
	bool has_rows = tb_table_rows(table) > 0;
	add_skipped(document, &sorted);
	if (has_rows)
		tb_document_add(document, TB_PARAGRAPH,
				"The ratio is the new cost over the base's, so above 1 is worse. "
				"The margin is %g%%.",
				100 * report->judging.margin);
	free(sorted.items);
}

void tb_view_comparison(struct tb_document *document, const struct tb_report *report)
{
	bool ranks_machines = tb_ranks_machines(report);
	if (ranks_machines)
		tb_view_hardware(document, report, report->hardware.count);
	size_t first = document->count;
	tb_view_step_change(document, report);
	tb_view_cards(document, report);
	add_differences(document, report);
	tb_view_own_best(document, report);
	tb_view_fleet(document, report);
	add_verdict(document, report);
	add_causes(document, report);
	add_machines(document, report);
	tb_view_findings(document, report);
	tb_document_mark_from(document, first, TB_LEADS);
	add_rows(document, report);
	tb_view_trace_change(document, report);
	if (ranks_machines)
		tb_document_mark_from(document, first, TB_FOLDED);
}
