/* Two traces: what became of the step, and the kernels and operators that moved. */
#include <math.h>

#include "render/views/views.h"
#include "util/number.h"
#include "util/unicode.h"

static struct tb_shown show_time(double ns)
{
	return tb_show_quantity(ns, "ns");
}

static const char *title_of(const struct tb_comparison *part)
{
	int cause =
		tb_index_of(tb_idle_cause_names, tb_text_or(tb_after(part->id, "idle/cause="), ""));
	return cause < 0 ? "the GPU's own work" : tb_idle_in_words((enum tb_idle_cause)cause);
}

void tb_view_step_change(struct tb_document *document, const struct tb_report *report)
{
	const struct tb_comparison *step = NULL, *largest = NULL;
	TB_EACH(each, &report->comparisons)
		if (tb_equal(each->id, TB_STEP_ROW))
			step = each;
	if (!TB_PRESENT(report->trace_change) || !step)
		return;
	double change = step->new - step->base;
	TB_EACH(each, &report->comparisons)
		if (each != step && (each->new - each->base) / change >
					    (largest ? (largest->new - largest->base) / change : 0))
			largest = each;
	tb_document_add(document, TB_HEADING, "A step took %s, and now takes %s.",
			show_time(step->base).text, show_time(step->new).text);
	if (largest && (step->verdict == TB_SLOWER || step->verdict == TB_FASTER ||
			fabs(step->ratio - 1) > 2 * report->judging.margin))
		tb_document_add(
			document, TB_PARAGRAPH,
			"The largest part of the difference is %s, which went from %s to %s.",
			title_of(largest), show_time(largest->base).text,
			show_time(largest->new).text);
}

static void add_moved(struct tb_document *document, const char *columns,
		      const struct tb_named_changes *changes)
{
	enum { LONGEST_NAME = 90 };
	struct tb_table *table = tb_document_table(document);
	tb_table_columns(table, columns);
	TB_EACH(each, changes) {
		const char *name = tb_text_or(each->name, "?");
		tb_table_cell(table, show_time(each->base).text);
		tb_table_cell(table, show_time(each->new).text);
		tb_table_take(table, tb_strndup(name, tb_fitting_bytes(name, LONGEST_NAME)));
	}
}

void tb_view_trace_change(struct tb_document *document, const struct tb_report *report)
{
	if (!TB_PRESENT(report->trace_change))
		return;
	tb_document_add(document, TB_PARAGRAPH,
			"For an idle cause, the ratio is what its change alone does to the step.");
	add_moved(document, ">base|>new|kernels that moved, by their time in a step",
		  &report->trace_change.kernels);
	add_moved(document, ">base|>new|operators that moved, by their time on the host",
		  &report->trace_change.operators);
}
