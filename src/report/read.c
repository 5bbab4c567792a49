#include "report/read.h"

#include <math.h>

#include "os/file.h"
#include "report/import/import.h"
#include "util/index.h"

static bool read_samples(const cJSON *json, struct tb_row *row, struct tb_error *err)
{
	const cJSON *samples = tb_json_at(json, "samples");
	if (cJSON_IsArray(samples)) {
		TB_EACH_JSON(sample, samples) {
			if (!cJSON_IsNumber(sample) || !isfinite(sample->valuedouble))
				return tb_fail(err, "sample %zu is not a finite number",
					       row->samples.count + 1);
			*TB_PUSH(&row->samples) = sample->valuedouble;
		}
	}
	return row->status != TB_OK || row->samples.count > 0 ||
	       tb_fail(err, "it is ok but has no \"samples\"");
}

static cJSON *detach_object(cJSON *json, const char *name)
{
	cJSON *member = tb_json_member(json, name);
	return cJSON_IsObject(member) ? cJSON_DetachItemViaPointer(json, member) : NULL;
}

static bool read_row(cJSON *json, struct tb_row *row, struct tb_error *err)
{
	const char *better = tb_json_text(json, "better");
	int status = tb_index_of(tb_status_names, tb_json_text(json, "status"));
	row->id = tb_strdup(tb_json_text(json, "id"));
	if (!row->id)
		return tb_fail(err, "it has no \"id\"");
	if (status < 0)
		return tb_fail(err, "its \"status\" is not ok, skipped or failed");
	if (status == TB_OK && !tb_equal(better, "lower") && !tb_equal(better, "higher"))
		return tb_fail(err, "its \"better\" is not lower or higher");
	row->status = (enum tb_status)status;
	row->higher_is_better = tb_equal(better, "higher");
	row->benchmark = tb_json_text(json, "benchmark")
				 ? tb_strdup(tb_json_text(json, "benchmark"))
				 : tb_strndup(row->id, strcspn(row->id, "/"));
	row->metric = tb_strdup(tb_json_text(json, "metric"));
	row->unit = tb_strdup(tb_json_text_or(json, "unit", ""));
	row->reason = tb_strdup(tb_json_text(json, "reason"));
	row->fix = tb_strdup(tb_json_text(json, "fix"));
	row->workload_version = fmax(1, tb_json_number(json, "workload_version"));
	row->axes = detach_object(json, "axes");
	row->counters = detach_object(json, "counters");
	row->details = detach_object(json, "details");
	return read_samples(json, row, err);
}

static bool read_rows(cJSON *report, const char *key, struct tb_rows *rows, struct tb_error *err)
{
	cJSON *list = cJSON_DetachItemFromObjectCaseSensitive(report, key);
	struct tb_index ids = { 0 };
	bool read = !list || cJSON_IsArray(list) || tb_fail(err, "\"%s\" is not a list", key);
	for (cJSON *json = tb_json_first(list); read && json; json = json->next) {
		struct tb_row *row = TB_PUSH(rows);
		read = read_row(json, row, err) &&
		       (tb_index_add(&ids, row->id) == rows->count - 1 ||
			tb_fail(err, "an earlier row has the same id"));
		if (!read)
			tb_error_context(err, "row %zu of \"%s\" (%.100s)", rows->count, key,
					 row->id ? row->id : "no id");
	}
	tb_index_free(&ids);
	cJSON_Delete(list);
	return read ||
	       tb_fail_fix(err, "restore the file, or measure again with tbench run -o FILE");
}

static bool check_version(const cJSON *json, struct tb_error *err)
{
	double version = tb_json_number(json, "format_version");
	if (version > TB_FORMAT_VERSION) {
		tb_error_cause(err, "it has format version %g, and tbench %s reads up to %d",
			       version, TB_VERSION, TB_FORMAT_VERSION);
		return tb_fail_fix(err, "upgrade tbench");
	}
	if (version >= 1)
		return true;
	tb_error_cause(err, "it has no valid \"format_version\"");
	return tb_fail_fix(err, "restore the file, or measure again with tbench run -o FILE");
}

static bool check_row_count(size_t count, struct tb_error *err)
{
	if (count <= TB_MAX_ROWS)
		return true;
	tb_error_cause(err, "it has more rows than the limit of %d", TB_MAX_ROWS);
	return tb_fail_fix(err, "split the run with --filter");
}

static bool read_own(struct tb_report *report, struct tb_error *err)
{
	if (!tb_equal(tb_json_text(report->json, "format"), "tbench")) {
		tb_error_cause(err, "it is JSON, but not a tbench report");
		return tb_fail_fix(err, "give a report from tbench, hyperfine, Google Benchmark or "
					"pytest-benchmark");
	}
	return check_version(report->json, err) &&
	       check_row_count((size_t)cJSON_GetArraySize(tb_json_at(report->json, "results")),
			       err) &&
	       read_rows(report->json, "results", &report->results, err) &&
	       read_rows(report->json, "references", &report->references, err);
}

/* Before parsing, since cJSON takes some hundred bytes for each value. */
static bool check_value_count(const char *text, struct tb_error *err)
{
	size_t values = 0;
	for (; *(text += strcspn(text, ",[{")); text++)
		values++;
	if (values <= TB_MAX_VALUES)
		return true;
	tb_error_cause(err, "it has more values than the limit of %d", TB_MAX_VALUES);
	return tb_fail_fix(err, "split it, or keep fewer samples");
}

static cJSON *parse_json(const char *text, struct tb_error *err)
{
	if (!check_value_count(text, err))
		return NULL;
	char *mended = strstr(text, "NaN") || strstr(text, "Infinity") ? tb_without_non_finite(text)
								       : NULL;
	cJSON *json = tb_json_parse(mended ? mended : text, err);
	if (!json)
		tb_error_fix(err, "give a whole JSON file, as tbench run -o FILE writes it");
	free(mended);
	return json;
}

struct tb_report *tb_report_parse(const char *text, struct tb_error *err)
{
	cJSON *json = parse_json(text, err);
	if (!json)
		return NULL;
	tb_import_fn *import = tb_importer_for(json);
	struct tb_report *report =
		import ? tb_report_new("run", &(struct tb_strings){ 0 }, NULL, NULL)
		       : tb_alloc(1, sizeof(*report));
	if (import) {
		report->is_imported = true;
		import(json, report);
		cJSON_Delete(json);
	} else {
		report->json = json;
	}
	if (import ? check_row_count(report->results.count, err) : read_own(report, err))
		return report;
	tb_report_free(report);
	return NULL;
}

struct tb_report *tb_report_load(const char *path, struct tb_error *err)
{
	const char *name = tb_equal(path, "-") ? "standard input" : path;
	char *text = tb_read_text_file(path, TB_MAX_REPORT_BYTES, err);
	struct tb_report *report = text ? tb_report_parse(text, err) : NULL;
	free(text);
	if (report)
		report->path = tb_strdup(name);
	else
		tb_error_context(err, "%s", name);
	return report;
}
