#include "process/job.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"
#include "process/descendants.h"
#include "process/signals.h"
#include "process/spawn.h"
#include "process/usage.h"

enum { FIRST_SAMPLE_NS = 4000000, LONGEST_PAUSE_NS = 50000000 };
/* A pause is at least this many times the sample's cost, so sampling takes at most 1% of a CPU. */
enum { PAUSE_PER_COST = 100 };
/* Libraries are listed in each of this many first samples, and then once in as many. */
enum { RUNTIME_SAMPLES = 8 };
/* How long a server that has failed its load may take to be seen dead. */
enum { DYING_NS = 100000000 };
/* How long what a command has left running may take to end, and a command that is asked to. */
enum { LINGERING_SECONDS = 2 };
/* How far the children's peak memory must be above ours to be surely their own. */
static const double CLEARLY_LARGER = 1.1;

/* The state of one call of tb_job_run(). */
struct follower {
	struct tb_job *job;
	struct tb_tree tree;
	struct pollfd *events;
	int64_t start_ns, next_sample_ns;
	struct tb_tree *sampled; /* that tree, or the observer's */
	double cpu_ns, waiting_ns;
};

static bool start_copies(struct follower *follower, struct tb_error *err)
{
	struct tb_job *job = follower->job;
	TB_EACH(copy, &job->copies) {
		int input;
		bool started = tb_feed_open(&job->feed, &input, err) &&
			       tb_copy_start(copy, input, &job->listening, err);
		tb_close(&input);
		if (!started)
			return false;
		if (job->servers)
			*TB_PUSH(&follower->sampled->ignored) = copy->group;
	}
	return true;
}

static void add_code_files(const char *maps, struct tb_strings *files)
{
	for (const char *at = maps; at && (at = strstr(at, " r-xp ")); at++) {
		const char *path = at + strcspn(at, "/\n");
		char *file = tb_strndup(path, strcspn(path, "\n"));
		if (*file)
			tb_strings_add_once(files, file);
		free(file);
	}
}

/* With those of the children that have been reaped. NAN where there is no /proc. */
static double written_bytes(void)
{
	char *counts = tb_root_read("", "/proc/self/io");
	double bytes = tb_field_number(counts, "wchar");
	free(counts);
	return bytes;
}

/* Since it began its program, so also between samples. NAN if it has ended. */
static double peak_bytes_of(const struct tb_live_process *process)
{
	char *status = tb_root_read("", "/proc/%ld/status", process->pid);
	double bytes = 1024 * tb_field_number(status, "VmHWM");
	free(status);
	return bytes;
}

static void sample(struct follower *follower)
{
	struct tb_job *job = follower->job;
	double threads = 0;
	double rss_bytes = 0;
	tb_tree_sample(&follower->tree);
	uint64_t samples = follower->tree.samples;
	bool runtimes_are_due = samples < RUNTIME_SAMPLES || samples % RUNTIME_SAMPLES == 0;
	TB_EACH(process, &follower->tree.processes) {
		threads += (double)process->threads.count;
		rss_bytes += process->rss_bytes;
		/* A server's peak may be from before the load. */
		if (!job->servers)
			job->peak_rss_bytes = fmax(job->peak_rss_bytes, peak_bytes_of(process));
		TB_EACH(thread, &process->threads) {
			follower->cpu_ns += thread->new_cpu_ns;
			follower->waiting_ns +=
				isnan(thread->waiting_ns) ? NAN : thread->new_waiting_ns;
		}
		if (job->find_runtimes && runtimes_are_due) {
			char *maps = tb_root_read("", "/proc/%ld/maps", process->pid);
			job->find_runtimes(process->pid, maps, &job->runtimes);
			add_code_files(maps, &job->code_files);
			free(maps);
		}
	}
	if (threads > 0) {
		job->peak_threads = fmax(job->peak_threads, threads);
		job->peak_rss_bytes = fmax(job->peak_rss_bytes, rss_bytes);
	}
}

/* The pauses grow with the command's age, and with what a sample costs. */
static void sample_and_schedule(struct follower *follower)
{
	const struct tb_job_observer *observer = follower->job->observer;
	if (observer) {
		follower->next_sample_ns = observer->on_time(observer->context);
		return;
	}
	int64_t cpu_before_ns = tb_thread_cpu_ns();
	sample(follower);
	int64_t cost_ns = tb_thread_cpu_ns() - cpu_before_ns;
	int64_t now = tb_now_ns();
	int64_t pause_ns = TB_MIN(now - follower->start_ns, LONGEST_PAUSE_NS);
	follower->next_sample_ns = now + TB_MAX(pause_ns, PAUSE_PER_COST * cost_ns);
}

