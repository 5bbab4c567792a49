/* Other processes change a run's figures in ways that no reading can take out. */
#pragma once

#include "report/report.h"

/* Whether one of the two ran beside clearly more other work, on CPUs that its cases needed. */
bool tb_loads_differ(const struct tb_report *one, const struct tb_report *other);
/* A new string that says which of the reports was under load; NULL if their loads are alike. */
char *tb_describe_load(const struct tb_reports *reports);
/* Whether other work took a noticeable part of the CPUs that its cases needed. */
bool tb_was_under_load(const struct tb_report *report);
