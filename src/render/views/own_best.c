/* Different machines, each at its own best, and the work that could not be set side by side. */
#include <math.h>

#include "render/comparisons.h"
#include "render/views/views.h"
#include "report/id.h"
#include "util/number.h"

enum { MOST_NAMED = 8 };

static void add_best(struct tb_table *table, const struct tb_report *report)
{
	tb_table_columns(table, "work|on|>base|>new|>ratio|verdict");
	TB_EACH(best, &report->own_best) {
		if (!isfinite(best->ratio))
			continue;
		tb_table_take(table, tb_id_as_typed(tb_text_or(best->id, "?")));
		tb_table_cell(table, tb_comparison_side(report, best));
		tb_table_cell(table, tb_show_quantity(best->base, best->unit).text);
		tb_table_cell(table, tb_show_quantity(best->new, best->unit).text);
		tb_table_take(table, tb_format("%.3f", best->ratio));
		tb_table_take(table, tb_format("%s %s", tb_verdict_name(best->verdict),
					       tb_text_or(best->reason, "")));
	}
}

/* Work that no side measured is no loss. */
static bool is_left_out(const struct tb_comparison *comparison)
{
	return !isfinite(comparison->ratio) && !(isnan(comparison->base) && isnan(comparison->new));
}

static void add_left_out(struct tb_document *document, const struct tb_comparisons *comparisons)
{
	struct tb_strings named = { 0 };
	size_t count = 0;
	TB_EACH(comparison, comparisons) {
		if (!is_left_out(comparison))
			continue;
		if (count++ < MOST_NAMED)
			tb_strings_take(&named, tb_id_as_typed(tb_text_or(comparison->id, "?")));
	}
	char *list = tb_strings_join(&named, ", ");
	if (count > MOST_NAMED)
		tb_replace(&list, tb_format("%s, and %zu more", list, count - MOST_NAMED));
	if (count)
		tb_document_add(document, TB_PARAGRAPH,
				"Left out, for want of a figure from both sides: %s", list);
	free(list);
	tb_strings_free(&named);
}

void tb_view_own_best(struct tb_document *document, const struct tb_report *report)
{
	if (!tb_any_decisive(&report->differences))
		return;
	if (report->own_best.count == 0) {
		add_left_out(document, &report->comparisons);
		return;
	}
	tb_document_add(document, TB_HEADING, "Each row at its own best thread count");
	add_best(tb_document_table(document), report);
	add_left_out(document, &report->own_best);
}
