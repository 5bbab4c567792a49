/*
 * The context's "command" has "argv", and may have "prepare", "warmup", "echo", "timeout" and
 * "capture" ("text" or "gbench"). What was captured goes back as the trial's outputs.
 */
#include "bench/command.h"

#include <signal.h>

#include "os/environment.h"
#include "os/os.h"
#include "process/job.h"
#include "util/number.h"

enum { TAIL_KEPT = 4096, TEXT_KEPT = 1 << 20, GBENCH_KEPT = 16 << 20 };

static void add_copy(struct tb_job *job, const struct tb_trial *trial, unsigned worker)
{
	struct tb_copy *copy = TB_PUSH(&job->copies);
	cJSON *values = cJSON_Duplicate(trial->axes, true);
	if (tb_json_member(values, "workers"))
		tb_json_set_number(values, "worker", worker);
	TB_EACH_JSON(word, tb_json_at(trial->context, "command.argv"))
		tb_strings_take(&copy->argv, tb_json_substitute(word->valuestring, values, false));
	copy->env = tb_env_of_this_process();
	/* By variables, which also reach a suite behind a wrapper script. */
	if (job->keep[TB_EXTRA]) {
		tb_env_set(&copy->env, "BENCHMARK_OUT", "/dev/fd/3");
		tb_env_set(&copy->env, "BENCHMARK_OUT_FORMAT", "json");
	}
	cJSON_Delete(values);
}

static bool prepare(const struct tb_job *like, const struct tb_trial *trial, struct tb_error *err)
{
	const char *line = tb_json_text(trial->context, "command.prepare");
	struct tb_job job = { .timeout_seconds = like->timeout_seconds,
			      .keep[TB_STDERR] = TAIL_KEPT,
			      .echo = like->echo };
	if (!line)
		return true;
	struct tb_copy *shell = TB_PUSH(&job.copies);
	shell->env = tb_env_of_this_process();
	tb_strings_add(&shell->argv, "/bin/sh");
	tb_strings_add(&shell->argv, "-c");
	tb_strings_take(&shell->argv, tb_json_substitute(line, trial->axes, true));
	bool prepared = tb_job_run(&job, err) || tb_fail_in(err, "--prepare");
	tb_job_free(&job);
	return prepared;
}

static bool command_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct tb_job *job = state;
	const cJSON *command = tb_json_at(trial->context, "command");
	const char *capture = tb_json_text(command, "capture");
	/* Not SIGKILL, as for other workers: this one has a tree to end first. */
	tb_os_signal_on_parent_death(SIGTERM);
	job->timeout_seconds = tb_json_number(command, "timeout");
	job->echo = tb_json_true(command, "echo");
	job->find_runtimes = tb_trial_is_first_round(trial);
	job->keep[TB_STDOUT] = !capture ? 0 : tb_equal(capture, "text") ? TEXT_KEPT : GBENCH_KEPT;
	job->keep[TB_STDERR] = tb_equal(capture, "text") ? TEXT_KEPT : TAIL_KEPT;
	job->keep[TB_EXTRA] = tb_equal(capture, "gbench") ? GBENCH_KEPT : 0;
	for (unsigned worker = 0; worker < TB_MAX(tb_trial_count(trial, "workers"), 1); worker++)
		add_copy(job, trial, worker);
	for (unsigned run = 0;
	     tb_trial_is_first_round(trial) && run < tb_json_number(command, "warmup"); run++)
		if (!prepare(job, trial, err) || !tb_job_run(job, err))
			return false;
	return prepare(job, trial, err);
}

static bool command_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct tb_job *job = state;
	if (!tb_job_run(job, err))
		return false;
	trial->value = job->wall_ns / 1e6;
	tb_trial_counter(trial, "wall_ns", job->wall_ns);
	tb_trial_counter(trial, "cpu_ns", job->cpu_ns);
	tb_trial_counter(trial, "cpus_used", job->cpu_ns / job->wall_ns);
	tb_trial_counter(trial, "cpu_wait_share", job->wait_share);
	tb_trial_counter(trial, "threads_seen", job->peak_threads);
	tb_trial_counter(trial, "peak_rss_bytes", job->peak_rss_bytes);
	tb_trial_counter(trial, "context_switches", job->context_switches);
	tb_trial_counter(trial, "page_faults", job->page_faults);
	if (tb_json_member(trial->axes, "workers"))
		tb_trial_counter(trial, "runs_per_second",
				 1e9 * (double)job->copies.count / job->wall_ns);
	return true;
}

/* The exit statuses were the check. What is left is to hand on what the copies printed. */
static bool command_finish(void *state, struct tb_trial *trial, struct tb_error *err)
{
	(void)err;
	const struct tb_job *job = state;
	struct tb_strings runtimes = { 0 };
	TB_EACH(runtime, &job->runtimes)
		tb_strings_add_once(&runtimes, runtime->name);
	if (runtimes.count)
		tb_json_take_text(trial->details, "runtimes", tb_strings_join(&runtimes, " "));
	tb_strings_free(&runtimes);
	TB_EACH(copy, &job->copies) {
		const struct tb_text *printed = copy->printed;
		cJSON *output = tb_json_push_object(trial->outputs);
		tb_json_set_text(output, "stdout",
				 printed[TB_EXTRA].length    ? printed[TB_EXTRA].data
				 : printed[TB_STDOUT].length ? printed[TB_STDOUT].data
							     : "");
		tb_json_set_text(output, "stderr",
				 printed[TB_STDERR].length ? printed[TB_STDERR].data : "");
	}
	return true;
}

static void command_teardown(void *state)
{
	tb_job_free(state);
}

const struct tb_bench tb_bench_command = {
	.name = "command",
	.metric = "wall time",
	.unit = "ms",
	.workload_version = 1,
	.axes = (const struct tb_axis[]){ { 0 } },
	.state_size = sizeof(struct tb_job),
	.setup = command_setup,
	.run = command_run,
	.verify = command_finish,
	.teardown = command_teardown,
};
