#include "bench/support/use_blas.h"

bool tb_use_blas(struct tb_blas *blas, struct tb_trial *trial, struct tb_error *err)
{
	const char *path = tb_trial_text(trial, "blas");
	if (!tb_blas_open(blas, path, err)) {
		if (tb_equal(path, TB_DEFAULT_BLAS) || tb_equal(path, TB_OPENMP_BLAS))
			return tb_trial_skip(trial, "blas");
		return false;
	}
	tb_trial_detail(trial, TB_BLAS_PATH, blas->path);
	tb_trial_detail(trial, TB_BLAS_NAME, blas->vendor ? blas->vendor->name : NULL);
	tb_trial_detail(trial, TB_BLAS_VERSION, blas->version);
	tb_trial_detail(trial, TB_BLAS_THREADING, blas->threading);
	tb_trial_detail(trial, TB_BLAS_KERNEL, blas->kernel);
	return true;
}
