#include "run/observe.h"

#include <math.h>
#include <sys/resource.h>

#include "bench/command.h"
#include "os/clock.h"
#include "os/os.h"
#include "process/usage.h"

struct snapshot {
	struct tb_usage usage;
	struct rusage totals;
	int64_t wall_ns, cpu_ns;
};

static void read_clocks(struct snapshot *snapshot)
{
	getrusage(RUSAGE_SELF, &snapshot->totals);
	snapshot->cpu_ns = tb_process_cpu_ns();
	snapshot->wall_ns = tb_now_ns();
}

/* A benchmark that knows better has set the counter itself. */
static void offer_counter(struct tb_trial *trial, const char *name, double value)
{
	if (!tb_json_member(trial->counters, name))
		tb_trial_counter(trial, name, value);
}

static void add_usage(struct tb_trial *trial, const struct snapshot *before,
		      const struct snapshot *after)
{
	double running = 0, waiting = 0;
	size_t threads = TB_MAX(before->usage.threads.count, after->usage.threads.count);
	TB_EACH(thread, &after->usage.threads) {
		struct tb_thread_usage used = tb_usage_since(&before->usage, thread);
		running += used.cpu_ns;
		waiting += used.waiting_ns;
	}
	offer_counter(trial, "threads_seen", threads ? (double)threads : NAN);
	offer_counter(trial, "peak_rss_bytes", after->usage.peak_rss_bytes);
	offer_counter(trial, "wall_ns", (double)(after->wall_ns - before->wall_ns));
	offer_counter(trial, "cpus_used",
		      (double)(after->cpu_ns - before->cpu_ns) /
			      (double)(after->wall_ns - before->wall_ns));
	offer_counter(trial, "cpu_wait_share", waiting / (running + waiting));
	offer_counter(trial, "context_switches",
		      (double)(after->totals.ru_nvcsw + after->totals.ru_nivcsw -
			       before->totals.ru_nvcsw - before->totals.ru_nivcsw));
	offer_counter(trial, "page_faults",
		      (double)(after->totals.ru_minflt + after->totals.ru_majflt -
			       before->totals.ru_minflt - before->totals.ru_majflt));
}

static bool run_and_count(const struct tb_bench *bench, void *state, struct tb_trial *trial,
			  struct tb_error *err)
{
	struct snapshot before = { .usage = tb_usage_now() }, after;
	read_clocks(&before);
	bool ran = bench->run(state, trial, err);
	read_clocks(&after);
	after.usage = tb_usage_now();
	add_usage(trial, &before, &after);
	tb_usage_free(&before.usage);
	tb_usage_free(&after.usage);
	return ran &&
	       (isfinite(trial->value) || tb_fail(err, "the work was too short for the clock"));
}

/* Before any thread starts, so that all of them inherit the mask. */
static bool take_placement(struct tb_trial *trial, struct tb_error *err)
{
	hwloc_bitmap_t cpus = tb_cpuset_parse(tb_json_text(trial->context, "bind"));
	bool bound = !cpus || tb_os_bind(cpus);
	if (cpus)
		tb_json_set_text(trial->details, "cpus", tb_json_text(trial->context, "bind"));
	hwloc_bitmap_free(cpus);
	if (bound)
		return true;
	tb_error_cause(err, "this system does not let threads be bound to CPUs");
	return tb_trial_skip(trial, "placement");
}

static const struct tb_bench *find_bench(const char *name)
{
	if (tb_equal(name, tb_bench_command.name))
		return &tb_bench_command;
	return tb_equal(name, tb_bench_reference.name) ? &tb_bench_reference : tb_bench_named(name);
}

static bool take_steps(const struct tb_bench *bench, struct tb_trial *trial, struct tb_error *err)
{
	void *state = tb_alloc_aligned(1, bench->state_size);
	bool ok = bench->setup(state, trial, err) && run_and_count(bench, state, trial, err) &&
		  bench->verify(state, trial, err);
	bench->teardown(state);
	free(state);
	return ok;
}

cJSON *tb_observe(const cJSON *request)
{
	const struct tb_bench *bench = find_bench(tb_json_text(request, "benchmark"));
	struct tb_error err = { .cause = "the worker does not know this benchmark" };
	cJSON *reply = cJSON_CreateObject();
	struct tb_trial trial = {
		.axes = tb_json_at(request, "axes"),
		.context = tb_json_at(request, "context"),
		.value = NAN,
		.outputs = tb_json_set(reply, "outputs", cJSON_CreateArray()),
		.counters = tb_json_set(reply, "counters", cJSON_CreateObject()),
		.details = tb_json_set(reply, "details", cJSON_CreateObject()),
	};
	bool ok = bench && take_placement(&trial, &err) && take_steps(bench, &trial, &err);
	tb_json_set_text(reply, "status", ok ? "ok" : trial.absent ? "skipped" : "failed");
	tb_json_set_number(reply, "value", trial.value);
	tb_json_set_text(reply, "reason", ok ? NULL : err.cause);
	tb_json_set_text(reply, "fix", ok || !err.fix[0] ? NULL : err.fix);
	tb_json_set_text(reply, "absent", trial.absent);
	return reply;
}
