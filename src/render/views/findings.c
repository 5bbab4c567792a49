/* The findings, the gravest first. */
#include "render/views/views.h"

void tb_view_findings(struct tb_document *document, const struct tb_report *report)
{
	static const enum tb_severity order[] = { TB_ERROR, TB_WARNING, TB_INFO };
	for (size_t i = 0; i < TB_COUNT(order); i++) {
		TB_EACH(finding, &report->findings) {
			if (finding->severity == order[i])
				*TB_PUSH(document) = (struct tb_block){ .kind = TB_FINDING,
									.finding = finding,
									.leads = true };
		}
	}
}
