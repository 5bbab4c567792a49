/*
 * nvbench's --json: a row for each state of a benchmark. The file holds only summaries. From
 * version 1 of its format on, they are in lists and have tags; before, they were keyed by title.
 */
#include <math.h>

#include "report/id.h"
#include "report/import/rows.h"
#include "util/number.h"

#define NAME "nvbench"

/* A state's row holds the first of these that it has. */
static const struct measure {
	const char *metric;
	const char *time_tag, *count_tag;
	const char *mean_title, *count_title, *noise_title;
} measures[] = {
	{ "GPU time", "nv/cold/time/gpu", "nv/cold/sample_size", "Average GPU Time (Cold)",
	  "Number of Samples (Cold)", "GPU Relative Standard Deviation (Cold)" },
	{ "wall time", "nv/cpu_only/time/cpu", "nv/cpu_only/sample_size" },
	{ "GPU time in a batch", "nv/batch/time/gpu", "nv/batch/sample_size",
	  "Average GPU Time (Batch)", "Number of Samples (Batch)" },
};

static const char *benchmark_name(const cJSON *benchmark)
{
	return tb_json_text(benchmark, "name");
}

static bool is_result(const cJSON *benchmark)
{
	return benchmark_name(benchmark) && tb_json_at(benchmark, "states");
}

static bool recognises(const cJSON *json)
{
	return tb_json_at(json, "devices") &&
	       tb_import_lists(tb_json_at(json, "benchmarks"), is_result);
}

/* An item of an object has its key as its name, and an item of a list has a member for it. */
static const char *name_of(const cJSON *item, const char *member)
{
	return item->string ? item->string : tb_json_text(item, member);
}

static const cJSON *find(const cJSON *items, const char *member, const char *name)
{
	TB_EACH_JSON(item, items)
		if (tb_equal(name_of(item, member), name))
			return item;
	return NULL;
}

/* Numbers are mostly stored as strings, so that no digit is lost. */
static double number_of(const cJSON *named_value)
{
	double number;
	if (tb_parse_real(tb_json_text(named_value, "value"), &number))
		return number;
	return tb_json_number(named_value, "value");
}

/* NAN if the state has no summary with that tag or title, which may be NULL. */
static double summary_value(const cJSON *state, const char *tag)
{
	const cJSON *summary = find(tb_json_at(state, "summaries"), "tag", tag);
	const cJSON *data = tb_json_at(summary, "data");
	return number_of(find(data ? data : summary, "name", "value"));
}

static double statistic(const cJSON *state, const struct measure *measure, const char *name)
{
	char *tag = tb_format("%s/%s", measure->time_tag, name);
	double value = summary_value(state, tag);
	free(tag);
	return value;
}

static double known_or(double value, double fallback)
{
	return isnan(value) ? fallback : value;
}

static struct tb_import_summary summary_of(const cJSON *state, const struct measure *measure)
{
	double mean = known_or(statistic(state, measure, "mean"),
			       summary_value(state, measure->mean_title));
	double noise = known_or(statistic(state, measure, "stdev/relative"),
				summary_value(state, measure->noise_title));
	return (struct tb_import_summary){
		.middle = known_or(statistic(state, measure, "median"), mean),
		.rounds = known_or(summary_value(state, measure->count_tag),
				   summary_value(state, measure->count_title)),
		.iqr = known_or(statistic(state, measure, "iqr/absolute"),
				statistic(state, measure, "ir/absolute")),
		.stddev = known_or(statistic(state, measure, "stdev/absolute"), noise * mean),
	};
}

static void add_time(struct tb_row *row, const cJSON *state)
{
	if (tb_json_true(state, "is_skipped")) {
		tb_row_spoil(row, TB_SKIPPED,
			     tb_json_text_or(state, "skip_reason", "it was skipped"));
		return;
	}
	for (size_t i = 0; i < TB_COUNT(measures); i++) {
		struct tb_import_summary summary = summary_of(state, &measures[i]);
		if (!isnan(summary.middle)) {
			tb_replace(&row->metric, tb_strdup(measures[i].metric));
			tb_import_summary(row, &summary);
			return;
		}
	}
	tb_row_spoil(row, TB_FAILED, "nvbench recorded no time for it");
}

static struct tb_dict axes_of(const cJSON *state)
{
	struct tb_dict axes = { 0 };
	TB_EACH_JSON(axis, tb_json_at(state, "axis_values")) {
		const char *name = name_of(axis, "name");
		if (!name)
			continue;
		if (tb_equal(tb_json_text(axis, "type"), "string") || isnan(number_of(axis)))
			tb_dict_set_parsed(&axes, name, tb_json_text_or(axis, "value", ""));
		else
			tb_dict_set_number(&axes, name, number_of(axis));
	}
	return axes;
}

static void add_state(struct tb_report *into, struct tb_index *ids, const char *name,
		      const cJSON *state)
{
	struct tb_dict axes = axes_of(state);
	/* The benchmark's own axis of that name goes first. */
	double device = tb_dict_find(&axes, TB_DEVICE) ? NAN : tb_json_number(state, "device");
	/* As in tbench's own ids, the first device is left out. */
	if (device > 0)
		tb_dict_set_number(&axes, TB_DEVICE, device);
	char *id = tb_id_make(name, &axes);
	if (device == 0)
		tb_dict_set_number(&axes, TB_DEVICE, device);
	struct tb_row *row = tb_import_distinct_row(into, ids, id, NAME);
	row->axes = axes;
	add_time(row, state);
	free(id);
}

static void read_results(const cJSON *json, struct tb_report *into)
{
	struct tb_strings gpus = { 0 };
	TB_EACH_JSON(device, tb_json_at(json, "devices"))
		if (tb_json_text(device, "name"))
			tb_strings_add(&gpus, tb_json_text(device, "name"));
	tb_import_machine(into, NULL, NULL, NAN, &gpus);
	tb_strings_free(&gpus);

	struct tb_index ids = { 0 };
	TB_EACH_JSON(benchmark, tb_json_at(json, "benchmarks"))
		if (is_result(benchmark))
			TB_EACH_JSON(state, tb_json_at(benchmark, "states"))
				add_state(into, &ids, benchmark_name(benchmark), state);
	tb_import_nameless(into, tb_json_at(json, "benchmarks"), benchmark_name, NAME);
	tb_index_free(&ids);
}

const struct tb_importer tb_importer_nvbench = { NAME, NAME, recognises, read_results };
