/* For services that track medians over time: Bencher, and github-action-benchmark. */
#include <ctype.h>
#include <math.h>

#include "render/formats.h"
#include "util/json.h"
#include "util/number.h"

/* Bencher's limits are 64 characters for a measure and 1024 for a name. */
enum { LONGEST_SLUG = 56, LONGEST_NAME = 1024, NAME_KEPT = 1000 };

static bool is_latency(const struct tb_row *row)
{
	return !isnan(tb_unit_nanoseconds(row->unit)) && row->better == TB_LOWER;
}

/* A new string: Bencher's own measure where that fits, else the unit as a slug. */
static char *measure_of(const struct tb_row *row)
{
	struct tb_text slug = { 0 };
	if (is_latency(row))
		return tb_strdup("latency");
	for (const char *at = row->unit; *at && slug.length < LONGEST_SLUG; at++) {
		if (*at == '/')
			tb_text_add(&slug, "-per-");
		else
			tb_text_add(&slug, "%c", isalnum((unsigned char)*at) ? tolower(*at) : '-');
	}
	return slug.length ? slug.data : tb_strdup("value");
}

/* A new string. One that is cut stays unique by the row's number. */
static char *name_of(const struct tb_row *row, size_t number)
{
	if (strlen(row->id) <= LONGEST_NAME)
		return tb_strdup(row->id);
	return tb_format("%.*s #%zu", NAME_KEPT, row->id, number);
}

char *tb_render_bencher(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	cJSON *json = cJSON_CreateObject();
	TB_EACH(row, &report->results) {
		if (row->status != TB_OK)
			continue;
		struct tb_interval interval = tb_row_interval(row);
		char *measure = measure_of(row);
		char *name = name_of(row, (size_t)(row - report->results.items));
		double scale = is_latency(row) ? tb_unit_nanoseconds(row->unit) : 1;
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
static char *render_action(const struct tb_report *report, enum tb_better better)
{
	cJSON *list = cJSON_CreateArray();
	TB_EACH(row, &report->results) {
		if (row->status != TB_OK || row->better != better)
			continue;
		cJSON *json = tb_json_push_object(list);
		double median = tb_row_median(row);
		double spread = tb_row_spread(row);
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
	return render_action(report, TB_LOWER);
}

char *tb_render_gha_bigger(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	return render_action(report, TB_HIGHER);
}