static bool fail_by_timeout(struct tb_job *job, const struct tb_copy *copy, struct tb_error *err)
{
	char *ending = tb_format("timed out after %g s", job->timeout_seconds);
	tb_copy_blame(copy, copy->argv.items[0], ending, err);
	free(ending);
	job->timed_out = true;
	return tb_fail_fix(err, "if the work is just long, raise --timeout");
}

/* Leaves the copies and the servers, whose statuses matter, to their own reaping. */
static void reap_orphans(const struct tb_job *job)
{
	for (;;) {
		siginfo_t ended = { 0 };
		if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || !ended.si_pid ||
		    tb_copies_have(&job->copies, ended.si_pid) ||
		    (job->servers && tb_copies_have(&job->servers->copies, ended.si_pid)))
			return;
		waitpid(ended.si_pid, NULL, 0);
	}
}

static bool check_copies(struct tb_job *job, struct tb_error *err)
{
	tb_copies_drain(&job->copies, &job->listening);
	if (job->servers && !tb_servers_tend(job->servers, err))
		return false;
	TB_EACH(copy, &job->copies) {
		if (copy->status != 0)
			return tb_copy_fail(copy, copy->argv.items[0], err);
		if (copy->is_running && job->wall_ns >= 1e9 * job->timeout_seconds)
			return fail_by_timeout(job, copy, err);
	}
	return !tb_interruption() || tb_fail(err, "it was interrupted");
}

static void await_event(struct follower *follower, double deadline_ns)
{
	nfds_t count = 0;
	follower->events[count++] = (struct pollfd){ tb_signals_fd(), POLLIN, 0 };
	follower->events[count++] = tb_feed_event(&follower->job->feed);
	count += tb_copies_events(&follower->job->copies, follower->events + count);
	if (follower->job->servers)
		count +=
			tb_copies_events(&follower->job->servers->copies, follower->events + count);
	double wake_ns = fmin(deadline_ns, (double)follower->next_sample_ns);
	double left_ms = fmax(0, wake_ns - (double)tb_now_ns()) / 1e6;
	poll(follower->events, count, (int)ceil(left_ms));
	tb_signals_drain();
	tb_feed_tend(&follower->job->feed);
}

/* Beside servers, only its process groups show what belongs to the load. */
static bool has_work_left(const struct tb_job *job)
{
	return job->servers || !tb_tree_is_supported() ? tb_copies_have_groups(&job->copies)
						       : tb_children_remain();
}

static bool fail_by_lingering(struct follower *follower, struct tb_error *err)
{
	const struct tb_job *job = follower->job;
	struct tb_tree left = tb_descendants();
	if (!job->servers)
		tb_tree_sample(&left);
	tb_error_cause(err,
		       "%.200s ended, but left %s running for over %d s, so its time is not that "
		       "of its work",
		       job->copies.items[0].argv.items[0],
		       left.processes.count ? left.processes.items[0].stat.name : "a process",
		       LINGERING_SECONDS);
	tb_tree_free(&left);
	return tb_fail_fix(err,
			   "end the script with wait; if that is a helper, have the script stop "
			   "it, or start it before tbench or with --server");
}

/* The time includes what outlives the copies briefly, such as a helper that cleans up. */
static bool follow(struct follower *follower, struct tb_error *err)
{
	struct tb_job *job = follower->job;
	double deadline_ns = (double)follower->start_ns + 1e9 * job->timeout_seconds;
	for (bool was_running = true;;) {
		await_event(follower, deadline_ns);
		bool is_running = tb_copies_reap(&job->copies) > 0;
		double now_ns = (double)tb_now_ns();
		job->wall_ns = now_ns - (double)follower->start_ns;
		reap_orphans(job);
		if (!check_copies(job, err))
			return false;
		if (!is_running && !has_work_left(job))
			return true;
		if (was_running && !is_running)
			deadline_ns = now_ns + 1e9 * LINGERING_SECONDS;
		else if (!is_running && now_ns >= deadline_ns)
			return fail_by_lingering(follower, err);
		was_running = is_running;
		if (tb_now_ns() >= follower->next_sample_ns)
			sample_and_schedule(follower);
	}
}

