/*
 * The plain OpenBLAS loop that `./dev measure gemm` holds tbench's own figure against. It shares no
 * code with tbench. Usage: bare_gemm f32|f64 SIZE, with OPENBLAS_NUM_THREADS set. Prints GFLOP/s.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { COLUMN_MAJOR = 102, PLAIN = 111, WIDE = 1536 };

static void (*sgemm)(int, int, int, int, int, int, float, void *, int, void *, int, float, void *,
		     int);
static void (*dgemm)(int, int, int, int, int, int, double, void *, int, void *, int, double, void *,
		     int);
static int doubles;
static void *a, *b, *c;

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void multiply(int m, int n, int k)
{
	if (doubles)
		dgemm(COLUMN_MAJOR, PLAIN, PLAIN, m, n, k, 1, a, m, b, k, 0, c, m);
	else
		sgemm(COLUMN_MAJOR, PLAIN, PLAIN, m, n, k, 1, a, m, b, k, 0, c, m);
}

static void *random_matrix(size_t count)
{
	void *matrix = aligned_alloc(128, count * sizeof(double));
	for (size_t i = 0; matrix && i < count; i++) {
		if (doubles)
			((double *)matrix)[i] = drand48();
		else
			((float *)matrix)[i] = (float)drand48();
	}
	return matrix;
}

static double rate_over(double seconds, int size)
{
	double start = now(), products = 0;
	do {
		multiply(size, size, size);
		products++;
	} while (now() - start < seconds);
	return 2e-9 * size * size * size * products / (now() - start);
}

int main(int argc, char **argv)
{
	void *library = dlopen("libopenblas.so.0", RTLD_NOW);
	int size = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
	if (!library || size < 1 || size > WIDE)
		return 2;
	doubles = strcmp(argv[1], "f64") == 0;
	*(void **)&sgemm = dlsym(library, "cblas_sgemm");
	*(void **)&dgemm = dlsym(library, "cblas_dgemm");
	a = random_matrix((size_t)WIDE * WIDE);
	b = random_matrix((size_t)WIDE * WIDE);
	c = random_matrix((size_t)WIDE * WIDE);
	if (!a || !b || !c)
		return 3;
	/* The wide product that small ones need before they reach full speed. */
	multiply(1024, WIDE, 512);
	rate_over(0.01, size);
	printf("%g\n", rate_over(0.02, size));
	return 0;
}
