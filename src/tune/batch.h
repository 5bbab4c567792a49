/* Which settings run in a search's next round, beside today's. */
#pragma once

#include "tune/trial_log.h"

/* Each knob alone, at its most promising level. The caller frees the items. */
struct tb_settings tb_first_batch(const struct tb_knobs *knobs);
/* The leader and those that could still beat it. Empty when there is nothing left to learn. */
struct tb_settings tb_next_batch(const struct tb_knobs *knobs, const struct tb_trial_log *history,
				 uint64_t *random);
