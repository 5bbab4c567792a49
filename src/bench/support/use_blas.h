/* What the benchmarks with a `blas` axis share. */
#pragma once

#include "backend/blas/blas.h"
#include "bench/support/bench.h"

#define TB_BLAS_AXIS(condition)                                                       \
	{                                                                             \
		.name = "blas", .help = "a CBLAS library, as [LABEL=]PATH",           \
		.neutral = TB_DEFAULT_BLAS, .is_path = true, .only_when = (condition) \
	}

/* Loads and records the case's BLAS. If one that has no path is not installed, that is a skip. */
bool tb_use_blas(struct tb_blas *blas, struct tb_trial *trial, struct tb_error *err);
