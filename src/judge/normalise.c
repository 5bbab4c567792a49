#include "judge/normalise.h"

#include <math.h>

bool tb_same_version(const struct tb_row *base, const struct tb_row *row)
{
	return base->workload_version == row->workload_version ||
	       (base->latest_version > 0 && base->latest_version == row->latest_version);
}

bool tb_same_model(const struct tb_row *base, const struct tb_row *row)
{
	const char *one = tb_row_detail(base, TB_MODEL_TYPE),
		   *other = tb_row_detail(row, TB_MODEL_TYPE);
	return !one || !other || tb_equal(one, other);
}

bool tb_rows_compare(const struct tb_row *base, const struct tb_row *row)
{
	return tb_same_version(base, row) && tb_same_model(base, row) &&
	       !isnan(tb_unit_factor(base, row));
}

double tb_median_shift(const struct tb_row *base, const struct tb_row *row)
{
	return tb_log_cost(base, row, tb_row_median(row)) -
	       tb_log_cost(base, base, tb_row_median(base));
}
