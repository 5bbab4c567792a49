/* Prints the report that its argument names with the findings that the rules give it. */
#include <stdio.h>

#include "advice/advice.h"
#include "render/formats.h"
#include "report/read.h"

int main(int argc, char **argv)
{
	struct tb_error err = { 0 };
	struct tb_report *report = argc == 2 ? tb_report_load(argv[1], &err) : NULL;
	if (!report) {
		fprintf(stderr, "%s\n", err.cause);
		return TB_EXIT_USAGE;
	}
	tb_advise(report, tb_json_text_or(report->json, "kind", "run"));
	char *text = tb_render_json(report, NULL);
	fputs(text, stdout);
	free(text);
	tb_report_free(report);
	return TB_EXIT_OK;
}
