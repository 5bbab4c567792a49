/* A setting can win by doing less. Such a setting is never advised. */
#pragma once

#include "run/tally.h"

/* Whether the two cases are meant to do the same work, so that a lower cost alone would mislead. */
bool tb_has_fixed_work(const struct tb_tally *tally, const struct tb_tally *today);
/* What shows that it does other work than today's, in words; or NULL if nothing does. */
const char *tb_other_work(const struct tb_tally *tally, const struct tb_tally *today);
