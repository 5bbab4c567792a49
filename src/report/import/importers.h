/* An importer reads another tool's results as the rows of a report. importers.def lists them. */
#pragma once

#include "report/report.h"

struct tb_importer {
	const char *name;  /* the `benchmark` of its rows */
	const char *title; /* for messages */
	bool (*recognises)(const struct cJSON *json);
	/* Adds the rows to a new report, and the machine if the file names it. */
	void (*read)(const struct cJSON *json, struct tb_report *into);
};

/* NULL if the file is no other tool's. */
const struct tb_importer *tb_importer_for(const struct cJSON *json);
bool tb_row_is_imported(const struct tb_row *row);
/* A new string like "hyperfine, pytest-benchmark or Google Benchmark". */
char *tb_importer_titles(void);
