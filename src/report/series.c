#include "report/series.h"

#include <math.h>

#include "report/gain.h"
#include "report/id.h"
#include "util/index.h"

static void insert_in_order(struct tb_series *series, const struct tb_row *row, const char *axis)
{
	const struct tb_row **at = TB_PUSH(&series->rows);
	for (; at > series->rows.items &&
	       tb_dict_number(&at[-1]->axes, axis) > tb_dict_number(&row->axes, axis);
	     at--)
		at[0] = at[-1];
	*at = row;
}

struct tb_series_list tb_series_along(const struct tb_rows *rows, const char *axis)
{
	struct tb_series_list list = { 0 };
	struct tb_index ids = { 0 };
	TB_EACH(row, rows) {
		if (row->status != TB_OK || isnan(tb_dict_number(&row->axes, axis)))
			continue;
		char *id = tb_row_work(row, axis);
		size_t number = tb_index_add(&ids, id);
		if (number >= list.count)
			TB_PUSH(&list)->id = tb_strdup(id);
		insert_in_order(&list.items[number], row, axis);
		free(id);
	}
	tb_index_free(&ids);
	return list;
}

void tb_series_list_free(struct tb_series_list *list)
{
	TB_EACH(series, list) {
		free(series->id);
		free(series->rows.items);
	}
	free(list->items);
}

const struct tb_row *tb_series_best(const struct tb_series *series)
{
	const struct tb_row *best = series->rows.items[0];
	TB_EACH(row, &series->rows)
		if (tb_median_ratio(*row, best) > 1)
			best = *row;
	return best;
}

/* Closer than this, which row has the better median is chance. */
static const double SAME_FIGURE = 1.02;

bool tb_is_as_good(const struct tb_row *row, const struct tb_row *best)
{
	return tb_cost_of_work(row, tb_row_median(row)) -
		       tb_cost_of_work(best, tb_row_median(best)) <=
	       log(SAME_FIGURE);
}

const struct tb_row *tb_series_enough(const struct tb_series *series)
{
	const struct tb_row *best = tb_series_best(series);
	TB_EACH(row, &series->rows)
		if (tb_is_as_good(*row, best))
			return *row;
	return best;
}
