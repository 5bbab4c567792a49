#include "report/import/importers.h"

#include "util/json.h"

#define IMPORTER(name) extern const struct tb_importer tb_importer_##name;
#include "report/import/importers.def"
#undef IMPORTER

static const struct tb_importer *const importers[] = {
#define IMPORTER(name) &tb_importer_##name,
#include "report/import/importers.def"
#undef IMPORTER
};

static struct tb_report *new_report(void)
{
	struct tb_report *report = tb_report_new(TB_RUN_REPORT, NULL, NULL);
	report->is_imported = true;
	return report;
}

struct tb_report *tb_import_json(const cJSON *json)
{
	/* Only tbench's own reports have this key. */
	if (tb_json_member(json, "format"))
		return NULL;
	for (size_t i = 0; i < TB_COUNT(importers); i++) {
		if (importers[i]->recognises(json)) {
			struct tb_report *report = new_report();
			importers[i]->read(json, report);
			return report;
		}
	}
	return NULL;
}

struct tb_report *tb_import_text(const char *text)
{
	for (size_t i = 0; i < TB_COUNT(importers); i++) {
		if (!importers[i]->read_text)
			continue;
		struct tb_report *report = new_report();
		if (importers[i]->read_text(text, report))
			return report;
		tb_report_free(report);
	}
	return NULL;
}

bool tb_refuse_table(const char *text, struct tb_error *err)
{
	for (size_t i = 0; i < TB_COUNT(importers); i++) {
		if (!importers[i]->table_mark || !strstr(text, importers[i]->table_mark))
			continue;
		tb_error_cause(err, "it is a table from %s, which has no samples",
			       importers[i]->title);
		tb_error_fix(err, "%s", importers[i]->table_fix);
		return true;
	}
	return false;
}

bool tb_row_is_imported(const struct tb_row *row)
{
	for (size_t i = 0; i < TB_COUNT(importers); i++)
		if (tb_equal(importers[i]->name, row->benchmark))
			return true;
	return false;
}

char *tb_importer_titles(void)
{
	struct tb_text titles = { 0 };
	for (size_t i = 0; i < TB_COUNT(importers); i++) {
		tb_text_separate(&titles, i + 1 < TB_COUNT(importers) ? ", " : " or ");
		tb_text_add(&titles, "%s", importers[i]->title);
	}
	return tb_text_take(&titles);
}
