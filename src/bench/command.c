/*
 * The context's "command" has "argv", and may have "prepare", "warmup", "echo", "timeout" and
 * "capture" ("text" or "gbench"). What was captured goes back as the trial's outputs.
 */
#include "bench/command.h"

#include <signal.h>

#include "os/environment.h"
#include "os/os.h"
#include "process/gang.h"
#include "util/number.h"

enum { TAIL_KEPT = 4096, TEXT_KEPT = 1 << 20, GBENCH_KEPT = 16 << 20 };

static void add_copy(struct tb_gang *gang, const struct tb_trial *trial, unsigned worker)
{
	struct tb_copy *copy = TB_PUSH(&gang->copies);
	cJSON *values = cJSON_Duplicate(trial->axes, true);
	if (tb_json_member(values, "workers"))
		tb_json_set_number(values, "worker", worker);
	TB_EACH_JSON(word, tb_json_at(trial->context, "command.argv"))
		tb_strings_take(&copy->argv, tb_json_substitute(word->valuestring, values, false));
	copy->env = tb_env_of_this_process();
	/* By variables, which also reach a suite behind a wrapper script. */
	if (gang->keep[TB_EXTRA]) {
		tb_env_set(&copy->env, "BENCHMARK_OUT", "/dev/fd/3");
		tb_env_set(&copy->env, "BENCHMARK_OUT_FORMAT", "json");
	}
	cJSON_Delete(values);
}

static bool prepare(const struct tb_gang *like, const struct tb_trial *trial, struct tb_error *err)
{
	const char *line = tb_json_text(trial->context, "command.prepare");
	struct tb_gang gang = { .timeout_seconds = like->timeout_seconds,
				.keep[TB_STDERR] = TAIL_KEPT,
				.echo = like->echo };
	if (!line)
		return true;
	struct tb_copy *shell = TB_PUSH(&gang.copies);
	shell->env = tb_env_of_this_process();
	tb_strings_add(&shell->argv, "/bin/sh");
	tb_strings_add(&shell->argv, "-c");
	tb_strings_take(&shell->argv, tb_json_substitute(line, trial->axes, true));
	bool prepared = tb_gang_run(&gang, err) || tb_fail_in(err, "--prepare");
	tb_gang_free(&gang);
	return prepared;
}

static bool command_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct tb_gang *gang = state;
	const cJSON *command = tb_json_at(trial->context, "command");
	const char *capture = tb_json_text(command, "capture");
	/* Not SIGKILL, as for other workers: this one has a tree to end first. */
	tb_os_signal_on_parent_death(SIGTERM);
	gang->timeout_seconds = tb_json_number(command, "timeout");
	gang->echo = tb_json_true(command, "echo");
	gang->find_runtimes = tb_trial_is_first_round(trial);
	gang->keep[TB_STDOUT] = !capture ? 0 : tb_equal(capture, "text") ? TEXT_KEPT : GBENCH_KEPT;
	gang->keep[TB_STDERR] = tb_equal(capture, "text") ? TEXT_KEPT : TAIL_KEPT;
	gang->keep[TB_EXTRA] = tb_equal(capture, "gbench") ? GBENCH_KEPT : 0;
	for (unsigned worker = 0; worker < TB_MAX(tb_trial_count(trial, "workers"), 1); worker++)
		add_copy(gang, trial, worker);
	for (unsigned run = 0;
	     tb_trial_is_first_round(trial) && run < tb_json_number(command, "warmup"); run++)
		if (!prepare(gang, trial, err) || !tb_gang_run(gang, err))
			return false;
	return prepare(gang, trial, err);
}

static bool command_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct tb_gang *gang = state;
	if (!tb_gang_run(gang, err))
		return false;
	trial->value = gang->wall_ns / 1e6;
	tb_trial_counter(trial, "wall_ns", gang->wall_ns);
	tb_trial_counter(trial, "cpu_ns", gang->cpu_ns);
	tb_trial_counter(trial, "cpus_used", gang->cpu_ns / gang->wall_ns);
	tb_trial_counter(trial, "cpu_wait_share", gang->wait_share);
	tb_trial_counter(trial, "threads_seen", gang->peak_threads);
	tb_trial_counter(trial, "peak_rss_bytes", gang->peak_rss_bytes);
	tb_trial_counter(trial, "context_switches", gang->context_switches);
	tb_trial_counter(trial, "page_faults", gang->page_faults);
	if (tb_json_member(trial->axes, "workers"))
		tb_trial_counter(trial, "runs_per_second",
				 1e9 * (double)gang->copies.count / gang->wall_ns);
	return true;
}

/* The exit statuses were the check. What is left is to hand on what the copies printed. */
static bool command_finish(void *state, struct tb_trial *trial, struct tb_error *err)
{
	(void)err;
	const struct tb_gang *gang = state;
	struct tb_strings runtimes = { 0 };
	TB_EACH(runtime, &gang->runtimes)
		tb_strings_add_once(&runtimes, runtime->name);
	if (runtimes.count)
		tb_json_take_text(trial->details, "runtimes", tb_strings_join(&runtimes, " "));
	tb_strings_free(&runtimes);
	TB_EACH(copy, &gang->copies) {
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
	tb_gang_free(state);
}

const struct tb_bench tb_bench_command = {
	.name = "command",
	.metric = "wall time",
	.unit = "ms",
	.workload_version = 1,
	.axes = (const struct tb_axis[]){ { 0 } },
	.state_size = sizeof(struct tb_gang),
	.setup = command_setup,
	.run = command_run,
	.verify = command_finish,
	.teardown = command_teardown,
};
