#include "process/job.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "process/signals.h"
#include "process/spawn.h"
#include "process/usage.h"

enum { FIRST_SAMPLE_NS = 4000000, LONGEST_PAUSE_NS = 50000000, PAUSE_PER_COST = 100 };

struct follower {
	struct tb_job *job;
	struct tb_tree tree;
	struct pollfd *events;
	int64_t start_ns, next_sample_ns;
	size_t running;
	double cpu_ns, waiting_ns;
};

static bool start_copy(const struct tb_job *job, struct tb_copy *copy, struct tb_error *err)
{
	struct tb_spawn spawn = { .program = copy->argv.items[0],
				  .argv = copy->argv.items,
				  .env = &copy->env,
				  .descriptors = { TB_DEV_NULL,
						   job->echo ? TB_INHERIT : TB_DEV_NULL } };
	bool started = true;
	pid_t pid = 0;
	for (int channel = 0; channel < TB_CHANNELS; channel++) {
		int ends[2] = { -1, spawn.descriptors[channel + 1] };
		started = started && (!job->keep[channel] || tb_open_pipe(ends, err));
		copy->pipes[channel] = ends[0];
		copy->printed[channel].length = 0;
		spawn.descriptors[channel + 1] = ends[1];
	}
	started = started && tb_spawn(&spawn, &pid, err);
	copy->pid = pid;
	for (int channel = 0; channel < TB_CHANNELS; channel++)
		if (copy->pipes[channel] >= 0)
			close(spawn.descriptors[channel + 1]);
	return started;
}

static void drain(const struct tb_job *job, struct tb_copy *copy)
{
	for (int channel = 0; channel < TB_CHANNELS; channel++)
		tb_drain_pipe(&copy->pipes[channel], &copy->printed[channel], job->keep[channel],
			      job->echo && channel != TB_EXTRA);
}

/* The pauses grow with the command's age, and with what a sample costs. */
static void sample(struct follower *follower)
{
	struct tb_job *job = follower->job;
	int64_t cost_ns = -tb_thread_cpu_ns();
	double threads = 0, rss_bytes = 0;
	tb_tree_sample(&follower->tree);
	TB_EACH(process, &follower->tree.processes) {
		threads += (double)process->threads.count;
		rss_bytes += process->rss_bytes;
		TB_EACH(thread, &process->threads) {
			follower->cpu_ns += thread->new_cpu_ns;
			follower->waiting_ns +=
				isnan(thread->waiting_ns) ? NAN : thread->new_waiting_ns;
		}
		if (job->find_runtimes &&
		    (follower->tree.samples < 8 || follower->tree.samples % 8 == 0))
			tb_read_mapped_runtimes(process->pid, &job->runtimes);
	}
	job->peak_threads = fmax(job->peak_threads, threads ? threads : NAN);
	job->peak_rss_bytes = fmax(job->peak_rss_bytes, threads ? rss_bytes : NAN);
	cost_ns += tb_thread_cpu_ns();
	int64_t now = tb_now_ns(), pause = TB_MIN(now - follower->start_ns, LONGEST_PAUSE_NS);
	follower->next_sample_ns =
		now + TB_MAX(pause, follower->tree.samples > 1 ? PAUSE_PER_COST * cost_ns : 0);
}

/* Takes `how`. */
static bool fail_with_output(const struct tb_job *job, struct tb_copy *copy, char *how,
			     struct tb_error *err)
{
	drain(job, copy);
	char *tail = tb_output_tail(&copy->printed[TB_STDERR]);
	tb_error_cause(err, "%.200s %s%s%s", copy->argv.items[0], how,
		       tail ? "; its stderr ends: " : "", tail ? tail : "");
	free(tail);
	free(how);
	return tb_fail_fix(err, "see all of its output with --show-output");
}

static bool reap(struct follower *follower, struct tb_error *err)
{
	int status;
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		TB_EACH(copy, &follower->job->copies) {
			if (copy->pid != pid)
				continue;
			follower->job->wall_ns = (double)(tb_now_ns() - follower->start_ns);
			follower->running--;
			copy->pid = 0;
			if (status != 0)
				return fail_with_output(follower->job, copy,
							tb_describe_ending(status), err);
		}
	}
	return true;
}

static void await_event(struct follower *follower, double deadline_ns)
{
	nfds_t count = 0;
	follower->events[count++] = (struct pollfd){ tb_signals_fd(), POLLIN, 0 };
	TB_EACH(copy, &follower->job->copies)
		for (int channel = 0; channel < TB_CHANNELS; channel++)
			follower->events[count++] =
				(struct pollfd){ copy->pipes[channel], POLLIN, 0 };
	poll(follower->events, count,
	     (int)ceil(fmax(0, fmin(deadline_ns, (double)follower->next_sample_ns) -
				       (double)tb_now_ns()) /
		       1e6));
	tb_signals_drain();
}

