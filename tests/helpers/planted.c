/*
 * Programs with a known loss, for watch to find. Each does a fixed amount of work on as many
 * threads as OpenMP would start. With "cured", it is written as the finding's fix says.
 */
#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"

/* So that each has a frame, and keeps its name. */
#ifdef __clang__
#define PLACE __attribute__((noinline)) static
#else
#define PLACE __attribute__((noipa)) static
#endif

enum { MOST_THREADS = 256, MS = 1000000 };

static bool cured;
static int threads;

/* A unit takes about a millisecond. It is inline, so that its callers are the places. */
__attribute__((always_inline)) static inline void compute(long units)
{
	uint64_t state = 1;
	for (long i = 0; i < units * 750000; i++) {
		state = state * 6364136223846793005U + 1;
		__asm__ volatile("" : "+r"(state));
	}
}

static void together(int count, void *(*body)(void *))
{
	static int numbers[MOST_THREADS];
	pthread_t started[MOST_THREADS];
	for (int i = 0; i < count; i++) {
		numbers[i] = i;
		if (pthread_create(&started[i], NULL, body, &numbers[i]) != 0)
			exit(3);
	}
	for (int i = 0; i < count; i++)
		pthread_join(started[i], NULL);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

PLACE void rebuild_tree(long units)
{
	compute(units);
}

/* The pause lets the other thread have its turn, so that both stay to the end. */
PLACE void *update_index(void *unused)
{
	for (int i = 0; i < 300 / threads; i++) {
		rebuild_tree(cured ? 5 : 0);
		pthread_mutex_lock(&mutex);
		rebuild_tree(cured ? 0 : 5);
		pthread_mutex_unlock(&mutex);
		tb_sleep_ns(MS / 10);
	}
	return unused;
}

PLACE void *update_table(void *unused)
{
	for (int i = 0; i < 300 / threads; i++) {
		pthread_rwlock_wrlock(&rwlock);
		rebuild_tree(5);
		pthread_rwlock_unlock(&rwlock);
		tb_sleep_ns(MS / 10);
	}
	return unused;
}

PLACE void *count_hits(void *unused)
{
	static long hits;
	for (int i = 0; i < 40000000 / threads; i++) {
		pthread_mutex_lock(&mutex);
		hits++;
		pthread_mutex_unlock(&mutex);
	}
	return unused;
}

static void plant_mutex(void)
{
	together(threads, update_index);
}

static void plant_rwlock(void)
{
	together(threads, update_table);
}

static void plant_hot_mutex(void)
{
	together(threads, count_hits);
}

PLACE void merge_results(void)
{
#pragma omp parallel for schedule(dynamic)
	for (int i = 0; i < 1500; i++) {
#pragma omp critical
		rebuild_tree(1);
	}
}

/* The last half of the rows is three times as heavy as the first. */
PLACE void sweep_rows(void)
{
	enum { ROWS = 50 };
	omp_set_schedule(cured ? omp_sched_dynamic : omp_sched_static, 0);
	for (int pass = 0; pass < 20; pass++) {
#pragma omp parallel for schedule(runtime)
		for (int row = 0; row < ROWS; row++)
			compute(row < ROWS / 2 ? 1 : 3);
	}
}

/* Over time every thread does the same, so only a look within each region shows it. */
PLACE void take_turns(void)
{
	for (int pass = 0; pass < 500; pass++) {
#pragma omp parallel
		compute(omp_get_thread_num() == pass % threads ? 3 : 1);
	}
}

PLACE void *sum_chunk(void *number)
{
	compute(*(int *)number == threads - 1 ? 1500 : 500);
	return NULL;
}

static void plant_uneven_threads(void)
{
	together(threads, sum_chunk);
}

PLACE void solve(long units)
{
#pragma omp parallel
	compute(units / threads);
}

PLACE void write_checkpoint(long units)
{
	compute(units);
}

static void alternate(int passes, long units)
{
	for (int pass = 0; pass < passes; pass++) {
		solve(2 * units);
		if (cured)
			solve(units);
		else
			write_checkpoint(units);
	}
}

static void plant_serial(void)
{
	alternate(3, 250);
}

static void plant_short_serial(void)
{
	alternate(400, 2);
}

PLACE void *solve_chunk(void *unused)
{
	compute(800 / threads);
	return unused;
}

static void plant_serial_threads(void)
{
	together(threads, solve_chunk);
	write_checkpoint(800);
	together(threads, solve_chunk);
}

/* Beside other work, each region can cost a time slice, so it has a deadline too. */
PLACE void scale_vector(void)
{
	static float vector[256];
	int64_t deadline = tb_now_ns() + 5 * TB_NS_PER_SECOND;
	for (int pass = 0; pass < 1000000 && (pass % 256 || tb_now_ns() < deadline); pass++) {
#pragma omp parallel for
		for (int i = 0; i < 256; i++)
			vector[i] = vector[i] * 0.5F + 1;
	}
}

static void say_share(int64_t part_ns, int64_t start_ns)
{
	printf("planted %.3f\n", (double)part_ns / (double)(tb_now_ns() - start_ns));
}

/* It counts its own waits, since disks differ. */
PLACE void append_log(void)
{
	static char record[4096];
	int fd = open("log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	int64_t start = tb_now_ns();
	for (int i = 0; i < 4000 && tb_now_ns() - start < 3 * TB_NS_PER_SECOND; i++)
		if (write(fd, record, sizeof(record)) < 0 ||
		    (i % (cured ? 100 : 1) == 0 && fsync(fd)))
			exit(3);
	say_share(tb_now_ns() - start - tb_process_cpu_ns(), start);
	close(fd);
	unlink("log");
}

PLACE void read_records(void)
{
	char record[64];
	int64_t start = tb_now_ns();
	while (read(STDIN_FILENO, record, sizeof(record)) > 0)
		compute(2);
	say_share(tb_now_ns() - start - tb_process_cpu_ns(), start);
}

PLACE void *make_temporaries(void *unused)
{
	enum { BYTES = 4 << 20, AT_ONCE = 8 };
	for (int pass = 0; pass < 120; pass++) {
		char *blocks[AT_ONCE];
		for (int i = 0; i < AT_ONCE; i++) {
			blocks[i] = malloc(BYTES);
			memset(blocks[i], pass + 1, BYTES);
			__asm__ volatile("" : : "r"(blocks[i]) : "memory");
		}
		for (int i = 0; i < AT_ONCE; i++)
			free(blocks[i]);
	}
	return unused;
}

static void plant_faults(void)
{
	together(threads, make_temporaries);
}

static atomic_bool ready;
static pthread_cond_t became_ready = PTHREAD_COND_INITIALIZER;

PLACE void await_flag(void)
{
	while (!atomic_load(&ready))
		continue;
}

static void *produce_or_await(void *number)
{
	if (*(int *)number == 0)
		write_checkpoint(1500);
	else if (!cured)
		await_flag();
	pthread_mutex_lock(&mutex);
	if (*(int *)number == 0)
		ready = true;
	while (!ready)
		pthread_cond_wait(&became_ready, &mutex);
	pthread_cond_broadcast(&became_ready);
	pthread_mutex_unlock(&mutex);
	return NULL;
}

static void plant_spin(void)
{
	together(threads, produce_or_await);
}

static void plant_fork(void)
{
	if (!cured)
		solve(100);
	if (fork() == 0) {
		alarm(2);
		solve(100);
		_exit(0);
	}
	wait(NULL);
}

static pthread_barrier_t all_freed;

/* After one such block has been freed, malloc takes the next from the heap, and keeps it. */
static void *free_and_stay(void *unused)
{
	enum { BYTES = 30 << 20 };
	for (int pass = 0; pass < 2; pass++) {
		char *block = malloc(BYTES);
		memset(block, 1, BYTES);
		__asm__ volatile("" : : "r"(block) : "memory");
		free(block);
	}
	pthread_barrier_wait(&all_freed);
	tb_sleep_ns(1500 * (int64_t)MS);
	return unused;
}

static void plant_arenas(void)
{
	enum { THREADS = 12 };
	pthread_barrier_init(&all_freed, NULL, THREADS);
	together(THREADS, free_and_stay);
}

PLACE void *count_events(void *number)
{
	enum { APART = 32 };
	static atomic_long counts[MOST_THREADS * APART];
	atomic_long *count = &counts[(size_t)(*(int *)number) * (cured ? APART : 1)];
	for (int i = 0; i < 100000000 / threads; i++)
		atomic_fetch_add(count, 1);
	return NULL;
}

static void plant_false_sharing(void)
{
	together(threads, count_events);
}

static void stay_balanced(void)
{
	for (int pass = 0; pass < 75; pass++)
		solve(20L * threads);
}

static void stay_balanced_long(void)
{
	for (int part = 0; part < 4; part++)
		stay_balanced();
}

static void stay_alone(void)
{
	write_checkpoint(1500);
}

/* Usage: planted NAME [cured] */
int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} programs[] = {
		{ "mutex", plant_mutex },
		{ "rwlock", plant_rwlock },
		{ "hot-mutex", plant_hot_mutex },
		{ "critical", merge_results },
		{ "imbalance", sweep_rows },
		{ "rotating-imbalance", take_turns },
		{ "uneven-threads", plant_uneven_threads },
		{ "serial", plant_serial },
		{ "short-serial", plant_short_serial },
		{ "serial-threads", plant_serial_threads },
		{ "tiny", scale_vector },
		{ "fsync", append_log },
		{ "slow-reads", read_records },
		{ "faults", plant_faults },
		{ "spin", plant_spin },
		{ "fork", plant_fork },
		{ "arenas", plant_arenas },
		{ "false-sharing", plant_false_sharing },
		{ "balanced", stay_balanced },
		{ "balanced-long", stay_balanced_long },
		{ "alone", stay_alone },
	};
	cured = argc > 2 && strcmp(argv[2], "cured") == 0;
	threads = omp_get_max_threads() < MOST_THREADS ? omp_get_max_threads() : MOST_THREADS;
	for (size_t i = 0; argc > 1 && i < sizeof(programs) / sizeof(*programs); i++) {
		if (strcmp(argv[1], programs[i].name) == 0) {
			programs[i].run();
			return 0;
		}
	}
	fputs("planted: there is no such program\n", stderr);
	return 2;
}
