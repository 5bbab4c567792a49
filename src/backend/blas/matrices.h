/*
 * Square matrices for C = A B, and the check of the product. Their entries are small whole
 * numbers, so the right answer is exact in every type and in any order of summation.
 */
#pragma once

#include <stddef.h>

#include "util/error.h"

enum tb_dtype { TB_F32, TB_F64, TB_TF32, TB_F16, TB_BF16 };

/* In the order of the enum, then NULL. */
extern const char *const tb_dtype_names[];

struct tb_matrices {
	int size;
	enum tb_dtype dtype;
	void *a, *b, *c;		  /* column-major; C is f64 for f64 and else f32 */
	size_t input_bytes, output_bytes; /* of one matrix */
};

/* What tb_matrices_create() would allocate. */
double tb_matrices_bytes(int size, enum tb_dtype dtype);
/* Call tb_matrices_free() afterwards, even if this fails. */
bool tb_matrices_create(struct tb_matrices *matrices, int size, enum tb_dtype dtype,
			struct tb_error *err);
/* Fills C with NaN, so that an earlier product cannot pass for a later one. */
void tb_matrices_spoil(struct tb_matrices *matrices);
/* Checks every entry of C in quadratic time, with no BLAS (Freivalds' method). */
bool tb_matrices_check(const struct tb_matrices *matrices, struct tb_error *err);
void tb_matrices_free(struct tb_matrices *matrices);

static inline double tb_gemm_flops(int size)
{
	return 2.0 * size * size * size;
}
