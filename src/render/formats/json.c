#include "render/formats.h"

static void add_object(cJSON *json, const char *name, const cJSON *object)
{
	tb_json_set(json, name, object ? cJSON_Duplicate(object, true) : cJSON_CreateObject());
}

static void add_row(cJSON *list, const struct tb_row *row)
{
	cJSON *json = tb_json_push_object(list);
	tb_json_set_text(json, "id", row->id);
	tb_json_set_text(json, "benchmark", row->benchmark);
	tb_json_set_number(json, "workload_version", row->workload_version);
	add_object(json, "axes", row->axes);
	tb_json_set_text(json, "status", tb_status_names[row->status]);
	if (row->status != TB_OK) {
		tb_json_set_text(json, "reason", row->reason ? row->reason : "no reason was given");
		tb_json_set_text(json, "fix", row->fix);
	}
	tb_json_set_text(json, "metric", row->metric);
	tb_json_set_text(json, "unit", row->unit);
	tb_json_set_text(json, "better", row->higher_is_better ? "higher" : "lower");
	cJSON *samples = tb_json_set(json, "samples", cJSON_CreateArray());
	TB_EACH(sample, &row->samples)
		cJSON_AddItemToArray(samples, cJSON_CreateNumber(*sample));
	tb_json_set_number(json, "median", tb_row_median(row));
	add_object(json, "counters", row->counters);
	add_object(json, "details", row->details);
}

char *tb_render_json(const struct tb_report *report, const struct tb_terminal *terminal)
{
	(void)terminal;
	cJSON *json = cJSON_CreateObject();
	TB_EACH_JSON(member, report->json)
		cJSON_AddItemReferenceToObject(json, member->string, member);
	cJSON *results = tb_json_set(json, "results", cJSON_CreateArray());
	TB_EACH(row, &report->results)
		add_row(results, row);
	cJSON *references = tb_json_set(json, "references", cJSON_CreateArray());
	TB_EACH(row, &report->references)
		add_row(references, row);
	return tb_json_print_and_free(json);
}
