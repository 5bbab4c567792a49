/* The findings, the gravest first. */
#include "advice/advice.h"
#include "render/views/views.h"

/* Under the machine's card, what a benchmark provoked is no part of the answer. */
static bool leads(const struct tb_report *report, const struct tb_finding *finding)
{
	return !report->run.whole_suite || !tb_is_about_the_cases(finding);
}

static void add_findings(struct tb_document *document, const struct tb_report *report, bool leading)
{
	static const enum tb_severity order[] = { TB_ERROR, TB_WARNING, TB_INFO };
	for (size_t i = 0; i < TB_COUNT(order); i++) {
		TB_EACH(finding, &report->findings) {
			if (finding->severity == order[i] && leads(report, finding) == leading)
				*TB_PUSH(document) =
					(struct tb_block){ .kind = TB_FINDING,
							   .finding = finding,
							   .prominence = leading ? TB_LEADS
										 : TB_FOLLOWS };
		}
	}
}

void tb_view_findings(struct tb_document *document, const struct tb_report *report)
{
	add_findings(document, report, true);
}

void tb_view_notes(struct tb_document *document, const struct tb_report *report)
{
	add_findings(document, report, false);
}
