#include "run/observe.h"

#include <math.h>
#include <sched.h>
#include <sys/resource.h>

#include "bench/support/use_gpu.h"
#include "os/clock.h"
#include "os/os.h"
#include "probe/sensor.h"
#include "process/signals.h"
#include "process/usage.h"
#include "run/work.h"
#include "util/fields.h"
#include "watch/observer.h"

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
static void offer_counter(struct tb_trial *trial, enum tb_counter counter, double value)
{
	if (!tb_has_counter(&trial->counters, counter))
		tb_trial_counter(trial, counter, value);
}

static void add_usage(const struct tb_bench *bench, struct tb_trial *trial,
		      const struct snapshot *before, const struct snapshot *after)
{
	double running = 0;
	double waiting = 0;
	double longest_wait = NAN;
	double wall_ns = (double)(after->wall_ns - before->wall_ns);
	size_t threads = TB_MAX(before->usage.threads.count, after->usage.threads.count);
	TB_EACH(thread, &after->usage.threads) {
		/* The caller is the first. A thread that it has woken can take its CPU. */
		if (bench->caller_only_waits && thread == after->usage.threads.items)
			continue;
		struct tb_thread_usage used = tb_usage_since(&before->usage, thread);
		running += used.cpu_ns;
		waiting += used.waiting_ns;
		longest_wait = fmax(longest_wait, used.waiting_ns);
	}
	offer_counter(trial, TB_THREADS_SEEN, threads ? (double)threads : NAN);
	offer_counter(trial, TB_PEAK_RSS_BYTES, after->usage.peak_rss_bytes);
	offer_counter(trial, TB_WALL_NS, wall_ns);
	offer_counter(trial, TB_CPUS_USED, (double)(after->cpu_ns - before->cpu_ns) / wall_ns);
	offer_counter(trial, TB_CPU_WAIT_SHARE, waiting / (running + waiting));
	/* A program's threads are not this process's. */
	if (trial->request->program.argv.count == 0)
		offer_counter(trial, TB_LONGEST_WAIT_SHARE, longest_wait / wall_ns);
	offer_counter(trial, TB_CONTEXT_SWITCHES,
		      (double)(after->totals.ru_nvcsw + after->totals.ru_nivcsw -
			       before->totals.ru_nvcsw - before->totals.ru_nivcsw));
	offer_counter(trial, TB_PAGE_FAULTS,
		      (double)(after->totals.ru_minflt + after->totals.ru_majflt -
			       before->totals.ru_minflt - before->totals.ru_majflt));
}

/* The readings lie outside the counters, in which the threads that they displace would show. */
static bool run_and_count(const struct tb_bench *bench, void *state, struct tb_trial *trial,
			  struct tb_error *err)
{
	/* A thread of the warm-up that is still on its way to sleep would seem to be waiting. */
	sched_yield();
	tb_sensor_read_before(trial->sensor);
	struct snapshot before = { .usage = tb_usage_now() };
	struct snapshot after;
	read_clocks(&before);
	bool ran = bench->run(state, trial, err);
	read_clocks(&after);
	after.usage = tb_usage_now();
	tb_sensor_read_after(trial->sensor);
	add_usage(bench, trial, &before, &after);
	tb_usage_free(&before.usage);
	tb_usage_free(&after.usage);
	if (ran && !isfinite(trial->value))
		return tb_fail(err, "the work was too short for the clock");
	return ran;
}

/* Before any thread starts, so that all of them inherit the mask. */
static bool take_placement(struct tb_trial *trial, struct tb_error *err)
{
	hwloc_bitmap_t cpus = tb_cpuset_parse(trial->request->bound_cpus);
	if (!cpus)
		return true;
	bool bound = tb_os_bind(cpus);
	hwloc_bitmap_free(cpus);
	tb_trial_detail(trial, TB_BOUND_CPUS, trial->request->bound_cpus);
	if (bound)
		return true;
	tb_error_cause(err, "this system does not let threads be bound to CPUs");
	return tb_trial_skip(trial, TB_PLACEMENT);
}

