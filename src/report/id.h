/* Row ids: the benchmark's name, then "/axis=value" for each axis in the order of their names. */
#pragma once

#include "util/json.h"

/* Percent-encodes "/" and "%" in the name and the values. */
char *tb_id_make(const char *name, const cJSON *axes);
/* The id with that axis left out. */
char *tb_id_without(const char *id, const char *axis);
