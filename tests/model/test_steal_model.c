/*
 * The work-stealing pool under the model checker. Each task must run exactly once in every
 * execution; a lost wake-up shows as a task that has not run when all threads sleep. Two threads
 * are explored in full, and three up to a number of preemptions.
 */
#include <stdio.h>

/* The whole file, to reach its threads' loop. NOLINTNEXTLINE(bugprone-suspicious-include) */
#include "backend/pool/steal.c"
#include "model.h"
#include "unit.h"

/* Each task counts the event of its own number. */
enum { MAX_TASKS = 3, THREAD_ENDED = MAX_TASKS };
/* For model_forget_history(). They lie above the line numbers that read_clock() gives it. */
enum { IN_TASK = 100000, AFTER_FIRST_SUBMIT };

/* One thread leads, and the others run the pool's own loop. */
struct scenario {
	void (*lead)(void);
	unsigned pool_threads;
	bool leader_is_in_pool; /* as its last thread */
	bool no_membarrier;
	unsigned preemptions;
	unsigned counts[MODEL_MAX_EVENTS];
	void (*prepare)(void); /* optional: runs outside the pool, before any thread starts */
};

static const struct scenario *scenario;
static struct steal *pool;
static unsigned task_numbers[MAX_TASKS] = { 0, 1, 2 };

/* With one lane, no spinning and few tasks, `random` is all a thread carries between tasks. */
static void forget_history(unsigned place)
{
	if (this_thread)
		this_thread->random = 0;
	model_forget_history(place);
}

/* A second passes between any two readings, so that no thread spins. */
int64_t read_clock(unsigned line)
{
	static int64_t now;
	now += 1000000000;
	forget_history(line);
	return now;
}

static void short_task(void *number)
{
	forget_history(IN_TASK);
	model_count(*(unsigned *)number);
}

/* It keeps its thread for good, so every other task needs another thread. */
static void blocking_task(void *number)
{
	short_task(number);
	model_end_thread();
}

/* Submits each task that the scenario expects to run. */
static void submit_all(tb_task_fn *run)
{
	for (unsigned i = 0; i < MAX_TASKS && scenario->counts[i] > 0; i++) {
		steal_submit(&pool->base, run, &task_numbers[i]);
		forget_history(AFTER_FIRST_SUBMIT + i);
	}
}

static void submit_short_tasks(void)
{
	submit_all(short_task);
}

static void submit_blocking_tasks(void)
{
	submit_all(blocking_task);
}

/* With three tasks waiting, a thread claims the second along with the first. */
static void submit_batch_that_blocks(void)
{
	steal_submit(&pool->base, blocking_task, &task_numbers[0]);
	steal_submit(&pool->base, short_task, &task_numbers[1]);
	steal_submit(&pool->base, short_task, &task_numbers[2]);
}

static void submit_blocking_copies(void)
{
	tb_steal_submit_many(&pool->base, (struct tb_task){ blocking_task, &task_numbers[0] },
			     scenario->counts[0]);
}

static void just_work(void)
{
	work(this_thread);
}

static void submit_and_work(void)
{
	submit_short_tasks();
	work(this_thread);
}

static void submit_calm_down_and_work(void)
{
	submit_short_tasks();
	tb_idlers_calm_down(&pool->idlers);
	work(this_thread);
}

static void submit_and_take_back(void)
{
	submit_short_tasks();
	while (tb_steal_take_back(&pool->base))
		continue;
}

static void submit_and_stop(void)
{
	submit_short_tasks();
	ask_to_stop(pool);
}

static void run_thread(unsigned index)
{
	this_thread = NULL;
	if (index < scenario->pool_threads) {
		this_thread = &pool->threads[index];
		this_thread->random = 0;
	}
	if (!this_thread || (scenario->leader_is_in_pool && index + 1 == scenario->pool_threads)) {
		scenario->lead();
		return;
	}
	work(this_thread);
	model_count(THREAD_ENDED);
}

