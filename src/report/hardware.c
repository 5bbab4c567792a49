#include "report/hardware.h"

#include "report/interval.h"
#include "util/fields.h"

#define TB_TABLES_OF "report/hardware.def"
#include "util/record_rows.h"

const struct tb_score *tb_score_of(const struct tb_work_ranking *ranking, const char *name)
{
	TB_EACH(score, &ranking->scores)
		if (tb_equal(score->name, name))
			return score;
	return NULL;
}
