/* What the benchmarks with a `blas` axis share. */
#pragma once

#include "backend/blas.h"
#include "bench/bench.h"

#define TB_BLAS_AXIS(condition)                                                       \
	{                                                                             \
		.name = "blas", .help = "a CBLAS library, as [LABEL=]PATH",           \
		.neutral = TB_DEFAULT_BLAS, .is_path = true, .only_when = (condition) \
	}

/* Loads and records the case's BLAS. If the default one is not installed, that is a skip. */
bool tb_use_blas(struct tb_blas *blas, struct tb_trial *trial, struct tb_error *err);
/* OpenBLAS hangs when it cannot start a thread, so this tries first with threads of our own. */
bool tb_check_threads_can_start(unsigned count, struct tb_error *err);
