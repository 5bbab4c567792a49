/* The user's own program, or their server under its load. What it prints is the trial's outputs. */
#include <signal.h>

#include "bench/support/bench.h"
#include "os/environment.h"
#include "os/os.h"
#include "probe/runtimes/loaded.h"
#include "process/job.h"
#include "process/ports.h"
#include "util/filter.h"
#include "util/shell.h"

enum { TAIL_KEPT = 4096, GBENCH_KEPT = 16 << 20 };

struct command {
	struct tb_job job;
	struct tb_servers servers;
	struct tb_trial *trial;
};

static bool has_workers(const struct tb_trial *trial)
{
	return tb_trial_count(trial, TB_WORKERS) > 0;
}

/* What the placeholders stand for in one copy. */
static struct tb_dict values_for(const struct command *command, const struct tb_trial *trial,
				 unsigned worker)
{
	struct tb_dict values = tb_dict_copy(&trial->request->axes);
	if (has_workers(trial))
		tb_dict_set_number(&values, TB_WORKER, worker);
	if (worker < command->servers.ports.count)
		tb_dict_set_number(&values, TB_PORT, command->servers.ports.items[worker]);
	return values;
}

static void add_copy(struct command *command, const struct tb_trial *trial, unsigned worker)
{
	const struct tb_program_request *program = &trial->request->program;
	struct tb_copy *copy = TB_PUSH(&command->job.copies);
	struct tb_dict values = values_for(command, trial, worker);
	TB_EACH(word, &program->argv)
		tb_strings_take(&copy->argv, tb_dict_substitute(&values, *word));
	copy->env = program->server.line ? tb_strings_copy(&program->server.load_env)
					 : tb_env_of_this_process();
	/* By variables, which also reach a suite behind a wrapper script. */
	if (program->capture == TB_CAPTURE_GBENCH) {
		tb_env_set(&copy->env, "BENCHMARK_OUT", "/dev/fd/3");
		tb_env_set(&copy->env, "BENCHMARK_OUT_FORMAT", "json");
	}
	tb_dict_free(&values);
}

static bool prepare(const struct tb_trial *trial, struct tb_error *err)
{
	const struct tb_program_request *program = &trial->request->program;
	if (!program->prepare)
		return true;
	struct tb_job job = { .timeout_seconds = program->timeout_seconds,
			      .listening = { .keep[TB_STDERR] = TAIL_KEPT,
					     .echo = program->echo } };
	char *line = tb_shell_substitute(&trial->request->axes, program->prepare);
	tb_add_shell_copy(&job.copies, line);
	free(line);
	bool prepared = tb_job_run(&job, err);
	if (!prepared)
		tb_error_context(err, "--prepare");
	tb_job_free(&job);
	return prepared;
}

static void choose_what_to_keep(struct tb_listening *listening, enum tb_capture capture)
{
	listening->keep[TB_STDERR] = TAIL_KEPT;
	if (capture == TB_CAPTURE_TEXT) {
		listening->keep[TB_STDOUT] = TB_TEXT_KEPT;
		listening->keep[TB_STDERR] = TB_TEXT_KEPT;
	} else if (capture == TB_CAPTURE_GBENCH) {
		listening->keep[TB_STDOUT] = GBENCH_KEPT;
		listening->keep[TB_EXTRA] = GBENCH_KEPT;
	}
}

/* The servers inherit this process's CPUs, and then it moves to the load's. */
static bool start_servers(struct command *command, const struct tb_trial *trial,
			  struct tb_error *err)
{
	const struct tb_program_request *program = &trial->request->program;
	struct tb_servers *servers = &command->servers;
	command->job.servers = servers;
	servers->timeout_seconds = program->server.ready_seconds;
	servers->stop_seconds = program->server.stop_seconds;
	if (program->server.ready)
		servers->ready = tb_regex_compile(program->server.ready, err);
	if (!tb_find_free_ports(program->server.needs_port ? (size_t)program->copies : 0,
				&servers->ports, err))
		return false;
	for (unsigned worker = 0; worker < program->copies; worker++) {
		struct tb_dict values = values_for(command, trial, worker);
		char *line = tb_shell_substitute(&values, program->server.line);
		tb_add_shell_copy(&servers->copies, line);
		free(line);
		tb_dict_free(&values);
	}
	bool started = tb_servers_start(servers, program->echo, err);
	hwloc_bitmap_t cpus = tb_cpuset_parse(program->server.load_cpus);
	if (cpus)
		tb_os_bind(cpus);
	hwloc_bitmap_free(cpus);
	return started;
}

static bool run_job(struct tb_job *job, struct tb_trial *trial, struct tb_error *err)
{
	const struct tb_program_request *program = &trial->request->program;
	bool may_cut_off =
		program->cut_off_seconds > 0 && program->cut_off_seconds < program->timeout_seconds;
	job->timeout_seconds = may_cut_off ? program->cut_off_seconds : program->timeout_seconds;
	bool ran = tb_job_run(job, err);
	trial->was_cut_off = may_cut_off && job->timed_out;
	return ran;
}

