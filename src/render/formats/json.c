/* The report itself, as data/report.schema.json describes it. */
#include "render/formats.h"
#include "util/fields.h"

char *tb_render_json(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	return tb_json_print_and_free(tb_record_write(&tb_report_type, report));
}
