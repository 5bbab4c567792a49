/* A hang here is a lost wake-up or a lost task; Check's timeout turns it into a failure. */
#include <sched.h>

#include "backend/pool/pools.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/thread.h"
#include "unit.h"
#include "util/random.h"

static const struct {
	const struct tb_pool_ops *ops;
	unsigned threads;
} pools[] = {
	{ &tb_pool_steal, 1 },	{ &tb_pool_steal, 2 }, { &tb_pool_steal, 3 }, { &tb_pool_steal, 8 },
	{ &tb_pool_steal, 64 }, { &tb_pool_fifo, 1 },  { &tb_pool_fifo, 8 },
};

static struct tb_pool *pool;

static void start(int row, enum tb_pool_use use)
{
	pool = pools[row].ops->create(pools[row].threads, use, &(struct tb_error){ 0 });
	ck_assert_int_eq(pool->start_error, 0);
}

/* Plain counters: TSan objects if a task's effects are not published. */
enum { TASKS = 1 << 17, SUBMITTERS = 16 };
static unsigned char runs[TASKS];

static void finish_and_count(size_t first)
{
	pool->ops->destroy(pool);
	for (size_t i = first; i < TASKS; i++)
		if (runs[i] != 1)
			ck_abort_msg("task %zu ran %d times", i, runs[i]);
}

static void mark(void *run)
{
	++*(unsigned char *)run;
}

static atomic_uint tree_nodes;
static struct tb_latch done;

static void tree_node(void *run)
{
	size_t index = (size_t)((unsigned char *)run - runs);
	mark(run);
	for (size_t child = 2 * index; child <= 2 * index + 1 && child < TASKS; child++)
		tb_pool_submit(pool, tree_node, &runs[child]);
	if (atomic_fetch_add(&tree_nodes, 1) + 2 == TASKS)
		tb_latch_signal(&done);
}

START_TEST(tree_from_one_root_runs_each_task_once)
{
	start(_i, TB_POOL_TASKS);
	tb_pool_submit(pool, tree_node, &runs[1]);
	tb_latch_wait(&done);
	finish_and_count(1);
}
END_TEST

static void spawn_all(void *unused)
{
	(void)unused;
	for (size_t i = 0; i < TASKS; i++)
		tb_pool_submit(pool, mark, &runs[i]);
	tb_latch_signal(&done);
}

START_TEST(deque_grows_while_it_is_robbed)
{
	start(_i, TB_POOL_TASKS);
	tb_pool_submit(pool, spawn_all, NULL);
	tb_latch_wait(&done);
	finish_and_count(0);
}
END_TEST

static void submit_share(void *first)
{
	for (unsigned char *run = first; run < runs + TASKS; run += SUBMITTERS)
		tb_pool_submit(pool, mark, run);
}

START_TEST(more_submitters_than_lanes_lose_nothing_at_shutdown)
{
	pthread_t threads[SUBMITTERS];
	start(_i, TB_POOL_TASKS);
	for (unsigned i = 0; i < SUBMITTERS; i++)
		ck_assert_int_eq(tb_thread_start(&threads[i], "submit", i, submit_share, &runs[i]),
				 0);
	for (unsigned i = 0; i < SUBMITTERS; i++)
		pthread_join(threads[i], NULL);
	finish_and_count(0);
}
END_TEST

static void count_and_signal(void *count)
{
	++*(int *)count;
	tb_latch_signal(&done);
}

/* The pauses straddle the time for which a thread searches, so some land just as it parks. */
START_TEST(no_wake_up_is_lost)
{
	uint64_t random = 1;
	int count = 0;
	start(_i, TB_POOL_TASKS);
	for (int i = 0; i < 4000; i++) {
		for (int64_t until = tb_now_ns() + (int64_t)(tb_random(&random) % 150000);
		     tb_now_ns() < until;)
			tb_cpu_relax();
		tb_pool_submit(pool, count_and_signal, &count);
		tb_latch_wait(&done);
	}
	pool->ops->destroy(pool);
	ck_assert_int_eq(count, 4000);
}
END_TEST

static atomic_uint arrived;
static unsigned pool_size;

/* Launches the next such task and then blocks until all are running, which takes every thread. */
static void wait_for_all(void *unused)
{
	(void)unused;
	unsigned position = atomic_fetch_add(&arrived, 1) + 1;
	unsigned everyone = (position + pool_size - 1) / pool_size * pool_size;
	if (position == everyone)
		tb_latch_signal(&done);
	else
		tb_pool_submit(pool, wait_for_all, NULL);
	while (atomic_load(&arrived) < everyone)
		sched_yield();
}

START_TEST(child_of_a_blocked_task_is_stolen)
{
	start(_i, TB_POOL_TASKS);
	pool_size = pools[_i].threads;
	for (int round = 0; round < 8; round++) {
		/* A busy spell first, after which the threads skip their fences. */
		for (size_t i = 0; i < TASKS / 8; i++)
			tb_pool_submit(pool, mark, &runs[(size_t)round * (TASKS / 8) + i]);
		tb_pool_submit(pool, wait_for_all, NULL);
		tb_latch_wait(&done);
	}
	finish_and_count(0);
	ck_assert_uint_eq(atomic_load(&arrived), 8UL * pool_size);
}
END_TEST

