/* Programs that wait in unusual ways, for any C library. Usage: waits NAME */
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PLACE __attribute__((noinline))
enum { TURNS = 50, HELD_US = 10000, PAUSE_US = 100, HUNG_US = 1300000 };

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t both;
static bool is_done;

PLACE static void *update_ledger(void *unused)
{
	for (int i = 0; i < TURNS; i++) {
		pthread_mutex_lock(&first);
		usleep(HELD_US);
		pthread_mutex_unlock(&first);
		usleep(PAUSE_US);
	}
	return unused;
}

PLACE static void *await_work(void *unused)
{
	pthread_mutex_lock(&first);
	while (!is_done)
		pthread_cond_wait(&changed, &first);
	pthread_mutex_unlock(&first);
	return unused;
}

PLACE static void *tick(void *unused)
{
	for (int i = 0; i <= 2 * TURNS; i++) {
		usleep(HELD_US);
		pthread_mutex_lock(&first);
		is_done = i == 2 * TURNS;
		pthread_cond_signal(&changed);
		pthread_mutex_unlock(&first);
	}
	return unused;
}

PLACE static void *take_forwards(void *unused)
{
	pthread_mutex_lock(&first);
	pthread_barrier_wait(&both);
	pthread_mutex_lock(&second);
	return unused;
}

PLACE static void *take_backwards(void *unused)
{
	pthread_mutex_lock(&second);
	pthread_barrier_wait(&both);
	pthread_mutex_lock(&first);
	return unused;
}

PLACE static void *read_input(void *unused)
{
	char byte;
	pthread_mutex_lock(&first);
	pthread_barrier_wait(&both);
	while (read(STDIN_FILENO, &byte, 1) > 0)
		continue;
	pthread_mutex_unlock(&first);
	return unused;
}

PLACE static void *await_input(void *unused)
{
	pthread_barrier_wait(&both);
	pthread_mutex_lock(&first);
	pthread_mutex_unlock(&first);
	return unused;
}

static void inherit_priority(void)
{
	pthread_mutexattr_t attributes;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&first, &attributes);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void *(*threads[2])(void *);
	} programs[] = {
		{ "mutex", { update_ledger, update_ledger } },
		{ "inheriting", { update_ledger, update_ledger } },
		{ "main-ends", { update_ledger, update_ledger } },
		{ "condition", { await_work, tick } },
		{ "deadlock", { take_forwards, take_backwards } },
		{ "reader-first", { read_input, await_input } },
		{ "waiter-first", { await_input, read_input } },
	};
	size_t chosen = 0, count = sizeof(programs) / sizeof(*programs);
	while (argc > 1 && chosen < count && strcmp(argv[1], programs[chosen].name) != 0)
		chosen++;
	if (argc < 2 || chosen == count)
		return 2;
	if (strcmp(argv[1], "inheriting") == 0)
		inherit_priority();
	pthread_t threads[2];
	pthread_barrier_init(&both, NULL, 2);
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, programs[chosen].threads[i], NULL);
	if (strcmp(argv[1], "main-ends") == 0)
		pthread_exit(NULL);
	if (strcmp(argv[1], "deadlock") == 0)
		return usleep(HUNG_US);
	return pthread_join(threads[0], NULL) || pthread_join(threads[1], NULL);
}
