#include "bench/support/use_blas.h"

bool tb_use_blas(struct tb_blas *blas, struct tb_trial *trial, struct tb_error *err)
{
	const char *path = tb_trial_text(trial, "blas");
	if (!tb_blas_open(blas, path, err))
		return tb_equal(path, TB_DEFAULT_BLAS) || tb_equal(path, TB_OPENMP_BLAS)
			       ? tb_trial_skip(trial, "blas")
			       : false;
	tb_blas_describe(blas, trial->details);
	return true;
}
