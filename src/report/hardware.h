/* A ranking says which of several machines does one kind of work best. */
#pragma once

#include "stats/summary.h"
#include "util/record.h"
#include "util/text.h"

#define TB_STRUCTS_OF "report/hardware.def"
#include "util/record_rows.h"

TB_NAMED_VECTOR(tb_work_rankings, struct tb_work_ranking);

/* NULL if that machine did not measure the work. */
const struct tb_score *tb_score_of(const struct tb_work_ranking *ranking, const char *name);
