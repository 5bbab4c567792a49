/* An importer reads another tool's results as the rows of a report. importers.def lists them. */
#pragma once

#include "report/report.h"

struct tb_importer {
	const char *name;  /* the `benchmark` of its rows */
	const char *title; /* for messages */
	/* A file with a JSON object on each line arrives as an array of them. */
	bool (*recognises)(const struct cJSON *json);
	/* Adds the rows to a new report, and the machine and the date if the file gives them. */
	void (*read)(const struct cJSON *json, struct tb_report *into);
	/* Optional: the same for a file that is not JSON. False if it is not this tool's. */
	bool (*read_text)(const char *text, struct tb_report *into);
	/* Optional: what the table has that the tool prints by default, and how to get its JSON. */
	const char *table_mark, *table_fix;
};

/* Each returns a new report, or NULL if the file is no other tool's. */
struct tb_report *tb_import_json(const struct cJSON *json);
struct tb_report *tb_import_text(const char *text);

/* If the text is a known tool's table, it says so in `err` and returns true. */
bool tb_refuse_table(const char *text, struct tb_error *err);

bool tb_row_is_imported(const struct tb_row *row);
/* A new string like "hyperfine, pytest-benchmark or Google Benchmark". */
char *tb_importer_titles(void);
