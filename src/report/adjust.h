/*
 * Takes the machine's share out of samples. The log of a cost is fitted to the logs of the
 * readings, and each sample is moved to what it would have been in one common state. A row that
 * took 2 µs with a shared cache and 3 µs without then has one cost, and not two.
 *
 * The fit sees only how samples vary within a row, so a difference between rows cannot enter it.
 */
#pragma once

#include "report/row.h"

/* The log costs of one row's samples, which these functions adjust in place. */
struct tb_costs {
	const struct tb_row *row;
	struct tb_numbers logs;
};

/* Of separate runs of one case. */
void tb_adjust_runs(struct tb_costs *runs, size_t count);
/*
 * The same for a base and a new run. Returns the standard error that this leaves in their shift,
 * which is large if they ran in states that lie apart.
 */
double tb_adjust_sides(struct tb_costs sides[2]);
/* Those are the differences from the same rounds of `base`. */
void tb_adjust_differences(struct tb_costs *differences, const struct tb_row *base);
/*
 * Towards `usual`, but only as far as the row's own samples went. So a passing state is taken out,
 * and a machine that is always slow stays slow.
 */
void tb_adjust_towards(struct tb_costs *costs, const struct tb_state *usual);
