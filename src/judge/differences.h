/* What a report says of its machine and software, field by field, for telling reports apart. */
#pragma once

#include "report/report.h"

/* An object of texts by the fields' names. A field that is not known is left out. */
cJSON *tb_traits_of(const struct tb_report *report);
/* A thread variable that one report lacks is unset there; any other field is unknown. */
const char *tb_trait(const cJSON *traits, const char *field);
/* Whether a difference in it makes the machines different. */
bool tb_trait_is_decisive(const char *field);
/* The fields of any of them, the decisive ones first. */
struct tb_strings tb_trait_fields(cJSON *const *traits, size_t count);
bool tb_same_machine(const struct tb_report *a, const struct tb_report *b);
/* The report's "differences". */
cJSON *tb_differences(struct tb_report *const *reports, size_t count);
