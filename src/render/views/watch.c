#include <math.h>

#include "render/views/view.h"
#include "util/index.h"
#include "util/number.h"

enum { SHOWN_GROUPS = 12, CHART_WIDTH = 60 };

/* A mark for each step. One that has no sample repeats the one before. */
static char *draw_timeline(const cJSON *timeline, double budget)
{
	struct tb_text chart = { 0 };
	int merged = cJSON_GetArraySize(timeline) / (CHART_WIDTH + 1) + 1, position = 0;
	double level = 0;
	TB_EACH_JSON(step, timeline) {
		level = cJSON_IsNumber(step) && isfinite(step->valuedouble)
				? step->valuedouble / budget
				: level;
		if (position++ % merged == 0)
			tb_text_add(&chart, "%c",
				    level > 1	   ? '#'
				    : level > 0.75 ? '='
				    : level > 0.25 ? '-'
				    : level > 0	   ? '.'
						   : '_');
	}
	tb_text_add(&chart, " (over time: _ none, . few, - half, = the budget, # beyond it)");
	return tb_text_take(&chart);
}

static char *list_runtimes(const cJSON *watch)
{
	struct tb_index names = { 0 };
	TB_EACH_JSON(process, tb_json_at(watch, "processes"))
		TB_EACH_JSON(runtime, tb_json_at(process, "runtimes"))
			if (runtime->string)
				tb_index_add(&names, runtime->string);
	char *list = names.keys.count ? tb_strings_join(&names.keys, ", ")
				      : tb_strdup("none that tbench knows");
	tb_index_free(&names);
	return list;
}

static void add_share(struct tb_table *facts, const char *name, double share, const char *of)
{
	if (!isnan(share))
		tb_table_fact(facts, name, tb_format("%s of %s", tb_show_share(share).text, of));
}

static void add_facts(struct tb_table *facts, const cJSON *watch, double budget)
{
	double rss = tb_json_number(watch, "peak_rss_bytes"),
	       threads = tb_json_number(watch, "peak_threads");
	tb_table_fact(
		facts, "Threads",
		tb_format("%g at most; %s runnable on average and %g at most, for a budget of %g",
			  threads, tb_show_number(tb_json_number(watch, "mean_runnable")).text,
			  tb_json_number(watch, "peak_runnable"), budget));
	tb_table_fact(facts, "Runnable", draw_timeline(tb_json_at(watch, "timeline"), budget));
	tb_table_fact(facts, "CPUs used",
		      tb_strdup(tb_show_number(tb_json_number(watch, "cpus_used")).text));
	add_share(facts, "Waiting", tb_json_number(watch, "cpu_wait_share"),
		  "the runnable time, for a CPU");
	add_share(facts, "E-cores", tb_json_number(watch, "efficiency_share"), "the CPU time");
	add_share(facts, "Throttled", tb_json_number(watch, "throttled_share"),
		  "the quota's periods");
	tb_table_fact(facts, "Memory",
		      tb_format("%s at most, %s a thread", tb_show_bytes(rss).text,
				tb_show_bytes(rss / threads).text));
	tb_table_fact(facts, "Runtimes", list_runtimes(watch));
}

static void add_threads(struct tb_document *document, const cJSON *groups)
{
	static const char *const numbers[] = { "most", "seen", "CPU", "waiting", "migrations" };
	struct tb_table *table = tb_document_table(document);
	int hidden = cJSON_GetArraySize(groups) - SHOWN_GROUPS;
	tb_table_column(table, "pid", TB_RIGHT);
	tb_table_column(table, "process", TB_LEFT);
	tb_table_column(table, "thread", TB_LEFT);
	for (size_t i = 0; i < TB_COUNT(numbers); i++)
		tb_table_column(table, numbers[i], TB_RIGHT);
	for (const cJSON *group = tb_json_first(groups);
	     group && tb_table_rows(table) < SHOWN_GROUPS; group = group->next) {
		tb_table_take(table, tb_json_show(tb_json_at(group, "pid")));
		tb_table_cell(table, tb_json_text(group, "process"));
		tb_table_cell(table, tb_json_text(group, "name"));
		tb_table_take(table, tb_json_show(tb_json_at(group, "peak")));
		tb_table_take(table, tb_json_show(tb_json_at(group, "seen")));
		tb_table_cell(table,
			      tb_show_quantity(tb_json_number(group, "cpu_seconds"), "s").text);
		tb_table_cell(table,
			      tb_show_quantity(tb_json_number(group, "waiting_seconds"), "s").text);
		tb_table_take(table, tb_json_show(tb_json_at(group, "migrations")));
	}
	if (hidden > 0)
		tb_document_add(document, TB_PARAGRAPH, "The JSON has %d more, which used less.",
				hidden);
}

void tb_view_watch(struct tb_document *document, const struct tb_report *report)
{
	const cJSON *watch = tb_json_at(report->json, "watch");
	if (!watch)
		return;
	tb_document_add(document, TB_HEADING,
			"Watched process %.0f and its children for %s, in %g samples",
			tb_json_number(watch, "pid"),
			tb_show_quantity(tb_json_number(watch, "seconds"), "s").text,
			tb_json_number(watch, "samples"));
	add_facts(tb_document_facts(document), watch,
		  tb_json_number(tb_report_machine(report), "budget.max_threads"));
	add_threads(document, tb_json_at(watch, "threads"));
}