static atomic_bool enough;

static void respawn(void *unused)
{
	if (!atomic_load(&enough))
		tb_pool_submit(pool, respawn, unused);
}

static void say_enough(void *unused)
{
	(void)unused;
	atomic_store(&enough, true);
	tb_latch_signal(&done);
}

START_TEST(endless_chain_does_not_starve_a_submitter)
{
	start(_i, TB_POOL_TASKS);
	tb_pool_submit(pool, respawn, NULL);
	tb_sleep_ns(5000000);
	tb_pool_submit(pool, say_enough, NULL);
	tb_latch_wait(&done);
	pool->ops->destroy(pool);
	ck_assert(atomic_load(&enough));
}
END_TEST

static void wait_for_latch(void *latch)
{
	tb_latch_wait(latch);
}

/* A lone thread is held back until both tasks are queued, so it claims them in one batch. */
START_TEST(endless_chain_does_not_starve_the_rest_of_its_batch)
{
	struct tb_latch both_queued = { 0 };
	start(_i, TB_POOL_TASKS);
	tb_pool_submit(pool, wait_for_latch, &both_queued);
	tb_pool_submit(pool, respawn, NULL);
	tb_pool_submit(pool, say_enough, NULL);
	tb_latch_signal(&both_queued);
	tb_latch_wait(&done);
	pool->ops->destroy(pool);
	ck_assert(atomic_load(&enough));
}
END_TEST

static void mark_chunk(void *first, unsigned chunk)
{
	mark((unsigned char *)first + chunk);
}

static void fork_again(void *first, unsigned chunk)
{
	pool->ops->parallel_for(pool, 16, mark_chunk, (unsigned char *)first + 16 * (size_t)chunk);
}

START_TEST(regions_run_each_chunk_once_and_publish_it)
{
	start(_i, TB_POOL_TEAM);
	for (size_t first = 0; first < TASKS; first += 64) {
		/* Only the work-stealing pool lets a region be opened inside another. */
		if (pools[_i].ops == &tb_pool_steal && first % 128)
			pool->ops->parallel_for(pool, 4, fork_again, &runs[first]);
		else
			pool->ops->parallel_for(pool, 64, mark_chunk, &runs[first]);
		ck_assert_int_eq(runs[first + 63], 1);
	}
	finish_and_count(0);
}
END_TEST

static void read_own_name(void *name)
{
	pthread_getname_np(pthread_self(), name, 16);
	tb_latch_signal(&done);
}

START_TEST(threads_are_named_and_park_when_idle)
{
	char name[16] = "";
	start(_i, TB_POOL_TASKS);
	tb_pool_submit(pool, read_own_name, name);
	tb_latch_wait(&done);
	ck_assert(tb_after(name, "tb-"));
	/* Parked threads use no CPU at all, however loaded the machine is. */
	int64_t others_ns;
	do {
		others_ns = tb_thread_cpu_ns() - tb_process_cpu_ns();
		tb_sleep_ns(20000000);
		others_ns += tb_process_cpu_ns() - tb_thread_cpu_ns();
	} while (others_ns > 1000000);
	pool->ops->destroy(pool);
}
END_TEST

START_TEST(tasks_run_inline_where_no_thread_can_start)
{
	pthread_attr_t impossible;
	pthread_attr_init(&impossible);
	pthread_attr_setstacksize(&impossible, SIZE_MAX / 4);
	ck_assert_int_eq(pthread_setattr_default_np(&impossible), 0);
	pool = pools[_i].ops->create(2, TB_POOL_TASKS, &(struct tb_error){ 0 });
	ck_assert_uint_eq(pool->threads_started, 0);
	ck_assert_int_ne(pool->start_error, 0);
	tb_pool_submit(pool, mark, runs);
	ck_assert_int_eq(runs[0], 1);
	pool->ops->destroy(pool);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_TABLE(tests, tree_from_one_root_runs_each_task_once, pools);
	ADD_TABLE(tests, deque_grows_while_it_is_robbed, pools);
	ADD_TABLE(tests, more_submitters_than_lanes_lose_nothing_at_shutdown, pools);
	ADD_TABLE(tests, no_wake_up_is_lost, pools);
	ADD_TABLE(tests, child_of_a_blocked_task_is_stolen, pools);
	ADD_TABLE(tests, endless_chain_does_not_starve_a_submitter, pools);
	ADD_TABLE(tests, endless_chain_does_not_starve_the_rest_of_its_batch, pools);
	ADD_TABLE(tests, regions_run_each_chunk_once_and_publish_it, pools);
	ADD_TABLE(tests, threads_are_named_and_park_when_idle, pools);
	/* The sanitizers choose their threads' stacks themselves. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
	ADD_TABLE(tests, tasks_run_inline_where_no_thread_can_start, pools);
#endif
}
