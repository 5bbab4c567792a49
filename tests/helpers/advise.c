/* Prints the report that its argument names with the findings that the rules give it. */
#include <stdio.h>

#include "advice/advice.h"
#include "advice/card.h"
#include "advice/recommend.h"
#include "os/input.h"
#include "render/formats.h"
#include "report/gain.h"
#include "report/read.h"
#include "run/stored_rows.h"

static unsigned occasion_for(enum tb_kind kind)
{
	if (kind == TB_PROBE_REPORT)
		return TB_ON_PROBE;
	if (kind == TB_TUNE_REPORT)
		return TB_ON_TUNE;
	return kind == TB_WATCH_REPORT ? TB_ON_WATCH : TB_ON_RUN;
}

int main(int argc, char **argv)
{
	struct tb_error err = { 0 };
	char *stored = argc == 2 ? tb_read_text_file(argv[1], TB_MAX_REPORT_BYTES, &err) : NULL;
	struct tb_report *report = stored ? tb_report_parse(stored, &err) : NULL;
	free(stored);
	if (!report) {
		fprintf(stderr, "%s\n", err.cause);
		return TB_EXIT_USAGE;
	}
	tb_restore_traits(report);
	tb_advise(report, occasion_for(report->kind));
	tb_recommend(report, TB_USUAL_MARGIN);
	tb_make_card(report, &report->summary);
	char *text = tb_render_json(report, NULL);
	fputs(text, stdout);
	free(text);
	tb_report_free(report);
	return TB_EXIT_OK;
}
