/*
 * A LIST on the command line is values with commas between them. Where the values are numbers, each
 * may also be a range.
 */
#pragma once

#include "util/text.h"

enum { TB_MAX_LIST_VALUES = 4096 };

/* Splits at commas, where "\," is a literal one, and trims each value. None may be empty. */
bool tb_list_split(const char *list, struct tb_strings *values, struct tb_error *err);
/* Appends, in decimal, the numbers that one value stands for: 4, 64Ki, 1-8 or 1-64:x2. */
bool tb_list_expand(const char *value, struct tb_strings *numbers, struct tb_error *err);
