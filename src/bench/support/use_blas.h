/*
 * The `blas` axis chooses the library that multiplies matrices on the CPU. A benchmark that has
 * the axis loads its case's library here.
 */
#pragma once

#include "backend/blas/blas.h"
#include "bench/support/bench.h"

#define TB_BLAS_AXIS(condition)                                                       \
	{                                                                             \
		.name = "blas", .help = "a CBLAS library, as [LABEL=]PATH",           \
		.neutral = TB_DEFAULT_BLAS, .is_path = true, .only_when = (condition) \
	}

/*
 * Loads the case's BLAS and records its details; the caller calls tb_blas_close(). A missing
 * library is a skip, unless the user gave its path.
 */
bool tb_use_blas(struct tb_blas *blas, struct tb_trial *trial, struct tb_error *err);