static bool take_steps(struct tb_trial *trial, struct tb_error *err)
{
	const struct tb_bench *bench = tb_bench_named(trial->request->benchmark);
	if (!bench)
		return tb_fail(err, "the measuring process does not know this benchmark");
	void *state = tb_alloc_aligned(1, bench->state_size);
	bool ok = bench->setup(state, trial, err) && run_and_count(bench, state, trial, err) &&
		  bench->verify(state, trial, err);
	if (bench->teardown)
		bench->teardown(state);
	free(state);
	return ok;
}

static bool take_steps_watched(struct tb_trial *trial, struct tb_watch_facts *facts,
			       struct tb_error *err)
{
	const struct tb_program_request *program = &trial->request->program;
	if (!(program->watched_cpus > 0))
		return take_steps(trial, err);
	struct tb_watching *watching = tb_alloc(1, sizeof(*watching));
	trial->observer = &watching->observer;
	bool ok = tb_watching_start(watching, program->watched_cpus, program->deep, facts, err) &&
		  take_steps(trial, err);
	trial->observer = NULL;
	tb_watching_free(watching);
	free(watching);
	return ok;
}

/* Here and not in the parent, which a slow pattern on a large output would keep from a signal. */
static bool read_figures(const struct tb_trial *trial, struct tb_reply *reply, struct tb_error *err)
{
	const struct tb_program_request *program = &trial->request->program;
	struct tb_metrics metrics = { .from_gbench = program->capture == TB_CAPTURE_GBENCH };
	if (program->capture == TB_CAPTURE_NOTHING)
		return true;
	tb_signals_stop_catching();
	bool read = true;
	TB_EACH(spec, &program->metrics)
		read = read && tb_metrics_add(&metrics, *spec, err);
	read = read &&
	       tb_metrics_take(&metrics, &trial->outputs, &reply->figures, &reply->doubt, err);
	if (read && program->capture == TB_CAPTURE_TEXT && !program->server.line)
		reply->work = tb_work_signs_of(trial, &metrics);
	tb_metrics_free(&metrics);
	return read;
}

static void free_outputs(struct tb_outputs *outputs)
{
	TB_EACH(printed, outputs) {
		free(printed->out);
		free(printed->err);
	}
	free(outputs->items);
}

static struct tb_reply observe(const struct tb_request *request)
{
	struct tb_error err = { 0 };
	struct tb_trial trial = { .request = request,
				  .sensor = tb_sensor_start(&request->cpus_to_read),
				  .value = NAN };
	struct tb_watch_facts watch = { .record.absent = true };
	bool ok = take_placement(&trial, &err) && take_steps_watched(&trial, &watch, &err);
	/* The reply takes over what the trial has collected. */
	struct tb_reply reply = { .status = TB_OK,
				  .value = trial.value,
				  .counters = trial.counters,
				  .details = trial.details,
				  .was_cut_off = trial.was_cut_off,
				  .doubt = trial.doubt,
				  .code_files = trial.code_files,
				  .work.record.absent = true,
				  .pair_values = trial.pair_values,
				  .watch = watch };
	struct tb_state state = tb_sensor_end(trial.sensor);
	tb_readings_add(&reply.readings, &state);
	ok = ok && read_figures(&trial, &reply, &err);
	free_outputs(&trial.outputs);
	if (ok)
		return reply;
	reply.status = trial.absent ? TB_SKIPPED : TB_FAILED;
	reply.reason = tb_strdup(err.cause);
	reply.fix = tb_strdup(err.fix);
	reply.absent = tb_strdup(trial.absent);
	reply.absence_may_pass = trial.absence_may_pass;
	return reply;
}

cJSON *tb_observe(const cJSON *request)
{
	struct tb_request asked;
	tb_record_read(&tb_request_type, request, &asked);
	struct tb_reply reply = observe(&asked);
	cJSON *json = tb_record_write(&tb_reply_type, &reply);
	tb_record_free(&tb_reply_type, &reply);
	tb_record_free(&tb_request_type, &asked);
	return json;
}

void tb_end_observing(void)
{
	tb_close_kept_gpu();
}
