#include <math.h>

#include "os/clock.h"
#include "watch/watch.h"

static int busiest_first(const void *a, const void *b)
{
	const struct tb_thread_group *x = a, *y = b;
	return x->cpu_ns != y->cpu_ns ? (x->cpu_ns < y->cpu_ns) - (x->cpu_ns > y->cpu_ns)
				      : (int)y->peak - (int)x->peak;
}

static void add_groups(cJSON *json, const struct tb_watch *watch)
{
	size_t count = watch->groups.count;
	struct tb_thread_group *groups = tb_alloc(count, sizeof(*groups));
	double waiting_ns = 0, migrations = NAN;
	if (count)
		memcpy(groups, watch->groups.items, count * sizeof(*groups));
	qsort(groups, count, sizeof(*groups), busiest_first);
	cJSON *list = tb_json_set(json, "threads", cJSON_CreateArray());
	for (const struct tb_thread_group *group = groups; group < groups + count; group++) {
		cJSON *entry = tb_json_push_object(list);
		tb_json_set_number(entry, "pid", (double)group->pid);
		tb_json_set_text(entry, "process", group->process);
		tb_json_set_text(entry, "name", group->name);
		tb_json_set_number(entry, "peak", group->peak);
		tb_json_set_number(entry, "seen", group->seen);
		tb_json_set_number(entry, "cpu_seconds", group->cpu_ns / 1e9);
		tb_json_set_number(entry, "waiting_seconds", group->waiting_ns / 1e9);
		tb_json_set_number(entry, "migrations", group->migrations);
		waiting_ns += group->waiting_ns;
		migrations = isnan(group->migrations) ? migrations
						      : fmax(migrations, 0) + group->migrations;
	}
	tb_json_set_number(json, "cpu_wait_share",
			   waiting_ns / (waiting_ns + watch->thread_cpu_ns));
	tb_json_set_number(json, "migrations", migrations);
	free(groups);
}

static void add_process(cJSON *list, const struct tb_process_summary *summary)
{
	cJSON *json = tb_json_push_object(list);
	double ns = (double)(summary->last_ns - summary->first_ns);
	tb_json_set_number(json, "pid", (double)summary->pid);
	tb_json_set_text(json, "name", summary->name);
	tb_json_set_bool(json, "readable", summary->readable);
	tb_json_set_number(json, "peak_threads", summary->peak_threads);
	tb_json_set_number(json, "peak_running", summary->peak_running);
	tb_json_set_number(json, "peak_rss_bytes", summary->peak_rss_bytes);
	tb_json_set_number(json, "bytes_per_thread",
			   summary->peak_rss_bytes / summary->peak_threads);
	cJSON *runtimes = tb_json_set(json, "runtimes", cJSON_CreateObject());
	TB_EACH(runtime, &summary->runtimes) {
		/* A second copy of one OpenMP runtime, as wheels bring, is as bad as another
		 * runtime. */
		bool second = tb_json_member(runtimes, runtime->name) &&
			      tb_is_openmp_runtime(runtime->name);
		char *name = tb_format("%s%s", runtime->name, second ? " again" : "");
		tb_json_set_text(runtimes, name, runtime->path);
		free(name);
	}
	tb_json_set(json, "variables",
		    summary->variables ? cJSON_Duplicate(summary->variables, true)
				       : cJSON_CreateObject());
	tb_json_set_number(json, "openmp_workers", summary->openmp_workers);
	tb_json_set_number(json, "openmp_teams", summary->openmp_teams);
	tb_json_set_number(json, "main_cpus", summary->main_cpu_ns / ns);
	tb_json_set_number(json, "other_cpus", summary->other_cpu_ns / ns);
	tb_json_set_number(json, "spinning_cpus", summary->spinning_ns / ns);
}

static cJSON *pinned_json(const struct tb_watch *watch)
{
	if (!watch->pinned.threads)
		return NULL;
	cJSON *json = cJSON_CreateObject();
	tb_json_set_number(json, "threads", watch->pinned.threads);
	tb_json_set_number(json, "cpus", watch->pinned.cpus);
	tb_json_set_number(json, "first_cpu", watch->pinned.first_cpu);
	tb_json_set_number(json, "samples", (double)watch->pinned_samples);
	return json;
}

cJSON *tb_watch_json(const struct tb_watch *watch)
{
	const struct tb_topology *topology = &watch->machine->topology;
	struct tb_throttling throttling = tb_throttling_read("", &watch->machine->limits);
	bool hybrid = tb_topology_cores_of_kind(topology, TB_PERFORMANCE) < topology->cores;
	double ns = (double)(watch->last_ns - watch->start_ns);
	cJSON *json = cJSON_CreateObject();
	tb_json_set_number(json, "seconds", ns / 1e9);
	tb_json_set_number(json, "samples", (double)watch->tree.samples);
	tb_json_set_number(json, "own_cpu_share",
			   ((double)tb_process_cpu_ns() - watch->own_cpu_ns) / ns);
	tb_json_set_number(json, "peak_threads", watch->peak_threads);
	tb_json_set_number(json, "peak_runnable", watch->peak_runnable);
	tb_json_set_number(json, "mean_runnable",
			   watch->runnable_sum / (double)watch->tree.samples);
	tb_json_set_number(json, "crowded_samples", (double)watch->crowded_samples);
	tb_json_set_number(json, "cpus_used", watch->cpu_ns / ns);
	tb_json_set_number(json, "peak_rss_bytes", watch->peak_rss_bytes);
	tb_json_set_number(json, "threads_started", (double)watch->threads_started);
	tb_json_set_number(json, "efficiency_share",
			   hybrid ? watch->efficiency_cpu_ns / watch->thread_cpu_ns : NAN);
	tb_json_set_number(json, "throttled_share",
			   tb_throttled_share(&watch->throttling, &throttling));
	tb_json_set_number(json, "throttled_seconds",
			   throttling.throttled_seconds - watch->throttling.throttled_seconds);
	tb_json_set(json, "pinned", pinned_json(watch));
	cJSON *timeline = tb_json_set(json, "timeline", cJSON_CreateArray());
	for (int64_t step = 0; step <= (int64_t)ns / watch->step_ns; step++)
		cJSON_AddItemToArray(timeline, cJSON_CreateNumber(watch->timeline[step].sum /
								  watch->timeline[step].samples));
	add_groups(json, watch);
	cJSON *processes = tb_json_set(json, "processes", cJSON_CreateArray());
	TB_EACH(summary, &watch->processes)
		add_process(processes, *summary);
	return json;
}
