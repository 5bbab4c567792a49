/*
 * A row's id is its benchmark's name, then "/axis=value" for each axis in the order of their names.
 * The same work has the same id on every machine. Each function returns a new string.
 */
#pragma once

#include "util/dict.h"

/* Percent-encodes "/" and "%" in the name and the values. */
char *tb_id_make(const char *name, const struct tb_dict *axes);
/* The id with that axis left out. With no axis, a copy. */
char *tb_id_without(const char *id, const char *axis);
