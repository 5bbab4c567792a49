/* A line for each comparison, else for each result, else for each fact of a probe or a watch. */
#include <math.h>

#include "render/escape.h"
#include "render/formats.h"
#include "render/views/view.h"
#include "util/number.h"

static void text(struct tb_text *out, const char *value)
{
	tb_add_csv_text(out, value);
	tb_text_add(out, ",");
}

static void number(struct tb_text *out, double value)
{
	tb_text_add(out, "%s,", isfinite(value) ? tb_show_exact(value).text : "");
}

static void end_line(struct tb_text *out)
{
	out->data[out->length - 1] = '\n';
}

static void add_comparisons(struct tb_text *out, const struct tb_report *report)
{
	tb_text_add(out, "id,on,unit,base,new,ratio,low,high,verdict,reason\n");
	TB_EACH_JSON(comparison, tb_json_at(report->json, "comparisons")) {
		text(out, tb_json_text(comparison, "id"));
		text(out, tb_comparison_side(report, comparison));
		text(out, tb_json_text(comparison, "unit"));
		number(out, tb_json_number(comparison, "base"));
		number(out, tb_json_number(comparison, "new"));
		number(out, tb_json_number(comparison, "ratio"));
		number(out, tb_comparison_interval(comparison).low);
		number(out, tb_comparison_interval(comparison).high);
		text(out, tb_json_text(comparison, "verdict"));
		text(out, tb_json_text(comparison, "reason"));
		end_line(out);
	}
}

static void add_results(struct tb_text *out, const struct tb_report *report)
{
	tb_text_add(
		out,
		"id,label,benchmark,threads,status,unit,better,rounds,median,low,high,reason\n");
	TB_EACH(row, &report->results) {
		struct tb_interval interval =
			tb_median_interval(row->samples.items, row->samples.count);
		text(out, row->id);
		text(out, tb_json_text(report->json, "label"));
		text(out, row->benchmark);
		number(out, tb_json_number(row->axes, "threads"));
		text(out, tb_status_names[row->status]);
		text(out, row->unit);
		text(out, row->higher_is_better ? "higher" : "lower");
		number(out, (double)row->samples.count);
		number(out, tb_row_median(row));
		number(out, interval.low);
		number(out, interval.high);
		text(out, row->reason);
		end_line(out);
	}
}

static void add_facts(struct tb_text *out, const char *path, const cJSON *json)
{
	size_t position = 0;
	TB_EACH_JSON(item, json) {
		char *name = item->string
				     ? tb_format("%s%s%s", path, *path ? "." : "", item->string)
				     : tb_format("%s.%zu", path, position++);
		if (item->child) {
			add_facts(out, name, item);
		} else {
			text(out, name);
			if (cJSON_IsNumber(item))
				number(out, item->valuedouble);
			else
				text(out, cJSON_IsBool(item)
						  ? (cJSON_IsTrue(item) ? "true" : "false")
						  : cJSON_GetStringValue(item));
			end_line(out);
		}
		free(name);
	}
}

char *tb_render_csv(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	struct tb_text out = { 0 };
	if (tb_json_first(tb_json_at(report->json, "comparisons"))) {
		add_comparisons(&out, report);
	} else if (tb_report_is(report, "run")) {
		add_results(&out, report);
	} else {
		tb_text_add(&out, "key,value\n");
		add_facts(&out, "", report->json);
	}
	return tb_text_take(&out);
}
