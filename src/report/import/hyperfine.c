/* hyperfine's --export-json: a row for each command, with its parameters as axes. */
#include "report/id.h"
#include "report/import/rows.h"

#define NAME "hyperfine"

static bool recognises(const cJSON *json)
{
	return cJSON_IsArray(tb_json_at(json, "results"));
}

static struct tb_dict axes_of(const cJSON *parameters)
{
	struct tb_dict axes = { 0 };
	TB_EACH_JSON(parameter, parameters)
		if (parameter->string && cJSON_IsString(parameter))
			tb_dict_set_parsed(&axes, parameter->string, parameter->valuestring);
	return axes;
}

static void check_exit_code(struct tb_row *row, const cJSON *code)
{
	if (!cJSON_IsNumber(code)) {
		tb_row_spoil(row, TB_FAILED, "the command was killed");
	} else if (code->valuedouble != 0) {
		char *reason = tb_format("the command exited with status %g", code->valuedouble);
		tb_row_spoil(row, TB_FAILED, reason);
		free(reason);
	}
}

static void read_results(const cJSON *json, struct tb_report *into)
{
	struct tb_index ids = { 0 };
	TB_EACH_JSON(result, tb_json_at(json, "results")) {
		const char *command = tb_json_text(result, "command");
		if (!command)
			continue;
		struct tb_dict axes = axes_of(tb_json_at(result, "parameters"));
		char *id = tb_id_make(command, &axes);
		struct tb_row *row = tb_import_distinct_row(into, &ids, id, NAME);
		row->axes = axes;
		tb_import_samples(row, tb_json_at(result, "times"), tb_median_or_mean(result));
		TB_EACH_JSON(code, tb_json_at(result, "exit_codes"))
			check_exit_code(row, code);
		free(id);
	}
	tb_index_free(&ids);
}

const struct tb_importer tb_importer_hyperfine = { NAME, NAME, recognises, read_results };
