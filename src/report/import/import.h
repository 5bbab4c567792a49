/* Other tools' results, as rows. Each reads the file's JSON into a new report. */
#pragma once

#include "report/report.h"

typedef void tb_import_fn(const cJSON *json, struct tb_report *into);

tb_import_fn tb_import_hyperfine, tb_import_gbench, tb_import_pytest_benchmark;

/* By its top-level keys; NULL if it is none of them. */
tb_import_fn *tb_importer_for(const cJSON *json);
/* Google Benchmark writes bare NaN and Infinity. Returns a copy with null in their place. */
char *tb_without_non_finite(const char *text);
