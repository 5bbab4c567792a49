/* A real OpenMP program with the ailment that its argument names, for watch to diagnose. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "os/clock.h"

static const int64_t MS = 1000000;

static void compute(int64_t ns)
{
	for (int64_t end = tb_now_ns() + ns; tb_now_ns() < end;)
		for (volatile int i = 0; i < 20000; i++)
			continue;
}

static void region(int64_t ns)
{
#pragma omp parallel
	compute(ns);
}

static void *call_and_stay(void *unused)
{
	region(5 * MS);
	tb_sleep_ns(900 * MS);
	return unused;
}

static void *call_briefly(void *unused)
{
	region(50 * MS);
	return unused;
}

static void *be_busy(void *unused)
{
	compute(900 * MS);
	return unused;
}

static void *run_team(void *unused)
{
	region(1200 * MS);
	return unused;
}

static void *sleep_oddly_named(void *unused)
{
	prctl(PR_SET_NAME, "a) R (\n\033[2J\xff");
	tb_sleep_ns(900 * MS);
	return unused;
}

static void together(int count, void *(*body)(void *))
{
	pthread_t threads[64];
	for (int i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, body, NULL) != 0)
			exit(3);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

/* Loading comes first, as for a program that is linked to the library. */
static void multiply(const char *path, int in_bursts)
{
	enum { N = 512 };
	static float a[N * N], c[N * N];
	void (*sgemm)(int, int, int, int, int, int, float, float *, int, float *, int, float,
		      float *, int);
	*(void **)&sgemm = dlsym(dlopen(path, RTLD_NOW), "cblas_sgemm");
	if (!sgemm)
		exit(3);
	setenv("OPENBLAS_NUM_THREADS", "1", 1);
	for (int64_t end = tb_now_ns() + 1200 * MS; tb_now_ns() < end;
	     tb_sleep_ns(in_bursts ? 50 * MS : 0))
		sgemm(102, 111, 111, N, N, N, 1, a, N, a, N, 0, c, N);
}

int main(int argc, char **argv)
{
	const char *ailment = argc > 1 ? argv[1] : "", *library = argc > 2 ? argv[2] : "";
	if (strcmp(ailment, "callers") == 0)
		together(8, call_and_stay);
	for (int i = 0; strcmp(ailment, "churn") == 0 && i < 40; i++)
		together(1, call_briefly);
	if (strcmp(ailment, "busy") == 0)
		together(4, be_busy);
	if (strcmp(ailment, "sleepers") == 0)
		together(50, sleep_oddly_named);
	if (strcmp(ailment, "team") == 0)
		run_team(NULL);
	if (strcmp(ailment, "team-apart") == 0)
		together(1, run_team);
	for (int i = 0; strcmp(ailment, "bursts") == 0 && i < 30; i++, tb_sleep_ns(50 * MS))
		region(MS);
	if (strncmp(ailment, "blas", 4) == 0)
		multiply(library, ailment[4]);
	if (strcmp(ailment, "load") == 0 && dlopen(library, RTLD_NOW))
		tb_sleep_ns(400 * MS);
	if (strcmp(ailment, "once") == 0)
		region(400 * MS);
	return 0;
}