/* What has failed or run out of time is asked first, so that it can remove its locks and files. */
static void end_copies(struct tb_job *job)
{
	enum { PAUSE_NS = 2000000 };
	int64_t deadline = tb_now_ns() + LINGERING_SECONDS * INT64_C(1000000000);
	tb_copies_signal(&job->copies, SIGTERM);
	tb_copies_signal(&job->copies, SIGCONT);
	while (tb_copies_have_groups(&job->copies) && tb_now_ns() < deadline &&
	       !tb_was_interrupted_again()) {
		tb_sleep_ns(PAUSE_NS);
		tb_copies_drain(&job->copies, &job->listening);
		tb_copies_reap(&job->copies);
		reap_orphans(job);
	}
	tb_copies_end(&job->copies);
}

/* A load that fails has often only met a server that died. */
static bool finish_load(struct follower *follower, bool succeeded, struct tb_error *err)
{
	struct tb_job *job = follower->job;
	if (!job->observer)
		sample(follower);
	job->cpu_ns = follower->cpu_ns > 0 ? follower->cpu_ns : NAN;
	job->context_switches = NAN;
	job->page_faults = NAN;
	if (tb_interruption())
		return false;
	if (!succeeded)
		tb_sleep_ns(DYING_NS);
	if (tb_servers_are_up(job->servers, err))
		return succeeded;
	job->timed_out = false;
	return false;
}

static void add_usage(struct tb_job *job, const struct rusage *before)
{
	enum { BLOCK_BYTES = 512 };
	struct tb_usage own = tb_usage_now();
	struct rusage after;
	getrusage(RUSAGE_CHILDREN, &after);
	job->cpu_ns =
		1e9 * (tb_timeval_seconds(after.ru_utime) + tb_timeval_seconds(after.ru_stime) -
		       tb_timeval_seconds(before->ru_utime) - tb_timeval_seconds(before->ru_stime));
	job->context_switches =
		(double)(after.ru_nvcsw + after.ru_nivcsw - before->ru_nvcsw - before->ru_nivcsw);
	job->file_bytes = BLOCK_BYTES * (double)(after.ru_oublock - before->ru_oublock);
	job->page_faults =
		(double)(after.ru_minflt + after.ru_majflt - before->ru_minflt - before->ru_majflt);
	/*
	 * The kernel's peak has the spikes that sampling misses. But it also covers earlier
	 * children, and a child's peak starts from our own size, so it counts only if it is above
	 * both.
	 */
	double largest = TB_MAXRSS_UNIT * (double)after.ru_maxrss;
	if (after.ru_maxrss > before->ru_maxrss && largest > CLEARLY_LARGER * own.peak_rss_bytes)
		job->peak_rss_bytes = fmax(job->peak_rss_bytes, largest);
	tb_usage_free(&own);
}

bool tb_job_run(struct tb_job *job, struct tb_error *err)
{
	size_t copies = job->copies.count + (job->servers ? job->servers->copies.count : 0);
	struct follower follower = { .job = job,
				     .tree = tb_descendants(),
				     .events = tb_alloc(2 + TB_CHANNELS * copies,
							sizeof(*follower.events)) };
	follower.tree.was_running = job->servers != NULL;
	follower.sampled = &follower.tree;
	struct rusage before;
	job->peak_threads = NAN;
	job->peak_rss_bytes = NAN;
	tb_signals_catch_interruptions();
	tb_tree_adopt_orphans();
	/* The first sample reads every process of the machine, so it comes before the clock. */
	tb_tree_sample(&follower.tree);
	getrusage(RUSAGE_CHILDREN, &before);
	double written_before = written_bytes();
	if (job->observer)
		follower.sampled =
			job->observer->on_start(job->observer->context, job->servers != NULL);
	follower.start_ns = tb_now_ns();
	follower.next_sample_ns = follower.start_ns + FIRST_SAMPLE_NS;
	bool succeeded = tb_feed_start(&job->feed, err) && start_copies(&follower, err) &&
			 follow(&follower, err);
	if (job->observer)
		job->observer->on_end(job->observer->context);
	end_copies(job);
	succeeded = tb_feed_end(&job->feed, err) && succeeded;
	if (job->servers) {
		succeeded = finish_load(&follower, succeeded, err);
	} else {
		tb_end_descendants(&follower.tree);
		add_usage(job, &before);
		job->written_bytes = written_bytes() - written_before;
	}
	job->wait_share = follower.waiting_ns / (follower.waiting_ns + follower.cpu_ns);
	tb_tree_free(&follower.tree);
	free(follower.events);
	return succeeded;
}

void tb_job_free(struct tb_job *job)
{
	tb_copies_free(&job->copies);
	tb_strings_free(&job->code_files);
	tb_dict_free(&job->runtimes);
}
