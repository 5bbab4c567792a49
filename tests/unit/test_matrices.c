#include "backend/blas/matrices.h"
#include "unit.h"

enum { SIZE = 13 };

static void multiply(struct tb_matrices *matrices)
{
	const float *a = matrices->a, *b = matrices->b;
	float *c = matrices->c;
	for (int i = 0; i < SIZE * SIZE; i++) {
		c[i] = 0;
		for (int k = 0; k < SIZE; k++)
			c[i] += a[k * SIZE + i % SIZE] * b[i / SIZE * SIZE + k];
	}
}

START_TEST(check_notices_any_one_wrong_entry)
{
	struct tb_error err;
	struct tb_matrices matrices;
	ck_assert(tb_matrices_create(&matrices, SIZE, TB_F32, &err));
	ck_assert(!tb_matrices_check(&matrices, &err));
	multiply(&matrices);
	ck_assert(tb_matrices_check(&matrices, &err));
	for (int i = 0; i < SIZE * SIZE; i++) {
		((float *)matrices.c)[i] += 1;
		ck_assert(!tb_matrices_check(&matrices, &err));
		((float *)matrices.c)[i] -= 1;
	}
	tb_matrices_free(&matrices);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, check_notices_any_one_wrong_entry);
}
