/* For services that track medians over time: Bencher, and github-action-benchmark. */
#include <ctype.h>
#include <math.h>

#include "render/formats.h"
#include "render/views/view.h"
#include "util/number.h"

/* Bencher's own measures where they fit, else the unit as a slug. */
static char *measure_of(const struct tb_row *row)
{
	struct tb_text slug = { 0 };
	if (!isnan(tb_unit_nanoseconds(row->unit)) && !row->higher_is_better)
		return tb_strdup("latency");
	for (const char *at = row->unit; *at && slug.length < 56; at++)
		tb_text_add(&slug, "%s%c", *at == '/' ? "-per" : "",
			    isalnum((unsigned char)*at) ? tolower(*at) : '-');
	return slug.length ? slug.data : tb_strdup("value");
}

char *tb_render_bencher(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	cJSON *json = cJSON_CreateObject();
	TB_EACH(row, &report->results) {
		if (row->status != TB_OK)
			continue;
		struct tb_interval interval =
			tb_median_interval(row->samples.items, row->samples.count);
		char *measure = measure_of(row);
		/* A name may have 1024 characters, and must stay unique. */
		char *name = strlen(row->id) <= 1024
				     ? tb_strdup(row->id)
				     : tb_format("%.1000s #%zu", row->id,
						 (size_t)(row - report->results.items));
		double scale =
			tb_equal(measure, "latency") ? fmax(tb_unit_nanoseconds(row->unit), 1) : 1;
		cJSON *metric =
			cJSON_AddObjectToObject(cJSON_AddObjectToObject(json, name), measure);
		tb_json_set_number(metric, "value", scale * tb_row_median(row));
		if (!isnan(interval.low)) {
			tb_json_set_number(metric, "lower_value", scale * interval.low);
			tb_json_set_number(metric, "upper_value", scale * interval.high);
		}
		free(name);
		free(measure);
	}
	return tb_json_print_and_free(json);
}

/* The direction belongs to the whole file, so times and rates each get one. */
static char *render_action(const struct tb_report *report, bool higher_is_better)
{
	cJSON *list = cJSON_CreateArray();
	TB_EACH(row, &report->results) {
		if (row->status != TB_OK || row->higher_is_better != higher_is_better)
			continue;
		cJSON *json = tb_json_push_object(list);
		double median = tb_row_median(row), spread = tb_row_spread(row);
		tb_json_set_text(json, "name", row->id);
		tb_json_set_text(json, "unit", row->unit);
		tb_json_set_number(json, "value", median);
		if (isfinite(spread))
			tb_json_take_text(
				json, "range",
				tb_format("± %s", tb_show_number(spread * fabs(median)).text));
		tb_json_take_text(json, "extra", tb_format("%zu samples", row->samples.count));
	}
	return tb_json_print_and_free(list);
}

char *tb_render_gha_smaller(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	return render_action(report, false);
}

char *tb_render_gha_bigger(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	return render_action(report, true);
}
