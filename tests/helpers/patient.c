/* A real OpenMP program with the ailment that its argument names, for watch to diagnose. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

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

/* Spins as OpenBLAS does on a CPU where a third less of the loop counts as time in the kernel. */
static void *yield_with_more_user_time(void *unused)
{
	int64_t end = tb_now_ns() + 1200 * MS;
	while (tb_now_ns() < end) {
		int64_t before = tb_thread_cpu_ns();
		for (int i = 0; i < 200; i++)
			sched_yield();
		int64_t yielded_ns = tb_thread_cpu_ns() - before;
		int64_t resume = tb_now_ns() + yielded_ns / 2;
		while (tb_now_ns() < resume)
			continue;
	}
	return unused;
}

/* Is in the kernel as much as a thread that yields, but to do I/O. */
static void *read_zeros(void *unused)
{
	static char block[1 << 16];
	int fd = open("/dev/zero", O_RDONLY);
	int64_t end = tb_now_ns() + 900 * MS;
	while (tb_now_ns() < end)
		if (read(fd, block, sizeof(block)) < 0)
			exit(3);
	close(fd);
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

static void *load(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	if (!library)
		exit(3);
	return library;
}

/* Sets the variable only after the library has loaded, which is too late. */
static void multiply(const char *path, int64_t pause_ns)
{
	enum { N = 512, COLUMN_MAJOR = 102, NO_TRANSPOSE = 111 };
	static float a[N * N], c[N * N];
	void (*sgemm)(int, int, int, int, int, int, float, float *, int, float *, int, float,
		      float *, int);
	*(void **)&sgemm = dlsym(load(path), "cblas_sgemm");
	if (!sgemm)
		exit(3);
	setenv("OPENBLAS_NUM_THREADS", "1", 1);
	int64_t end = tb_now_ns() + 1200 * MS;
	while (tb_now_ns() < end) {
		sgemm(COLUMN_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, N, N, N, 1, a, N, a, N, 0, c, N);
		tb_sleep_ns(pause_ns);
	}
}

static void churn(void)
{
	for (int i = 0; i < 40; i++)
		together(1, call_briefly);
}

static void work_in_bursts(void)
{
	for (int i = 0; i < 30; i++) {
		region(MS);
		tb_sleep_ns(50 * MS);
	}
}

static bool is(const char *ailment, const char *name)
{
	return strcmp(ailment, name) == 0;
}

/* Usage: patient AILMENT [LIBRARY] */
int main(int argc, char **argv)
{
	const char *ailment = argc > 1 ? argv[1] : "";
	const char *library = argc > 2 ? argv[2] : "";
	if (is(ailment, "callers")) {
		together(8, call_and_stay);
	} else if (is(ailment, "churn")) {
		churn();
	} else if (is(ailment, "busy")) {
		together(4, be_busy);
	} else if (is(ailment, "sleepers")) {
		together(50, sleep_oddly_named);
	} else if (is(ailment, "team")) {
		run_team(NULL);
	} else if (is(ailment, "team-apart")) {
		together(1, run_team);
	} else if (is(ailment, "bursts")) {
		work_in_bursts();
	} else if (is(ailment, "once")) {
		region(400 * MS);
	} else if (is(ailment, "blas")) {
		multiply(library, 0);
	} else if (is(ailment, "blas-bursts")) {
		multiply(library, 50 * MS);
	} else if (is(ailment, "load")) {
		load(library);
		tb_sleep_ns(400 * MS);
	} else if (is(ailment, "yield")) {
		load(library);
		together(1, yield_with_more_user_time);
	} else if (is(ailment, "read")) {
		load(library);
		together(1, read_zeros);
	} else {
		fprintf(stderr, "patient: no ailment is called \"%s\"\n", ailment);
		return 2;
	}
	return 0;
}