/* Every trial has a new server, so each warms its own. */
static bool set_up_load(struct command *command, struct tb_trial *trial, struct tb_error *err)
{
	for (unsigned run = 0; run < trial->request->program.warmup; run++)
		if (!run_job(&command->job, trial, err))
			return false;
	return true;
}

static bool set_up_program(struct command *command, struct tb_trial *trial, struct tb_error *err)
{
	double warm_ups = tb_trial_is_first_round(trial) ? trial->request->program.warmup : 0;
	for (unsigned run = 0; run < warm_ups; run++)
		if (!prepare(trial, err) || !run_job(&command->job, trial, err))
			return false;
	return prepare(trial, err);
}

static bool command_setup(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct command *command = state;
	const struct tb_program_request *program = &trial->request->program;
	/* Not SIGKILL, as for other child processes: this one has a tree to end first. */
	tb_os_signal_on_parent_death(SIGTERM);
	command->trial = trial;
	command->job.feed = tb_feed_of_stdin();
	command->job.listening.echo = program->echo;
	command->job.find_runtimes = tb_trial_is_first_round(trial) ? tb_add_mapped_runtimes : NULL;
	choose_what_to_keep(&command->job.listening, program->capture);
	if (program->server.line && !(prepare(trial, err) && start_servers(command, trial, err)))
		return false;
	for (unsigned worker = 0; worker < program->copies; worker++)
		add_copy(command, trial, worker);
	return program->server.line ? set_up_load(command, trial, err)
				    : set_up_program(command, trial, err);
}

static bool command_run(void *state, struct tb_trial *trial, struct tb_error *err)
{
	struct tb_job *job = &((struct command *)state)->job;
	job->observer = trial->observer;
	if (!run_job(job, trial, err))
		return false;
	trial->value = job->wall_ns / 1e6;
	tb_trial_counter(trial, TB_WALL_NS, job->wall_ns);
	tb_trial_counter(trial, TB_CPU_NS, job->cpu_ns);
	tb_trial_counter(trial, TB_CPUS_USED, job->cpu_ns / job->wall_ns);
	tb_trial_counter(trial, TB_CPU_WAIT_SHARE, job->wait_share);
	tb_trial_counter(trial, TB_THREADS_SEEN, job->peak_threads);
	tb_trial_counter(trial, TB_PEAK_RSS_BYTES, job->peak_rss_bytes);
	tb_trial_counter(trial, TB_CONTEXT_SWITCHES, job->context_switches);
	tb_trial_counter(trial, TB_PAGE_FAULTS, job->page_faults);
	if (has_workers(trial))
		tb_trial_counter(trial, TB_RUNS_PER_SECOND,
				 1e9 * (double)job->copies.count / job->wall_ns);
	return true;
}

static void name_runtimes(struct tb_trial *trial, const struct tb_dict *runtimes)
{
	struct tb_strings names = { 0 };
	TB_EACH(runtime, runtimes)
		tb_strings_add_once(&names, runtime->text);
	char *list = tb_strings_join(&names, " ");
	if (names.count)
		tb_trial_detail(trial, TB_RUNTIMES_SEEN, list);
	free(list);
	tb_strings_free(&names);
}

static char *copy_of(const struct tb_text *printed)
{
	return tb_strdup(printed->length ? printed->data : "");
}

/* The exit statuses were the check. What is left is to hand on what the copies printed. */
static bool command_finish(void *state, struct tb_trial *trial, struct tb_error *err)
{
	(void)err;
	const struct tb_job *job = &((struct command *)state)->job;
	name_runtimes(trial, &job->runtimes);
	trial->code_files = tb_strings_copy(&job->code_files);
	trial->written_bytes = job->written_bytes;
	trial->file_bytes = job->file_bytes;
	TB_EACH(copy, &job->copies) {
		enum tb_channel results = copy->printed[TB_EXTRA].length ? TB_EXTRA : TB_STDOUT;
		*TB_PUSH(&trial->outputs) =
			(struct tb_printed){ .out = copy_of(&copy->printed[results]),
					     .err = copy_of(&copy->printed[TB_STDERR]) };
	}
	return true;
}

static void command_teardown(void *state)
{
	struct command *command = state;
	if (command->job.servers && !tb_servers_end(&command->servers))
		command->trial->doubt = tb_format(
			"the server was killed, since it had not ended %g s "
			"after SIGTERM; have it handle that signal, or set the wait with --timeout",
			command->servers.stop_seconds);
	tb_job_free(&command->job);
}

const struct tb_bench tb_bench_command = {
	.name = "command",
	.role = TB_RUNS_PROGRAM,
	.metric = TB_WALL_TIME,
	.unit = "ms",
	.workload_version = 2,
	.axes = (const struct tb_axis[]){ { 0 } },
	.traits.is_users_program = true,
	.state_size = sizeof(struct command),
	.setup = command_setup,
	.run = command_run,
	.verify = command_finish,
	.teardown = command_teardown,
};
