/*
 * How soon an idle pool starts a task, and how much CPU time it spends on being ready.
 */
#include <math.h>

#include "bench/support/unstack.h"
#include "bench/support/use_pool.h"
#include "os/clock.h"
#include "os/thread.h"
#include "process/usage.h"
#include "stats/summary.h"

enum {
	WARM_UP_TASKS = 4,
	FEWEST_TASKS = 15,
	TASKS_FOR_P99 = 100, /* the first round has at least this many */
	MOST_TASKS = 1000,
	TIMED_NS = 7000000,
	NS_PER_MICROSECOND = 1000,
};

struct wake {
	struct tb_pool *pool;
	int64_t idle_ns, started_ns;
	struct tb_latch started;
	size_t wanted, submitted, ran;
	double latencies[MOST_TASKS];
	double pool_cpus;
};

static void note_start(void *argument)
{
	struct wake *wake = argument;
	wake->started_ns = tb_now_ns();
	wake->ran++;
	tb_latch_signal(&wake->started);
}

static void pause_and_submit(struct wake *wake, size_t tasks)
{
	for (size_t i = 0; i < tasks; i++) {
		tb_sleep_ns(wake->idle_ns);
		int64_t submitted_ns = tb_now_ns();
		tb_pool_submit(wake->pool, note_start, wake);
		tb_latch_wait(&wake->started);
		wake->latencies[i] = (double)(wake->started_ns - submitted_ns);
		wake->submitted++;
	}
}

/* The submitter is the process's first thread. */
static double pool_cpu_ns(const struct tb_usage *before, const struct tb_usage *after)
{
	if (after->threads.count == 0)
		return NAN;
	double ns = 0;
	for (size_t i = 1; i < after->threads.count; i++)
		ns += tb_usage_since(before, &after->threads.items[i]).cpu_ns;
	return ns;
}

/* The warm-up is in here, since an OpenMP team idles differently outside its region. */
static void measure(void *argument, unsigned caller)
{
	(void)caller;
	struct wake *wake = argument;
	tb_unstack_threads(false);
	pause_and_submit(wake, WARM_UP_TASKS);
	int64_t start = tb_now_ns();
	struct tb_usage before = tb_usage_now();
	pause_and_submit(wake, wake->wanted);
	struct tb_usage after = tb_usage_now();
	wake->pool_cpus = pool_cpu_ns(&before, &after) / (double)(tb_now_ns() - start);
	tb_usage_free(&before);
	tb_usage_free(&after);
}

static size_t tasks_for(int64_t idle_ns)
{
	return (size_t)TB_MIN(TB_MAX(TIMED_NS / idle_ns, FEWEST_TASKS), MOST_TASKS);
}

static bool wake_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct wake *wake = state;
	wake->idle_ns = NS_PER_MICROSECOND * (int64_t)tb_trial_count(trial, "idle");
	wake->wanted = tasks_for(wake->idle_ns);
	if (tb_trial_is_first_round(trial))
		wake->wanted = TB_MAX(wake->wanted, (size_t)TASKS_FOR_P99);
	return tb_use_pool(&wake->pool, trial, TB_POOL_RARE_TASKS, err);
}

static bool wake_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	(void)err;
	struct wake *wake = state;
	tb_pool_host(wake->pool, measure, wake);
	trial->value = tb_median(wake->latencies, wake->wanted);
	if (wake->wanted >= TASKS_FOR_P99)
		tb_trial_counter(trial, TB_P99_NS,
				 tb_quantile(wake->latencies, wake->wanted, 0.99));
	tb_trial_counter(trial, TB_IDLE_CPUS, wake->pool_cpus);
	return true;
}

static bool wake_verify(void *state, struct tb_trial *trial, struct tb_error *err)
{
	(void)trial;
	struct wake *wake = state;
	tb_end_pool(&wake->pool);
	if (wake->ran != wake->submitted)
		return tb_fail(err, "wrong count: %zu tasks ran, not %zu", wake->ran,
			       wake->submitted);
	return true;
}

static void wake_teardown(void *state)
{
	tb_end_pool(&((struct wake *)state)->pool);
}

static double wake_seconds(const struct tb_request *request)
{
	double idle_ns = NS_PER_MICROSECOND * tb_dict_number(&request->axes, "idle");
	return idle_ns * (double)(WARM_UP_TASKS + tasks_for((int64_t)idle_ns)) / 1e9;
}

static void describe(const struct tb_dict *axes, struct tb_traits *traits)
{
	if (tb_axes_meet(axes, "idle=500"))
		traits->card = TB_CARD_WAKE;
}

static const struct tb_axis axes[] = {
	{ .name = "idle",
	  .help = "microseconds of idling before each task",
	  .defaults = "500",
	  .min = 1,
	  .max = 10000000 },
	TB_POOL_AXIS,
	{ 0 },
};

const struct tb_bench tb_bench_wake = {
	.name = "wake",
	.title = "waking {pool} after {idle} µs",
	.metric = "time from submit to start",
	.unit = "ns",
	.workload_version = 2,
	.axes = axes,
	.traits.extra_threads = 1,
	.traits.host_deviation = 0.25, /* the host puts an idle CPU to other use */
	.describe = describe,
	.quick_cases = { "threads=auto" },
	.expected_seconds = wake_seconds,
	.state_size = sizeof(struct wake),
	.setup = wake_setup,
	.run = wake_run,
	.verify = wake_verify,
	.teardown = wake_teardown,
};