static bool follow(struct follower *follower, struct tb_error *err)
{
	struct tb_job *job = follower->job;
	double deadline_ns = (double)follower->start_ns + 1e9 * job->timeout_seconds;
	while (follower->running > 0) {
		await_event(follower, deadline_ns);
		if (!reap(follower, err))
			return false;
		TB_EACH(copy, &job->copies) {
			drain(job, copy);
			if (!copy->pid || (double)tb_now_ns() < deadline_ns)
				continue;
			fail_with_output(job, copy,
					 tb_format("timed out after %g s", job->timeout_seconds),
					 err);
			return tb_fail_fix(err, "if the work is just long, raise --timeout");
		}
		if (tb_interruption())
			return tb_fail(err, "it was interrupted");
		if (follower->running > 0 && tb_now_ns() >= follower->next_sample_ns)
			sample(follower);
	}
	return true;
}

/* Orphans come to us, so when we have no child left, nothing of the tree is left. */
static void end_tree(struct follower *follower)
{
	TB_EACH(copy, &follower->job->copies) {
		if (copy->pid)
			kill((pid_t)copy->pid, SIGKILL);
		for (int channel = 0; channel < TB_CHANNELS; channel++)
			tb_close(&copy->pipes[channel]);
	}
	pid_t reaped = 0;
	for (int64_t deadline = tb_now_ns() + 1500000000; tb_now_ns() < deadline;
	     tb_sleep_ns(1000000)) {
		while ((reaped = waitpid(-1, NULL, WNOHANG)) > 0)
			continue;
		if (reaped < 0)
			break;
		tb_tree_sample(&follower->tree);
		TB_EACH(process, &follower->tree.processes)
			kill((pid_t)process->pid, SIGKILL);
	}
}

static void add_usage(struct tb_job *job, const struct rusage *before)
{
	struct tb_usage own = tb_usage_now();
	struct rusage after;
	getrusage(RUSAGE_CHILDREN, &after);
	job->cpu_ns =
		1e9 * (tb_timeval_seconds(after.ru_utime) + tb_timeval_seconds(after.ru_stime) -
		       tb_timeval_seconds(before->ru_utime) - tb_timeval_seconds(before->ru_stime));
	job->context_switches =
		(double)(after.ru_nvcsw + after.ru_nivcsw - before->ru_nvcsw - before->ru_nivcsw);
	job->page_faults =
		(double)(after.ru_minflt + after.ru_majflt - before->ru_minflt - before->ru_majflt);
	/* The kernel's peak misses no spike, but starts from ours, and covers earlier children too.
	 */
	double largest = TB_MAXRSS_UNIT * (double)after.ru_maxrss;
	if (after.ru_maxrss > before->ru_maxrss && largest > 1.1 * own.peak_rss_bytes)
		job->peak_rss_bytes = fmax(job->peak_rss_bytes, largest);
	tb_usage_free(&own);
}

bool tb_job_run(struct tb_job *job, struct tb_error *err)
{
	struct follower follower = { .job = job,
				     .tree = { .root = getpid(), .without_root = true },
				     .events = tb_alloc(1 + TB_CHANNELS * job->copies.count,
							sizeof(*follower.events)) };
	struct rusage before;
	bool started = true;
	job->peak_threads = job->peak_rss_bytes = NAN;
	tb_signals_catch_interruptions();
	tb_tree_adopt_orphans();
	/* Learns the other processes now, before the clock starts. */
	tb_tree_sample(&follower.tree);
	getrusage(RUSAGE_CHILDREN, &before);
	TB_EACH(copy, &job->copies)
		memset(copy->pipes, -1, sizeof(copy->pipes));
	follower.start_ns = tb_now_ns();
	follower.next_sample_ns = follower.start_ns + FIRST_SAMPLE_NS;
	for (; started && follower.running < job->copies.count; follower.running++)
		started = start_copy(job, &job->copies.items[follower.running], err);
	bool succeeded = started && follow(&follower, err);
	end_tree(&follower);
	add_usage(job, &before);
	job->wait_share = follower.waiting_ns / (follower.waiting_ns + follower.cpu_ns);
	tb_tree_free(&follower.tree);
	free(follower.events);
	return succeeded;
}

void tb_job_free(struct tb_job *job)
{
	TB_EACH(copy, &job->copies) {
		tb_strings_free(&copy->argv);
		tb_strings_free(&copy->env);
		for (int channel = 0; channel < TB_CHANNELS; channel++)
			free(copy->printed[channel].data);
	}
	free(job->copies.items);
	tb_mapped_runtimes_free(&job->runtimes);
}
