/* A CBLAS that goes wrong in the way that FAULT names, and otherwise multiplies plainly. */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool fault_is(const char *name)
{
	const char *fault = getenv("FAULT");
	return fault && strcmp(fault, name) == 0;
}

/* The log tells a test that a child process has got this far, and which process it is. */
__attribute__((constructor)) static void log_load(void)
{
	const char *path = getenv("FAULT_LOG");
	const char *fault = getenv("FAULT");
	FILE *log = path ? fopen(path, "a") : NULL;
	if (log) {
		fprintf(log, "%ld %s\n", (long)getpid(), fault ? fault : "none");
		fclose(log);
	}
}

static void misbehave(void)
{
	if (fault_is("crash")) {
		fputs("last words\n", stderr);
		signal(SIGSEGV, SIG_DFL);
		raise(SIGSEGV);
	}
	if (fault_is("sigint")) {
		signal(SIGINT, SIG_DFL);
		raise(SIGINT);
	}
	if (fault_is("stop"))
		raise(SIGSTOP);
	if (fault_is("exit"))
		_exit(0);
	if (fault_is("print"))
		puts("{\"status\": \"noise from the library\"}");
	if (fault_is("hang"))
		signal(SIGTERM, SIG_IGN);
	while (fault_is("hang"))
		pause();
}

/* Built a second time with the names and the wide integers of NumPy's wheels. */
#ifdef WHEEL
#define NAMED(name) scipy_##name##64_
typedef long long whole;
#else
#define NAMED(name) name
typedef int whole;
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type */
#define DEFINE_GEMM(name, real)                                                                    \
	void name(int, int, int, whole, whole, whole, real, const real *, whole, const real *,     \
		  whole, real, real *, whole);                                                     \
	void name(int order, int ta, int tb, whole m, whole n, whole k, real alpha, const real *a, \
		  whole lda, const real *b, whole ldb, real beta, real *c, whole ldc)              \
	{                                                                                          \
		(void)order, (void)ta, (void)tb, (void)alpha, (void)beta;                          \
		misbehave();                                                                       \
		/* The warm-up, which is not square, would take seconds here. */                   \
		if (m != n || fault_is("idle"))                                                    \
			return;                                                                    \
		for (whole i = 0; i < m * n; i++) {                                                \
			real sum = 0;                                                              \
			for (whole l = 0; l < k; l++)                                              \
				sum += a[l * lda + i % m] * b[i / m * ldb + l];                    \
			c[i / m * ldc + i % m] = sum;                                              \
		}                                                                                  \
		if (fault_is("wrong"))                                                             \
			c[m * n - 1] += 1;                                                         \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_GEMM(NAMED(cblas_sgemm), float)
DEFINE_GEMM(NAMED(cblas_dgemm), double)
