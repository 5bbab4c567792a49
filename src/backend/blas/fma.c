#include "backend/blas/fma.h"

#include <stddef.h>

/* Volatile, so that the compiler cannot work the sums out. */
static volatile const double one = 1;

/* Enough independent sums to fill every FMA pipeline. Named, since an array may stay in memory. */
/* clang-format off */
#define SUMS_12(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)
#define SUMS_20(X) SUMS_12(X) X(12) X(13) X(14) X(15) X(16) X(17) X(18) X(19)
#define START(i) __typeof__(factor) sum##i = factor * (i);
#define ADD(i) sum##i = ADD_PRODUCT(sum##i, factor);
#define COUNT(i) additions += sum##i[0] - (i);

/* Each lane adds one each time, so the sums themselves count the work. */
#define RUN_ROUNDS(SUMS) \
	double additions = 0; \
	SUMS(START) \
	while (rounds-- > 0) { \
		SUMS(ADD) \
	} \
	SUMS(COUNT) \
	return 2 * additions * sizeof(factor) / sizeof(double)
/* clang-format on */

#if defined(__x86_64__)
#include <immintrin.h>

#define ADD_PRODUCT(sum, factor) _mm512_fmadd_pd(factor, factor, sum)
__attribute__((target("avx512f"))) static double avx512(uint32_t rounds)
{
	__m512d factor = _mm512_set1_pd(one);
	RUN_ROUNDS(SUMS_20);
}

#undef ADD_PRODUCT
#define ADD_PRODUCT(sum, factor) _mm256_fmadd_pd(factor, factor, sum)
__attribute__((target("avx2,fma"))) static double avx2(uint32_t rounds)
{
	__m256d factor = _mm256_set1_pd(one);
	RUN_ROUNDS(SUMS_12);
}

const struct tb_fma *tb_fma_best(void)
{
	static const struct tb_fma wide = { "AVX-512", avx512 };
	static const struct tb_fma narrow = { "AVX2", avx2 };
	if (__builtin_cpu_supports("avx512f"))
		return &wide;
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
		return &narrow;
	return NULL;
}

#elif defined(__aarch64__)
#include <arm_neon.h>

#define ADD_PRODUCT(sum, factor) vfmaq_f64(sum, factor, factor)
static double neon(uint32_t rounds)
{
	float64x2_t factor = vdupq_n_f64(one);
	RUN_ROUNDS(SUMS_20);
}

const struct tb_fma *tb_fma_best(void)
{
	static const struct tb_fma only = { "NEON", neon };
	return &only;
}

#else

const struct tb_fma *tb_fma_best(void)
{
	return NULL;
}

#endif
