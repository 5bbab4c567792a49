/* hyperfine's --export-json: a row for each command, with its parameters as axes. */
#include <math.h>

#include "report/id.h"
#include "report/import/rows.h"
#include "report/import/templates.h"

#define NAME "hyperfine"

static bool is_version_2(const cJSON *result)
{
	return cJSON_IsArray(tb_json_at(result, "measurements")) ||
	       tb_json_at(result, "summary.time_wall_clock");
}

static const char *command_of(const cJSON *result)
{
	return tb_json_text(result, "command");
}

static bool is_result(const cJSON *result)
{
	if (!command_of(result))
		return false;
	const cJSON *first_run = tb_json_first(tb_json_at(result, "measurements"));
	return cJSON_IsArray(tb_json_at(result, "times")) || !isnan(tb_median_or_mean(result)) ||
	       tb_json_at(first_run, "time_wall_clock") ||
	       tb_json_at(result, "summary.time_wall_clock");
}

static bool recognises(const cJSON *json)
{
	return tb_import_lists(tb_json_at(json, "results"), is_result);
}

static void add_axis(struct tb_dict *axes, const char *name, const cJSON *parameter)
{
	/* Version 2 wraps the value in an object. */
	const cJSON *value = cJSON_IsObject(parameter) ? tb_json_at(parameter, "value") : parameter;
	if (cJSON_IsString(value))
		tb_dict_set_parsed(axes, name, value->valuestring);
	else if (isfinite(cJSON_GetNumberValue(value)))
		tb_dict_set_number(axes, name, value->valuedouble);
}

static void check_exit_code(struct tb_row *row, const cJSON *code)
{
	if (cJSON_IsNull(code)) {
		tb_row_spoil(row, TB_FAILED, "the command was killed");
	} else if (!cJSON_IsNumber(code)) {
		tb_row_spoil(row, TB_FAILED, "its exit codes are no numbers");
	} else if (code->valuedouble != 0) {
		char *reason = tb_format("the command exited with status %g", code->valuedouble);
		tb_row_spoil(row, TB_FAILED, reason);
		free(reason);
	}
}

static void add_version_1(struct tb_row *row, const cJSON *result)
{
	const cJSON *times = tb_json_at(result, "times");
	const cJSON *codes = tb_json_at(result, "exit_codes");
	struct tb_import_summary summary = { .middle = tb_median_or_mean(result),
					     .rounds = cJSON_GetArraySize(codes),
					     .iqr = NAN,
					     .stddev = tb_json_number(result, "stddev") };
	if (tb_json_first(times))
		tb_import_samples(row, times, summary.middle);
	else
		tb_import_summary(row, &summary);
	TB_EACH_JSON(code, codes)
		check_exit_code(row, code);
}

/* Seconds in the unit that `quantity` names, or NAN for an unknown one. */
static double unit_seconds(const cJSON *quantity)
{
	static const char *const units[] = { "second", "millisecond", "microsecond", "nanosecond",
					     NULL };
	int power = tb_index_of(units, tb_json_text_or(quantity, "unit", "second"));
	return power < 0 ? NAN : pow(1000, -power);
}

static void add_runs(struct tb_row *row, const cJSON *runs)
{
	TB_EACH_JSON(run, runs) {
		const cJSON *time = tb_json_at(run, "time_wall_clock");
		double seconds = tb_json_number(time, "value") * unit_seconds(time);
		if (isnan(seconds)) {
			tb_row_spoil(row, TB_FAILED, "a run has no wall time in a known unit");
			return;
		}
		*TB_PUSH(&row->samples) = seconds;
	}
}

static void add_version_2(struct tb_row *row, const cJSON *result)
{
	const cJSON *runs = tb_json_at(result, "measurements");
	const cJSON *stats = tb_json_at(result, "summary.time_wall_clock");
	struct tb_import_summary summary = {
		.middle = tb_median_or_mean(stats) * unit_seconds(stats),
		.rounds = tb_json_number(stats, "count"),
		.iqr = NAN,
		.stddev = tb_json_number(stats, "stddev") * unit_seconds(stats),
	};
	if (tb_json_first(runs))
		add_runs(row, runs);
	else
		tb_import_summary(row, &summary);
	TB_EACH_JSON(run, runs)
		if (tb_json_at(run, "exit_code"))
			check_exit_code(row, tb_json_at(run, "exit_code"));
}

static void add_result(struct tb_report *into, struct tb_index *ids, const cJSON *result,
		       const char *command)
{
	struct tb_dict axes = { 0 };
	TB_EACH_JSON(parameter, tb_json_at(result, "parameters"))
		if (parameter->string)
			add_axis(&axes, parameter->string, parameter);
	char *id = tb_id_make(command, &axes);
	struct tb_row *row = tb_import_distinct_row(into, ids, id, NAME);
	free(id);
	/* Before 1.11 a scan had one parameter, with no stored name. It is no part of the id. */
	add_axis(&axes, "parameter", tb_json_at(result, "parameter"));
	row->axes = axes;
	if (is_version_2(result))
		add_version_2(row, result);
	else
		add_version_1(row, result);
}

static void read_results(const cJSON *json, struct tb_report *into)
{
	struct tb_index ids = { 0 };
	struct tb_strings commands = { 0 };
	tb_import_date(into, tb_json_text(json, "metadata.start_time"));
	TB_EACH_JSON(result, tb_json_at(json, "results")) {
		const char *command = command_of(result);
		if (!command)
			continue;
		/* Version 1 writes --command-name as the command. Both give the same id. */
		if (is_version_2(result))
			command = tb_json_text_or(result, "name", command);
		add_result(into, &ids, result, command);
		tb_strings_add(&commands, command);
	}
	tb_recover_templates(&into->results, &commands);
	tb_import_nameless(into, tb_json_at(json, "results"), command_of, NAME);
	tb_strings_free(&commands);
	tb_index_free(&ids);
}

const struct tb_importer tb_importer_hyperfine = { NAME, NAME, recognises, read_results };
