#include "judge/normalise.h"

#include <math.h>

bool tb_same_version(const struct tb_row *base, const struct tb_row *row)
{
	return base->workload_version == row->workload_version ||
	       (base->latest_version > 0 && base->latest_version == row->latest_version);
}

bool tb_rows_compare(const struct tb_row *base, const struct tb_row *row)
{
	return tb_same_version(base, row) && !isnan(tb_unit_factor(base, row));
}

double tb_median_shift(const struct tb_row *base, const struct tb_row *row)
{
	return tb_log_cost(base, row, tb_row_median(row)) -
	       tb_log_cost(base, base, tb_row_median(base));
}
