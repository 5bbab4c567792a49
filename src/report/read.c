#include "report/read.h"

#include <math.h>

#include "report/import/importers.h"
#include "util/fields.h"
#include "util/index.h"

#define SPACE " \t\r\n"

static const char RESTORE[] = "restore the file, or measure again with tbench run -o FILE";

static bool accept_row(struct tb_row *row, struct tb_index *ids, struct tb_error *err)
{
	if (!tb_row_accept(row, err))
		return false;
	if (tb_index_find(ids, row->id) != TB_NOT_FOUND)
		return tb_fail(err, "an earlier row has the same id");
	tb_index_add(ids, row->id);
	return true;
}

/* `key` is the one that `rows` were read from. */
static bool accept_rows(const struct tb_report *report, const char *key, struct tb_rows *rows,
			struct tb_error *err)
{
	if (tb_json_member(report->record.unknown_keys, key)) {
		tb_error_cause(err, "\"%s\" is not a list of rows", key);
		return tb_fail_fix(err, RESTORE);
	}
	struct tb_index ids = { 0 };
	size_t accepted = 0;
	while (accepted < rows->count && accept_row(&rows->items[accepted], &ids, err))
		accepted++;
	tb_index_free(&ids);
	if (accepted == rows->count)
		return true;
	tb_error_context(err, "row %zu of \"%s\" (%.100s)", accepted + 1, key,
			 tb_text_or(rows->items[accepted].id, "no id"));
	return tb_fail_fix(err, RESTORE);
}

static void refuse_other_file(const char *cause, struct tb_error *err)
{
	char *tools = tb_importer_titles();
	tb_error_cause(err, "%s", cause);
	tb_error_fix(err,
		     "give a report from tbench, or results from %s; all except Go's must be JSON",
		     tools);
	free(tools);
}

static bool check_format(const struct tb_report *report, struct tb_error *err)
{
	if (!tb_equal(report->format, TB_FORMAT_NAME)) {
		refuse_other_file("it is JSON, but not a tbench report or a known tool's results",
				  err);
		return false;
	}
	if (report->format_version > TB_FORMAT_VERSION) {
		tb_error_cause(err, "it has format version %g, and tbench %s reads up to %d",
			       report->format_version, TB_VERSION, TB_FORMAT_VERSION);
		return tb_fail_fix(err, "upgrade tbench");
	}
	if (report->format_version >= 1)
		return true;
	tb_error_cause(err, "it has no valid \"format_version\"");
	return tb_fail_fix(err, RESTORE);
}

static bool check_row_count(size_t count, struct tb_error *err)
{
	if (count <= TB_MAX_ROWS)
		return true;
	tb_error_cause(err, "it has more rows than the limit of %d", TB_MAX_ROWS);
	return tb_fail_fix(err, "split the run with --filter");
}

static bool check_report(struct tb_report *report, struct tb_error *err)
{
	return check_format(report, err) && check_row_count(report->results.count, err) &&
	       accept_rows(report, "results", &report->results, err) &&
	       accept_rows(report, "references", &report->references, err);
}

/* Before parsing, since cJSON takes some hundred bytes for each value. */
static bool check_value_count(const char *text, struct tb_error *err)
{
	size_t values = 0;
	for (const char *at = strpbrk(text, ",[{"); at; at = strpbrk(at + 1, ",[{"))
		values++;
	if (values <= TB_MAX_VALUES)
		return true;
	tb_error_cause(err, "it has more values than the limit of %d", TB_MAX_VALUES);
	return tb_fail_fix(err, "split it, or keep fewer samples");
}

/* What follows the NaN, Infinity or -Infinity that `text` starts with; or NULL. */
static const char *after_non_finite(const char *text)
{
	const char *word = *text == '-' ? text + 1 : text;
	return tb_text_or(tb_after(word, "NaN"), tb_after(word, "Infinity"));
}

/* Google Benchmark writes bare NaN and Infinity. Returns a copy with null in their place. */
static char *without_non_finite(const char *text)
{
	struct tb_text mended = { 0 };
	bool in_string = false;
	while (*text) {
		const char *after = in_string ? NULL : after_non_finite(text);
		if (after) {
			tb_text_add(&mended, "null");
			text = after;
			continue;
		}
		if (*text == '"')
			in_string = !in_string;
		size_t length = in_string && *text == '\\' && text[1] ? 2 : 1;
		tb_text_bytes(&mended, text, length);
		text += length;
	}
	return tb_text_take(&mended);
}

/* An array of the JSON objects that `text` has, one on each line. NULL if it has anything else. */
static cJSON *parse_json_lines(const char *text)
{
	cJSON *objects = cJSON_CreateArray();
	for (text += strspn(text, SPACE); *text; text += strspn(text, SPACE)) {
		size_t length = strcspn(text, "\r\n");
		char *line = tb_strndup(text, length);
		cJSON *object = *line == '{' ? tb_json_parse(line, &(struct tb_error){ 0 }) : NULL;
		free(line);
		if (!object) {
			cJSON_Delete(objects);
			return NULL;
		}
		cJSON_AddItemToArray(objects, object);
		text += length;
	}
	return objects;
}

static bool is_blank(const char *text)
{
	return text[strspn(text, SPACE)] == '\0';
}

/* A log may start with a bracket too, as in "[12:00:01] start" or "[INFO]". */
static bool starts_as_json(const char *text)
{
	const char *inside = text + strspn(text, SPACE "[");
	if (*inside != '{')
		return *inside == '\0' || *inside == ']';
	inside += 1 + strspn(inside + 1, SPACE);
	return *inside == '"' || *inside == '}' || *inside == '\0';
}

static cJSON *parse_json(const char *text, struct tb_error *err)
{
	if (!check_value_count(text, err))
		return NULL;
	char *mended = NULL;
	if (strstr(text, "NaN") || strstr(text, "Infinity"))
		mended = without_non_finite(text);
	cJSON *json = tb_json_parse_briefly(tb_text_or(mended, text), err);
	if (!json && !is_blank(text))
		json = parse_json_lines(tb_text_or(mended, text));
	free(mended);
	if (json)
		return json;
	if (starts_as_json(text))
		tb_error_fix(err, "give a whole JSON file, as tbench run -o FILE writes it");
	else if (!tb_refuse_table(text, err))
		refuse_other_file("it is not a tbench report or a known tool's results", err);
	return NULL;
}

static struct tb_report *report_from(const cJSON *json)
{
	struct tb_report *report = tb_import_json(json);
	if (report)
		return report;
	report = tb_alloc(1, sizeof(*report));
	tb_record_read(&tb_report_type, json, report);
	/* Another tool's results are still that after `show -o` has made a report of them. */
	report->is_imported = !TB_PRESENT(report->run) && report->results.count > 0 &&
			      tb_row_is_imported(&report->results.items[0]);
	return report;
}

static struct tb_report *read_json(const char *text, struct tb_error *err)
{
	cJSON *json = parse_json(text, err);
	if (!json)
		return NULL;
	/* Also checked first, so that no memory is spent on too many rows. */
	size_t rows = (size_t)cJSON_GetArraySize(tb_json_member(json, "results"));
	struct tb_report *report = check_row_count(rows, err) ? report_from(json) : NULL;
	cJSON_Delete(json);
	return report;
}

struct tb_report *tb_report_parse(const char *text, struct tb_error *err)
{
	struct tb_report *report = starts_as_json(text) ? NULL : tb_import_text(text);
	if (!report)
		report = read_json(text, err);
	if (report && check_report(report, err))
		return report;
	tb_report_free(report);
	return NULL;
}
