#include "advice/card_figure.h"

struct tb_figure *tb_add_figure(struct tb_card *card, char *id, char *title)
{
	struct tb_figure *figure = TB_PUSH(card);
	tb_record_start(&tb_figure_type, figure);
	figure->id = id;
	figure->title = title;
	return figure;
}

void tb_take_median(struct tb_figure *figure, const struct tb_row *row)
{
	figure->value = tb_row_median(row);
	figure->unit = tb_strdup(row->unit);
	figure->interval = tb_row_interval(row);
	figure->peaks = tb_two_peaks(row->samples.items, row->samples.count);
	tb_strings_add(&figure->rows, row->id);
}

bool tb_is_plainer(const struct tb_row *row, const struct tb_row *other)
{
	return !other || row->axes.count < other->axes.count;
}
