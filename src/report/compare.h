#pragma once

#include "report/judge.h"

/* Matches rows by id and adds "comparisons" to `into`. Returns how many pairs were tested. */
size_t tb_compare(const struct tb_report *base, const struct tb_report *other,
		  struct tb_report *into);
