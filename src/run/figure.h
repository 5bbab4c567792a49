/* Finds one figure in what a program printed. It is read rightly, or refused. */
#pragma once

#include "util/filter.h"

struct tb_figure_reading {
	double value;
	char *doubt; /* the match, if it held other numbers too; the caller frees it */
};

enum tb_search { TB_NO_MATCH, TB_REFUSED, TB_FOUND };

/* From the last line that matches, since programs often print their progress first. */
enum tb_search tb_find_figure(const regex_t *pattern, const char *unit, const char *output,
			      struct tb_figure_reading *figure, struct tb_error *err);
