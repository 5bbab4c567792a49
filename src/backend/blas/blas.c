#include "backend/blas/blas.h"

#include <stdint.h>
#include <stdio.h>

#include "os/file.h"
#include "os/library.h"

/* From cblas.h. */
enum { COLUMN_MAJOR = 102, NO_TRANSPOSE = 111 };

#define GEMM_TYPE(name, integer, real)                                                           \
	typedef void name(int, int, int, integer, integer, integer, real, const void *, integer, \
			  const void *, integer, real, void *, integer)
GEMM_TYPE(sgemm32, int, float);
GEMM_TYPE(dgemm32, int, double);
GEMM_TYPE(sgemm64, int64_t, float);
GEMM_TYPE(dgemm64, int64_t, double);

bool tb_blas_symbol(const struct tb_blas *blas, const char *name, void *slot)
{
	char decorated[128];
	snprintf(decorated, sizeof(decorated), "%s%s%s", blas->prefix, name, blas->suffix);
	return tb_library_symbol(blas->library, decorated, slot);
}

static bool find_gemm(struct tb_blas *blas)
{
	static const struct {
		const char *prefix, *suffix;
	} forms[] = { { "", "" }, { "scipy_", "" }, { "", "64_" }, { "scipy_", "64_" } };
	for (size_t i = 0; i < TB_COUNT(forms); i++) {
		blas->prefix = forms[i].prefix;
		blas->suffix = forms[i].suffix;
		if (tb_blas_symbol(blas, "cblas_sgemm", &blas->sgemm) &&
		    tb_blas_symbol(blas, "cblas_dgemm", &blas->dgemm))
			return true;
	}
	return false;
}

static void *open_default(struct tb_error *err)
{
	static const char *const names[] = {
#ifdef __APPLE__
		"libopenblas.0.dylib",
		"/opt/homebrew/opt/openblas/lib/libopenblas.0.dylib",
		"/usr/local/opt/openblas/lib/libopenblas.0.dylib",
#else
		"libopenblasp.so.0", /* on Fedora, where the plain name is the serial build */
		"libopenblas.so.0",
		"libopenblaso.so.0",
#endif
	};
	for (size_t i = 0; i < TB_COUNT(names); i++) {
		/* The error of the usual name is the one to show. */
		bool is_usual = tb_after(names[i], "libopenblas.") != NULL;
		void *library = tb_library_open(names[i], is_usual ? err : &(struct tb_error){ 0 });
		if (library)
			return library;
	}
	tb_error_context(err, "cannot load OpenBLAS");
	tb_error_fix(err, "install libopenblas0-pthread, or name a library with --axis blas=PATH");
	return NULL;
}

/* Debian gives all builds one name, in folders of their own; Fedora adds a letter. */
static void *open_openmp_build(struct tb_error *err)
{
	struct tb_strings paths = { 0 };
	void *library = NULL;
	tb_root_glob("", "/usr/lib/*/openblas-openmp/libopenblas.so.0", &paths);
	tb_strings_add(&paths, "libopenblaso.so.0");
	for (size_t i = 0; !library && i < paths.count; i++)
		library = tb_library_open(paths.items[i], err);
	tb_strings_free(&paths);
	if (!library) {
		tb_error_cause(err, "the OpenMP build of OpenBLAS is not installed");
		tb_error_fix(err, "install libopenblas0-openmp");
	}
	return library;
}

static void *open_library(const char *path, struct tb_error *err)
{
	if (tb_equal(path, TB_DEFAULT_BLAS))
		return open_default(err);
	if (tb_equal(path, TB_OPENMP_BLAS))
		return open_openmp_build(err);
	void *library = tb_library_open(path, err);
	if (!library) {
		tb_error_context(err, "cannot load the BLAS");
		tb_error_fix(err,
			     "give blas= the path of a shared library, such as ./libopenblas.so.0");
	}
	return library;
}

static const struct tb_blas_vendor *find_vendor(const struct tb_blas *blas)
{
	void *setter;
	for (const struct tb_blas_vendor *vendor = tb_blas_vendors; vendor->name; vendor++)
		if (tb_blas_symbol(blas, vendor->setter, &setter))
			return vendor;
	return NULL;
}

bool tb_blas_open(struct tb_blas *blas, const char *path, struct tb_error *err)
{
	blas->library = open_library(path, err);
	if (!blas->library)
		return false;
	if (!find_gemm(blas)) {
		tb_error_cause(err, "%s has no cblas_sgemm and cblas_dgemm", path);
		return tb_fail_fix(
			err, "name libopenblas.so.0, libblis.so.4, libmkl_rt.so or another CBLAS");
	}
	blas->path = tb_library_path(blas->sgemm);
	blas->vendor = find_vendor(blas);
	if (blas->vendor)
		blas->vendor->describe(blas);
	return true;
}

void tb_blas_close(struct tb_blas *blas)
{
	free(blas->path);
	free(blas->version);
	free(blas->config);
	free(blas->kernel);
}

unsigned tb_blas_set_threads(const struct tb_blas *blas, unsigned threads)
{
	return blas->vendor ? blas->vendor->set_threads(blas, threads) : 0;
}

bool tb_blas_allows_callers(const struct tb_blas *blas, struct tb_error *err)
{
	if (!tb_equal(blas->threading, "serial") || !tb_equal(blas->vendor->name, "OpenBLAS"))
		return true;
	tb_error_cause(err,
		       "the serial build of OpenBLAS gives wrong results to concurrent callers");
	return tb_fail_fix(err, "use the pthread build (libopenblas0-pthread)");
}

void tb_blas_gemm(const struct tb_blas *blas, bool doubles, int m, int n, int k, const void *a,
		  const void *b, void *c)
{
	bool wide = blas->suffix[0] || (blas->config && strstr(blas->config, "USE64BITINT"));
#define ARGUMENTS COLUMN_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1, a, m, b, k, 0, c, m
	if (doubles && wide)
		((dgemm64 *)blas->dgemm)(ARGUMENTS);
	else if (doubles)
		((dgemm32 *)blas->dgemm)(ARGUMENTS);
	else if (wide)
		((sgemm64 *)blas->sgemm)(ARGUMENTS);
	else
		((sgemm32 *)blas->sgemm)(ARGUMENTS);
#undef ARGUMENTS
}

void tb_blas_warm_up(const struct tb_blas *blas, bool doubles)
{
	/* What matters is how much of the packing buffer gets touched, which n and k decide. */
	enum { M = 256, N = 1536, K = 512 };
	size_t element = doubles ? sizeof(double) : sizeof(float);
	void *zeros = tb_alloc((size_t)K * N, element);
	void *product = tb_alloc((size_t)M * N, element);
	tb_blas_gemm(blas, doubles, M, N, K, zeros, zeros, product);
	free(product);
	free(zeros);
}
