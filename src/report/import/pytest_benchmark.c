/* pytest-benchmark's JSON: a row for each test. */
#include "report/import/rows.h"

#define NAME "pytest-benchmark"

static bool recognises(const cJSON *json)
{
	return cJSON_IsArray(tb_json_at(json, "benchmarks")) && tb_json_at(json, "machine_info");
}

static void read_results(const cJSON *json, struct tb_report *into)
{
	struct tb_index ids = { 0 };
	tb_import_machine(into, tb_json_text(json, "machine_info.node"),
			  tb_json_text(json, "machine_info.cpu.brand_raw"),
			  tb_json_number(json, "machine_info.cpu.count"));
	TB_EACH_JSON(result, tb_json_at(json, "benchmarks")) {
		const char *name =
			tb_json_text_or(result, "fullname", tb_json_text(result, "name"));
		if (!name)
			continue;
		struct tb_row *row = tb_import_distinct_row(into, &ids, name, NAME);
		tb_import_samples(row, tb_json_at(result, "stats.data"),
				  tb_median_or_mean(tb_json_at(result, "stats")));
	}
	tb_index_free(&ids);
}

const struct tb_importer tb_importer_pytest_benchmark = { NAME, NAME, recognises, read_results };
