#include "render/view.h"

#include "render/views/views.h"

static void view_measurements(struct tb_document *document, const struct tb_report *report)
{
	tb_view_watch(document, report);
	tb_view_results(document, report);
	if (TB_PRESENT(report->gate)) {
		tb_view_comparison(document, report);
		return;
	}
	tb_view_findings(document, report);
	tb_view_recommendations(document, report);
}

struct tb_document tb_view(const struct tb_report *report)
{
	struct tb_document document = { 0 };
	if (!report->complete)
		tb_document_add(
			&document, TB_PARAGRAPH,
			"Incomplete: the run was interrupted, and this is what it had finished.");
	tb_document_lead_from(&document, 0);
	if (report->kind == TB_PROBE_REPORT)
		tb_view_probe(&document, report);
	else if (report->kind == TB_COMPARE_REPORT)
		tb_view_comparison(&document, report);
	else
		view_measurements(&document, report);
	tb_document_tidy(&document);
	return document;
}
