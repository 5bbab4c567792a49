/*
 * Any CBLAS library, loaded at run time: OpenBLAS, BLIS, MKL, or the one in a NumPy wheel. All
 * multiply through the same calls, and a vendor table hides how each sets its threads.
 */
#pragma once

#include "util/text.h"

/* In place of a path: the system's OpenBLAS, and its OpenMP build. */
#define TB_DEFAULT_BLAS "default"
#define TB_OPENMP_BLAS "openmp"

struct tb_blas {
	void *library;
	const char *prefix, *suffix; /* NumPy's wheels decorate every name */
	void *sgemm, *dgemm;
	const struct tb_blas_vendor *vendor; /* NULL for a library whose threads cannot be set */
	/* Each is NULL where the library does not say. */
	char *path, *version, *config, *kernel;
	const char *threading; /* "serial", "pthread" or "openmp" */
};

/* What differs between the libraries, in vendors.c. */
struct tb_blas_vendor {
	const char *name;
	const char *setter; /* its function that sets the threads, which identifies it */
	void (*describe)(struct tb_blas *blas);
	/* Returns the count that the library then reports. */
	unsigned (*set_threads)(const struct tb_blas *blas, unsigned threads);
};

extern const struct tb_blas_vendor tb_blas_vendors[];

/* `blas` starts zeroed. The caller calls tb_blas_close(), also after a failure. */
bool tb_blas_open(struct tb_blas *blas, const char *path, struct tb_error *err);
/* Frees the strings. The library stays loaded. */
void tb_blas_close(struct tb_blas *blas);
/* Looks `name` up with this library's prefix and suffix, and sets the pointer at `slot`. */
bool tb_blas_symbol(const struct tb_blas *blas, const char *name, void *slot);
/* For OpenMP builds this holds for the calling thread only. Returns 0 if the count is unknown. */
unsigned tb_blas_set_threads(const struct tb_blas *blas, unsigned threads);
/* Whether several threads may multiply at once. */
bool tb_blas_allows_callers(const struct tb_blas *blas, struct tb_error *err);
/* C = A B, column-major and dense: A is m by k, and B is k by n. */
void tb_blas_gemm(const struct tb_blas *blas, bool doubles, int m, int n, int k, const void *a,
		  const void *b, void *c);
/* One wide product. Without it, small products run at less than half speed in a fresh process. */
void tb_blas_warm_up(const struct tb_blas *blas, bool doubles);
