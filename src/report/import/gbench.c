/* Google Benchmark's JSON: a row for each benchmark, with a sample for each repetition. */
#include <math.h>

#include "report/import/rows.h"
#include "util/number.h"

#define NAME "gbench"

static bool recognises(const cJSON *json)
{
	return cJSON_IsArray(tb_json_at(json, "benchmarks"));
}

/* The name of an entry's aggregate, such as "mean". NULL for one repetition. */
static const char *aggregate_of(const cJSON *entry)
{
	if (!tb_equal(tb_json_text(entry, "run_type"), "aggregate"))
		return NULL;
	return tb_json_text_or(entry, "aggregate_name", "");
}

/* *summary gets the median, else the mean, which stands in where there are no repetitions. */
static void add_entry(struct tb_row *row, double *summary, const cJSON *entry)
{
	const char *aggregate = aggregate_of(entry);
	double ns = tb_json_number(entry, "real_time") *
		    tb_unit_nanoseconds(tb_json_text_or(entry, "time_unit", "ns"));
	if (tb_json_true(entry, "error_occurred"))
		tb_row_spoil(row, TB_FAILED,
			     tb_json_text_or(entry, "error_message", "an error occurred"));
	if (row->status != TB_OK)
		return;
	if (tb_json_true(entry, "skipped"))
		tb_row_spoil(row, TB_SKIPPED,
			     tb_json_text_or(entry, "skip_message", "it was skipped"));
	else if (!isfinite(ns))
		tb_row_spoil(row, TB_FAILED, "its time is missing, or is no number");
	else if (!aggregate)
		*TB_PUSH(&row->samples) = ns;
	else if (tb_equal(aggregate, "median") || *summary == 0)
		*summary = ns;
}

/* Before 1.9.0 the time of a threaded benchmark was divided by its threads. */
static double workload_version(const cJSON *json, const cJSON *entry)
{
	const char *version = tb_json_text_or(json, "context.library_version", "0");
	if (*version == 'v')
		version++;
	if (tb_json_number(entry, "threads") > 1 && tb_compare_naturally(version, "1.9") >= 0)
		return 2;
	return 1;
}

static void read_results(const cJSON *json, struct tb_report *into)
{
	const cJSON *entries = tb_json_at(json, "benchmarks");
	struct tb_index ids = { 0 };
	double *summaries = tb_alloc((size_t)cJSON_GetArraySize(entries), sizeof(*summaries));
	tb_import_machine(into, tb_json_text(json, "context.host_name"), NULL,
			  tb_json_number(json, "context.num_cpus"));
	TB_EACH_JSON(entry, entries) {
		const char *name = tb_json_text_or(entry, "run_name", tb_json_text(entry, "name"));
		const char *aggregate = aggregate_of(entry);
		if (!name || (aggregate && !tb_has_word("mean median", " ", aggregate)))
			continue;
		size_t number = tb_index_add(&ids, name);
		if (number >= into->results.count) {
			struct tb_row *row = tb_import_row(into, name, NAME, "ns");
			row->workload_version = workload_version(json, entry);
		}
		add_entry(&into->results.items[number], &summaries[number], entry);
	}
	TB_EACH(row, &into->results)
		if (row->status == TB_OK)
			tb_import_samples(row, NULL, summaries[row - into->results.items]);
	free(summaries);
	tb_index_free(&ids);
}

const struct tb_importer tb_importer_gbench = { NAME, "Google Benchmark", recognises,
						read_results };
