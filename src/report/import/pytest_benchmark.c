/* pytest-benchmark's JSON: a row for each test. */
#include "report/import/rows.h"

#define NAME "pytest-benchmark"

static const char *name_of(const cJSON *result)
{
	return tb_json_text_or(result, "fullname", tb_json_text(result, "name"));
}

static bool is_result(const cJSON *result)
{
	return cJSON_IsObject(tb_json_at(result, "stats"));
}

static bool recognises(const cJSON *json)
{
	return tb_json_at(json, "machine_info") &&
	       tb_import_lists(tb_json_at(json, "benchmarks"), is_result);
}

/* --benchmark-save leaves out the time of each round, unless --benchmark-save-data is given. */
static void add_stats(struct tb_row *row, const cJSON *stats)
{
	struct tb_import_summary summary = {
		.middle = tb_median_or_mean(stats),
		.rounds = tb_json_number(stats, "rounds"),
		.iqr = tb_json_number(stats, "q3") - tb_json_number(stats, "q1"),
		.stddev = tb_json_number(stats, "stddev"),
	};
	const cJSON *times = tb_json_at(stats, "data");
	if (tb_json_first(times))
		tb_import_samples(row, times, summary.middle);
	else
		tb_import_summary(row, &summary);
}

static void read_results(const cJSON *json, struct tb_report *into)
{
	struct tb_index ids = { 0 };
	const cJSON *cpu = tb_json_at(json, "machine_info.cpu");
	/* Old releases of py-cpuinfo called it "brand". */
	const char *model = tb_json_text_or(cpu, "brand_raw", tb_json_text(cpu, "brand"));
	tb_import_machine(into, tb_json_text(json, "machine_info.node"), model,
			  tb_json_number(cpu, "count"), NULL);
	tb_import_date(into, tb_json_text(json, "datetime"));
	TB_EACH_JSON(result, tb_json_at(json, "benchmarks")) {
		const char *name = name_of(result);
		if (!name)
			continue;
		struct tb_row *row = tb_import_distinct_row(into, &ids, name, NAME);
		add_stats(row, tb_json_at(result, "stats"));
	}
	tb_import_nameless(into, tb_json_at(json, "benchmarks"), name_of, NAME);
	tb_index_free(&ids);
}

const struct tb_importer tb_importer_pytest_benchmark = { NAME, NAME, recognises, read_results };
