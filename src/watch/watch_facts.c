/* A watch as the report holds it. */
#include <math.h>

#include "os/file.h"
#include "watch/watch.h"

static int busiest_first(const void *a, const void *b)
{
	const struct tb_thread_facts *x = a;
	const struct tb_thread_facts *y = b;
	if (x->cpu_seconds != y->cpu_seconds)
		return x->cpu_seconds < y->cpu_seconds ? 1 : -1;
	return (int)(y->peak - x->peak);
}

static void add_threads(struct tb_watch_facts *facts, const struct tb_watch *watch)
{
	double waiting_ns = 0;
	TB_EACH(group, &watch->groups) {
		*TB_PUSH(&facts->threads) = (struct tb_thread_facts){
			.pid = (double)group->pid,
			.process = tb_strdup(group->process),
			.name = tb_strdup(group->name),
			.peak = group->peak,
			.seen = group->seen,
			.cpu_seconds = group->cpu_ns / 1e9,
			.busiest_seconds = group->busiest_ns / 1e9,
			.waiting_seconds = group->waiting_ns / 1e9,
			.migrations = group->migrations,
		};
		waiting_ns += group->waiting_ns;
		if (!isnan(group->migrations))
			facts->migrations = fmax(facts->migrations, 0) + group->migrations;
	}
	facts->cpu_wait_share = waiting_ns / (waiting_ns + watch->thread_cpu_ns);
	TB_SORT(&facts->threads, busiest_first);
}

static struct tb_dict libraries_of(const struct tb_dict *runtimes)
{
	struct tb_dict libraries = { 0 };
	TB_EACH(library, runtimes) {
		/* Wheels bring second copies of OpenMP, which are as bad as another runtime. */
		bool is_second = tb_dict_find(&libraries, library->text) &&
				 tb_runtime_or_blank(library->text)->is_openmp;
		char *name = tb_format("%s%s", library->text, is_second ? TB_SECOND_COPY : "");
		tb_dict_set_text(&libraries, name, library->name);
		free(name);
	}
	return libraries;
}

static struct tb_strings idle_runtimes_of(const struct tb_process_summary *summary)
{
	struct tb_strings idle = { 0 };
	TB_EACH(library, &summary->runtimes)
		if (summary->reader.was_seen_running &&
		    !tb_strings_has(&summary->reader.at_work, tb_base_name(library->name)))
			tb_strings_add_once(&idle, library->text);
	return idle;
}

/* A new string, or NULL. */
static char *limit_at_work(const struct tb_process_summary *summary)
{
	TB_EACH(limit, &summary->limits)
		if (tb_strings_has(&summary->reader.at_work, limit->name))
			return tb_strdup(limit->text);
	return NULL;
}

/* NAN where nothing has been counted to divide by. */
static double ratio(double amount, double base)
{
	return base > 0 ? amount / base : NAN;
}

/* The report leaves out what most processes do not have. */
static double if_any(double amount)
{
	return amount > 0 ? amount : NAN;
}

static struct tb_process_facts process_facts(const struct tb_process_summary *summary)
{
	double ns = (double)(summary->last_ns - summary->first_ns);
	bool sees_spinning = summary->reader.was_seen_running || summary->spinning_ns > 0 ||
			     (summary->has_yielding_runtime && !summary->reader.has_openmp);
	return (struct tb_process_facts){
		.pid = (double)summary->pid,
		.name = tb_strdup(summary->name),
		.readable = summary->readable,
		.peak_threads = summary->peak_threads,
		.peak_running = summary->peak_running,
		.peak_rss_bytes = summary->peak_rss_bytes,
		.bytes_per_thread = ratio(summary->peak_rss_bytes, summary->peak_threads),
		.runtimes = libraries_of(&summary->runtimes),
		.idle_runtimes = idle_runtimes_of(summary),
		.variables = tb_dict_copy(&summary->variables),
		.openmp_workers = summary->openmp_workers,
		.openmp_teams = summary->openmp_teams,
		.main_cpus = ratio(summary->main_cpu_ns, ns),
		.other_cpus = ratio(summary->other_cpu_ns, ns),
		.spinning_cpus = sees_spinning ? ratio(summary->spinning_ns, ns) : NAN,
		.parent = *summary->parent_name ? tb_strdup(summary->parent_name) : NULL,
		.limited_by = limit_at_work(summary),
		.other_malloc = !summary->has_glibc_malloc,
		.arenas = if_any(summary->arenas.count),
		.arena_free_bytes = if_any(summary->arenas.free_bytes),
		.arena_top_bytes = if_any(summary->arenas.top_bytes),
		.pinned_cpus = summary->strayed_cpus ? tb_strdup(summary->pinned_cpus) : NULL,
		.strayed_cpus = tb_strdup(summary->strayed_cpus),
	};
}

static void add_totals(struct tb_watch_facts *facts, const struct tb_watch *watch, double ns)
{
	const struct tb_topology *topology = &watch->machine->topology;
	struct tb_throttling throttling = tb_throttling_read("", &watch->machine->limits);
	facts->seconds = ns / 1e9;
	facts->samples = (double)watch->tree.samples;
	facts->own_cpu_share = ratio(tb_watch_own_cpu_ns(watch), ns);
	facts->peak_threads = watch->peak_threads;
	facts->peak_runnable = watch->peak_runnable;
	facts->mean_runnable = ratio(watch->runnable_sum, facts->samples);
	facts->crowded_samples = (double)watch->crowded_samples;
	facts->cpus_used = ratio(watch->account.used_ns, ns);
	facts->peak_rss_bytes = watch->peak_rss_bytes;
	facts->processes_started = (double)watch->processes_started;
	facts->peak_processes = watch->peak_processes;
	facts->threads_started = (double)watch->threads_started;
	if (tb_topology_cores_of_kind(topology, TB_PERFORMANCE) < topology->cores)
		facts->efficiency_share = ratio(watch->efficiency_cpu_ns, watch->thread_cpu_ns);
	facts->throttled_share = tb_throttled_share(&watch->throttling, &throttling);
	facts->throttled_seconds =
		throttling.throttled_seconds - watch->throttling.throttled_seconds;
}

struct tb_watch_facts tb_watch_facts_of(const struct tb_watch *watch)
{
	int64_t ns = watch->last_ns - watch->start_ns;
	struct tb_watch_facts facts;
	tb_record_start(&tb_watch_type, &facts);
	add_totals(&facts, watch, (double)ns);
	if (watch->pinned.threads)
		facts.pinned = (struct tb_pinned_facts){ .threads = watch->pinned.threads,
							 .cpus = watch->pinned.cpus,
							 .first_cpu = watch->pinned.first_cpu,
							 .samples = (double)watch->pinned_samples };
	const struct tb_timeline *timeline = &watch->account.timeline;
	for (size_t step = 0; step < tb_timeline_steps(timeline) && !watch->options.is_summary;
	     step++)
		*TB_PUSH(&facts.timeline) =
			timeline->runnable.steps[step] / tb_timeline_step_ns(timeline, step);
	tb_add_account_facts(&facts, watch);
	tb_add_profile_facts(&facts, watch);
	add_threads(&facts, watch);
	TB_EACH(summary, &watch->processes)
		*TB_PUSH(&facts.processes) = process_facts(*summary);
	return facts;
}
