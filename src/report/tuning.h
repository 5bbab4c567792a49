/* The one answer to "how should I start my program?", from a search or from a sweep. */
#pragma once

#include "report/interval.h"
#include "report/row.h"
#include "util/dict.h"
#include "util/text.h"

#define TB_TODAYS_SETTINGS "today's settings"

enum tb_answer {
	TB_CHANGE,
	TB_KEEP,
	TB_UNCONFIRMED, /* the best so far, which no fresh rounds have tested */
	TB_OVER_LIMITS,
	TB_CANNOT_TELL
};

#define TB_STRUCTS_OF "report/tuning.def"
#include "util/record_rows.h"

/* The row of its figure at `place`, or NULL. */
const struct tb_row *tb_candidate_row(const struct tb_candidate *candidate, size_t place,
				      const struct tb_rows *results);

/* Whether a setting meets the limits. In the order of how bad they are. */
enum tb_limit_status { TB_MET, TB_UNSURE, TB_MISSED };
extern const char *const tb_limit_status_names[];
