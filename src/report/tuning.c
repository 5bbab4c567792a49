#include "report/tuning.h"
#include "util/fields.h"

static const char *const answer_names[] = { "change",	   "keep",	  "unconfirmed",
					    "over-limits", "cannot-tell", NULL };

const char *const tb_limit_status_names[] = { "met", "unsure", "missed", NULL };

static const struct tb_type answer_type = TB_ENUM_TYPE(answer_names, TB_CANNOT_TELL);

#define TB_TABLES_OF "report/tuning.def"
#include "util/record_rows.h"

const struct tb_row *tb_candidate_row(const struct tb_candidate *candidate, size_t place,
				      const struct tb_rows *results)
{
	if (place >= candidate->rows.count)
		return NULL;
	TB_EACH(row, results)
		if (tb_equal(row->id, candidate->rows.items[place]))
			return row;
	return NULL;
}
