#include "render/views/view.h"

#include <math.h>

char *tb_show_spread(double spread)
{
	if (!isfinite(spread))
		return NULL;
	return tb_format("±%.*f%%", spread < 0.0095 ? 1 : 0, 100 * spread);
}

void tb_view_findings(struct tb_document *document, const struct tb_report *report)
{
	for (int severity = TB_ERROR; severity >= TB_INFO; severity--) {
		TB_EACH_JSON(finding, tb_json_at(report->json, "findings")) {
			int stated =
				tb_index_of(tb_severity_names, tb_json_text(finding, "severity"));
			if (TB_MAX(stated, TB_INFO) == severity)
				*TB_PUSH(document) = (struct tb_block){ .kind = TB_FINDING,
									.finding = finding,
									.leads = true };
		}
	}
}

struct tb_document tb_view(const struct tb_report *report)
{
	struct tb_document document = { 0 };
	if (tb_report_is_incomplete(report))
		tb_document_add(
			&document, TB_PARAGRAPH,
			"Incomplete: the run was interrupted, and this is what it had finished.");
	tb_document_lead_from(&document, 0);
	if (tb_report_is(report, "probe")) {
		tb_view_probe(&document, report);
	} else if (tb_report_is(report, "compare")) {
		tb_view_comparison(&document, report);
	} else {
		tb_view_watch(&document, report);
		tb_view_results(&document, report);
		if (tb_json_at(report->json, "gate")) {
			tb_view_comparison(&document, report);
		} else {
			tb_view_findings(&document, report);
			tb_view_recommendations(&document, report);
		}
	}
	tb_document_tidy(&document);
	return document;
}
