/* How each BLAS describes itself and takes a thread count. */
#include <stdint.h>

#include "backend/blas/blas.h"

/* Calls the library's function `name`. Returns a copy of its answer, or NULL if it is missing. */
static char *ask_text(const struct tb_blas *blas, const char *name)
{
	const char *(*get)(void);
	if (!tb_blas_symbol(blas, name, &get))
		return NULL;
	return tb_strdup(get());
}

static int ask_int(const struct tb_blas *blas, const char *name)
{
	int (*get)(void);
	if (!tb_blas_symbol(blas, name, &get))
		return -1;
	return get();
}

/* A copy of the word that follows `marker` in `text`, or NULL. */
static char *word_after(const char *text, const char *marker)
{
	const char *word = text ? tb_after(strstr(text, marker), marker) : NULL;
	return word ? tb_strndup(word, strcspn(word, " ")) : NULL;
}

static unsigned set_and_read_back(const struct tb_blas *blas, unsigned threads, const char *getter)
{
	void (*set)(int);
	if (tb_blas_symbol(blas, blas->vendor->setter, &set))
		set((int)threads);
	int count = ask_int(blas, getter);
	return (unsigned)TB_MAX(count, 0);
}

static void openblas_describe(struct tb_blas *blas)
{
	static const char *const builds[] = { "serial", "pthread", "openmp" };
	int build = ask_int(blas, "openblas_get_parallel");
	blas->threading = build >= 0 && build < (int)TB_COUNT(builds) ? builds[build] : NULL;
	blas->kernel = ask_text(blas, "openblas_get_corename");
	blas->config = ask_text(blas, "openblas_get_config");
	blas->version = word_after(blas->config, "OpenBLAS ");
}

static unsigned openblas_set_threads(const struct tb_blas *blas, unsigned threads)
{
	return set_and_read_back(blas, threads, "openblas_get_num_threads");
}

static void blis_describe(struct tb_blas *blas)
{
	int (*architecture)(void);
	const char *(*name_of)(int);
	blas->version = ask_text(blas, "bli_info_get_version_str");
	if (tb_blas_symbol(blas, "bli_arch_query_id", &architecture) &&
	    tb_blas_symbol(blas, "bli_arch_string", &name_of))
		blas->kernel = tb_strdup(name_of(architecture()));
	if (ask_int(blas, "bli_info_get_enable_openmp") > 0)
		blas->threading = "openmp";
	else if (ask_int(blas, "bli_info_get_enable_pthreads") > 0)
		blas->threading = "pthread";
	else if (ask_int(blas, "bli_info_get_enable_threading") == 0)
		blas->threading = "serial";
}

/* BLIS counts in 64 bits, even where its CBLAS takes 32. */
static unsigned blis_set_threads(const struct tb_blas *blas, unsigned threads)
{
	void (*set)(int64_t);
	int64_t (*get)(void);
	if (tb_equal(blas->threading, "serial"))
		return 1;
	if (!tb_blas_symbol(blas, blas->vendor->setter, &set) ||
	    !tb_blas_symbol(blas, "bli_thread_get_num_threads", &get))
		return 0;
	set(threads);
	int64_t count = get();
	return (unsigned)TB_MAX(count, 0);
}

static void mkl_describe(struct tb_blas *blas)
{
	void (*get)(char *, int);
	char text[256] = "";
	if (tb_blas_symbol(blas, "MKL_Get_Version_String", &get))
		get(text, sizeof(text) - 1);
	blas->version = word_after(text, "Version ");
}

/* Only the mixed-case names take values; the lower-case ones take pointers. */
static unsigned mkl_set_threads(const struct tb_blas *blas, unsigned threads)
{
	void (*set_dynamic)(int);
	/* Otherwise MKL uses no more threads than there are physical cores. */
	if (tb_blas_symbol(blas, "MKL_Set_Dynamic", &set_dynamic))
		set_dynamic(0);
	return set_and_read_back(blas, threads, "MKL_Get_Max_Threads");
}

const struct tb_blas_vendor tb_blas_vendors[] = {
	{ "OpenBLAS", "openblas_set_num_threads", openblas_describe, openblas_set_threads },
	{ "BLIS", "bli_thread_set_num_threads", blis_describe, blis_set_threads },
	{ "MKL", "MKL_Set_Num_Threads", mkl_describe, mkl_set_threads },
	{ 0 },
};
