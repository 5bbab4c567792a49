#include "report/card.h"

#include "report/interval.h"
#include "util/fields.h"

#define TB_TABLES_OF "report/card.def"
#include "util/record_rows.h"

const struct tb_figure *tb_figure_named(const struct tb_card *card, const char *id)
{
	TB_EACH(figure, card)
		if (tb_equal(figure->id, id))
			return figure;
	return NULL;
}
