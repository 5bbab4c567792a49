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
	return tb_is_time_unit(row->unit) && row->better == TB_LOWER;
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

static bool is_measured_as(const struct tb_row *row, enum tb_better better)
{
	return row->status == TB_OK && row->better == better;
}

static bool any_measured_as(const struct tb_report *report, enum tb_better better)
{
	TB_EACH(row, &report->results)
		if (is_measured_as(row, better))
			return true;
	return false;
}

/* One over `value`, per second if the row is a time. NAN unless that is positive and finite. */
static double reciprocal(const struct tb_row *row, double value)
{
	double per_second = tb_unit_nanoseconds("s") / tb_unit_nanoseconds(row->unit);
	double result = (isnan(per_second) ? 1 : per_second) / value;
	return result > 0 && isfinite(result) ? result : NAN;
}

/* A new string: "1/s" for a time, "s/GFLOP" for "GFLOP/s", and "1/MiB" for "MiB". */
static char *reciprocal_unit(const char *unit)
{
	const char *slash = strchr(unit, '/');
	if (tb_is_time_unit(unit))
		return tb_strdup("1/s");
	if (!slash)
		return tb_format("1/%s", *unit ? unit : "value");
	if (strchr(slash + 1, '/'))
		return tb_format("1/(%s)", unit);
	if (slash == unit || tb_after(unit, "1/"))
		return tb_strdup(slash + 1);
	return tb_format("%s/%.*s", slash + 1, (int)(slash - unit), unit);
}

struct action_entry {
	const char *name, *unit, *extra;
	double value;
	double range; /* the wider half of the interval, or NAN */
};

static void add_entry(cJSON *list, struct action_entry entry)
{
	cJSON *json = tb_json_push_object(list);
	tb_json_set_text(json, "name", entry.name);
	tb_json_set_text(json, "unit", entry.unit);
	tb_json_set_number(json, "value", entry.value);
	if (isfinite(entry.range))
		tb_json_take_text(json, "range",
				  tb_format("± %s", tb_show_number(entry.range).text));
	tb_json_set_text(json, "extra", entry.extra);
}

static void add_median(cJSON *list, const struct tb_row *row)
{
	double median = tb_row_median(row);
	char *extra = tb_format("%zu samples", row->samples.count);
	add_entry(list, (struct action_entry){ .name = row->id,
					       .unit = row->unit,
					       .extra = extra,
					       .value = median,
					       .range = tb_row_spread(row) * fabs(median) });
	free(extra);
}

static bool has_reciprocal(const struct tb_row *row)
{
	return !isnan(reciprocal(row, tb_row_median(row)));
}

static void add_reciprocal(cJSON *list, const struct tb_row *row)
{
	double median = tb_row_median(row);
	double value = reciprocal(row, median);
	struct tb_interval interval = tb_row_interval(row);
	double above = reciprocal(row, interval.low) - value;
	double below = value - reciprocal(row, interval.high);
	char *unit = reciprocal_unit(row->unit);
	char *extra = tb_format("%zu samples; the reciprocal of %s", row->samples.count,
				tb_show_quantity(median, row->unit).text);
	add_entry(list, (struct action_entry){ .name = row->id,
					       .unit = unit,
					       .extra = extra,
					       .value = value,
					       .range = isnan(above) ? NAN : fmax(above, below) });
	free(extra);
	free(unit);
}

/*
 * The direction belongs to the whole file, so times and rates each get one. The action rejects an
 * empty list, so a file with no row of its own direction holds the reciprocals of the others.
 */
static cJSON *action_list(const struct tb_report *report, enum tb_better better)
{
	cJSON *list = cJSON_CreateArray();
	bool needs_reciprocals = !any_measured_as(report, better);
	TB_EACH(row, &report->results) {
		if (is_measured_as(row, better))
			add_median(list, row);
		else if (needs_reciprocals && has_reciprocal(row))
			add_reciprocal(list, row);
	}
	return list;
}

bool tb_renders_rejected_list(tb_render_fn *render, const struct tb_report *report)
{
	if (render != tb_render_gha_smaller && render != tb_render_gha_bigger)
		return false;
	cJSON *list = action_list(report, render == tb_render_gha_smaller ? TB_LOWER : TB_HIGHER);
	bool is_empty = cJSON_GetArraySize(list) == 0;
	cJSON_Delete(list);
	return is_empty;
}

char *tb_render_gha_smaller(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	return tb_json_print_and_free(action_list(report, TB_LOWER));
}

char *tb_render_gha_bigger(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	return tb_json_print_and_free(action_list(report, TB_HIGHER));
}