static void check_scenario(const struct scenario *chosen)
{
	scenario = chosen;
	model_has_membarrier = !scenario->no_membarrier;
	pool = (struct steal *)steal_create(scenario->pool_threads, TB_POOL_TASKS, NULL);
	/* A thread of the model must not allocate. */
	tb_deque_reserve(&pool->lanes[0], MAX_TASKS);
	for (unsigned i = 0; i < scenario->pool_threads; i++)
		tb_deque_reserve(&pool->threads[i].deque, MAX_TASKS);
	/* As after a busy spell, when fences are skipped. */
	tb_idlers_calm_down(&pool->idlers);
	this_thread = NULL;
	if (scenario->prepare)
		scenario->prepare();

	struct model_program program = { .threads = scenario->pool_threads,
					 .preemptions = scenario->preemptions,
					 .run = run_thread };
	if (!scenario->leader_is_in_pool)
		program.threads++;
	memcpy(program.counts, scenario->counts, sizeof(program.counts));
	char *wrong = model_find_wrong_execution(&program);
	if (wrong) {
		fputs(wrong, stderr);
		free(wrong);
		ck_abort_msg("the execution printed above ends with the wrong counts");
	}
}

static const struct scenario races[] = {
	{ submit_and_work, 2, .leader_is_in_pool = true, .counts = { 1, 1, 1 } },
	{ submit_and_work, 2, .leader_is_in_pool = true, .counts = { 1, 1 },
	  .no_membarrier = true },
	{ submit_calm_down_and_work, 2, .leader_is_in_pool = true, .counts = { 1, 1 } },
	{ submit_and_work, 3, .leader_is_in_pool = true, .counts = { 1 }, .preemptions = 1 },
	{ submit_and_take_back, 1, .counts = { 1, 1, 1 } },
};

START_TEST(task_that_threads_race_for_runs_once)
{
	check_scenario(&races[_i]);
}
END_TEST

/* A thread that ends, or meets a blocking task, leaves its queued tasks to the others. */
static const struct scenario wake_ups[] = {
	{ submit_short_tasks, 1, .counts = { 1, 1, 1 } },
	{ submit_short_tasks, 2, .leader_is_in_pool = true, .counts = { 1, 1 } },
	{ submit_blocking_tasks, 3, .leader_is_in_pool = true, .counts = { 1, 1 },
	  .preemptions = 1 },
	{ submit_blocking_tasks, 2, .counts = { 1, 1 }, .preemptions = 1 },
	{ just_work, 2, .leader_is_in_pool = true, .counts = { 1, 1, 1 },
	  .prepare = submit_batch_that_blocks },
	{ submit_blocking_copies, 1, .counts = { 1 } },
	{ submit_blocking_copies, 2, .counts = { 2 }, .preemptions = 1 },
};

START_TEST(no_thread_sleeps_while_a_task_waits)
{
	check_scenario(&wake_ups[_i]);
}
END_TEST

static const struct scenario stops[] = {
	{ submit_and_stop, 1, .counts = { 1, 1, [THREAD_ENDED] = 1 } },
	{ submit_and_stop, 2, .counts = { [THREAD_ENDED] = 2 }, .preemptions = 3 },
};

START_TEST(stopping_finishes_the_tasks_and_ends_every_thread)
{
	check_scenario(&stops[_i]);
}
END_TEST

/* The checker itself, on Dekker's lock: each thread raises its flag, and enters if it is alone. */
static atomic_uint flags[2];
static atomic_uint entered;
static bool lock_fences;

static void enter_lock(unsigned thread)
{
	atomic_store_explicit(&flags[thread], 1, memory_order_release);
	if (lock_fences)
		atomic_thread_fence(memory_order_seq_cst);
	if (atomic_load_explicit(&flags[1 - thread], memory_order_acquire))
		return;
	if (atomic_fetch_add_explicit(&entered, 1, memory_order_relaxed) > 0)
		model_count(0);
}

START_TEST(checker_finds_that_a_lock_needs_its_fence)
{
	const struct model_program program = { .threads = 2, .run = enter_lock };
	lock_fences = true;
	ck_assert_ptr_null(model_find_wrong_execution(&program));
	lock_fences = false;
	char *wrong = model_find_wrong_execution(&program);
	ck_assert_ptr_nonnull(wrong);
	free(wrong);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_TABLE(tests, task_that_threads_race_for_runs_once, races);
	ADD_TABLE(tests, no_thread_sleeps_while_a_task_waits, wake_ups);
	ADD_TABLE(tests, stopping_finishes_the_tasks_and_ends_every_thread, stops);
	tcase_add_test(tests, checker_finds_that_a_lock_needs_its_fence);
}
