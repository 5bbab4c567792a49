/*
 * Ranks the machines in one kind of work. Each is set against the best as one separate run against
 * another, so the intervals are those of any comparison.
 */
#pragma once

#include "judge/rules.h"
#include "judge/specs.h"

/* `machines` is parallel to the reports that the work was chosen from. */
struct tb_work_ranking tb_rank_machines(const struct tb_shared_work *work,
					const struct tb_machine_entry *machines,
					const struct tb_rules *rules, bool for_the_money);
