/* Rows that differ in one axis only: the points of a curve. */
#pragma once

#include "report/report.h"

struct tb_series {
	char *id;			       /* of its rows, without that axis */
	TB_VECTOR(const struct tb_row *) rows; /* in ascending order of that axis */
};

struct tb_series_list {
	struct tb_series *items;
	size_t count;
};

/* Of the rows that are ok and have a number for `axis`. The series borrow them. */
struct tb_series_list tb_series_along(const struct tb_rows *rows, const char *axis);
void tb_series_list_free(struct tb_series_list *list);
const struct tb_row *tb_series_best(const struct tb_series *series);
/* Whether its median is within 2% of that of `best`, or better. */
bool tb_is_as_good(const struct tb_row *row, const struct tb_row *best);
/* The first row that is as good as the best: where a plateau starts. */
const struct tb_row *tb_series_enough(const struct tb_series *series);

static inline const struct tb_row *tb_series_first(const struct tb_series *series)
{
	return series->rows.items[0];
}

static inline const struct tb_row *tb_series_last(const struct tb_series *series)
{
	return series->rows.items[series->rows.count - 1];
}
