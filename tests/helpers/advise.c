/* Prints the report that its argument names with the findings that the rules give it. */
#include <stdio.h>

#include "advice/advice.h"
#include "advice/recommend.h"
#include "bench/support/bench.h"
#include "render/formats.h"
#include "report/read.h"

/* A file does not store them, so they are found as a run would find them. */
static void add_traits(struct tb_report *report)
{
	TB_EACH(row, &report->results) {
		const struct tb_bench *bench = tb_bench_named(row->benchmark);
		if (bench)
			row->traits = tb_traits_of(bench, &row->axes);
	}
}

static unsigned occasion_for(enum tb_kind kind)
{
	if (kind == TB_PROBE_REPORT)
		return TB_ON_PROBE;
	return kind == TB_WATCH_REPORT ? TB_ON_WATCH : TB_ON_RUN;
}

int main(int argc, char **argv)
{
	struct tb_error err = { 0 };
	struct tb_report *report = argc == 2 ? tb_report_load(argv[1], &err) : NULL;
	if (!report) {
		fprintf(stderr, "%s\n", err.cause);
		return TB_EXIT_USAGE;
	}
	add_traits(report);
	tb_advise(report, occasion_for(report->kind));
	tb_recommend(report);
	char *text = tb_render_json(report, NULL);
	fputs(text, stdout);
	free(text);
	tb_report_free(report);
	return TB_EXIT_OK;
}
