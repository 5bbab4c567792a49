#include "watch/watch.h"

#include <math.h>
#include <unistd.h>

#include "os/clock.h"

enum { SAMPLE_CREDIT_NS = 6000000, LOOK_CREDIT_NS = 10000000 };

static void thread_gone(struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	if (notes)
		tb_perf_sampler_end(notes->sampler);
	free(notes);
}

static void process_gone(struct tb_live_process *process)
{
	if (process->notes)
		((struct tb_process_summary *)process->notes)->alive = false;
}

void tb_watch_start(struct tb_watch *watch, const struct tb_machine *machine, long pid, FILE *trace)
{
	*watch = (struct tb_watch){
		.machine = machine,
		.tree = { .root = pid ? pid : getpid(),
			  .without_root = !pid,
			  .was_running = pid != 0,
			  .thread_gone = thread_gone,
			  .process_gone = process_gone },
		.trace = trace,
		.start_ns = tb_now_ns(),
		.throttling = tb_throttling_read("", &machine->limits),
		.step_ns = 50000000,
	};
	watch->last_ns = watch->start_ns;
	watch->own_cpu_ns = watch->charged_ns = (double)tb_process_cpu_ns();
	watch->sample_debt_ns = -SAMPLE_CREDIT_NS;
	watch->look_debt_ns = -LOOK_CREDIT_NS;
	if (trace)
		tb_trace_begin(trace);
}

static void free_summary(struct tb_process_summary *summary)
{
	tb_mapped_runtimes_free(&summary->runtimes);
	cJSON_Delete(summary->variables);
	free(summary);
}

/* Past the limit, the ended process that used least makes room. */
static struct tb_process_summary *new_summary(struct tb_watch *watch, long pid)
{
	struct tb_process_summary **slot = NULL;
	TB_EACH(known, &watch->processes)
		if (watch->processes.count >= TB_MOST_PROCESSES && !(*known)->alive &&
		    (!slot || (*known)->main_cpu_ns + (*known)->other_cpu_ns <
				      (*slot)->main_cpu_ns + (*slot)->other_cpu_ns))
			slot = known;
	if (slot)
		free_summary(*slot);
	else
		slot = TB_PUSH(&watch->processes);
	*slot = tb_alloc(1, sizeof(**slot));
	**slot = (struct tb_process_summary){ .pid = pid,
					      .alive = true,
					      .first_ns = watch->last_ns,
					      .openmp_workers = NAN,
					      .openmp_teams = NAN,
					      .spinning_ns = NAN };
	return *slot;
}

/* Past the limit, all new names share one group. */
static size_t group_for(struct tb_watch *watch, const struct tb_live_process *process,
			const char *name)
{
	char *key = tb_format("%ld %s", process->pid, name);
	bool full = watch->groups.count >= TB_MOST_GROUPS &&
		    tb_index_find(&watch->group_keys, key) == TB_NOT_FOUND;
	size_t number = tb_index_add(&watch->group_keys, full ? "" : key);
	if (number >= watch->groups.count)
		*TB_PUSH(&watch->groups) = (struct tb_thread_group){
			.pid = full ? 0 : process->pid,
			.process = tb_strdup(full ? "(others)" : process->stat.name),
			.name = tb_strdup(full ? "(others)" : name),
			.migrations = NAN
		};
	watch->groups.items[number].seen++;
	free(key);
	return number;
}

static void add_thread(struct tb_watch *watch, const struct tb_live_process *process,
		       struct tb_live_thread *thread)
{
	struct tb_process_summary *summary = process->notes;
	struct tb_thread_notes *notes = thread->notes;
	if (!notes) {
		notes = thread->notes = tb_alloc(1, sizeof(*notes));
		watch->threads_started += thread->id != process->pid;
		notes->migrations = watch->tree.was_running && watch->tree.samples == 1 ? NAN : 0;
	}
	if (thread->is_new || !tb_equal(notes->name, thread->stat.name)) {
		memcpy(notes->name, thread->stat.name, sizeof(notes->name));
		notes->group = group_for(watch, process, notes->name);
		notes->is_untraced = true;
	}
	struct tb_thread_group *group = &watch->groups.items[notes->group];
	group->alive++;
	group->peak = TB_MAX(group->peak, group->alive);
	group->cpu_ns += thread->new_cpu_ns;
	group->waiting_ns += isnan(thread->waiting_ns) ? NAN : thread->new_waiting_ns;
	*(thread->id == process->pid ? &summary->main_cpu_ns : &summary->other_cpu_ns) +=
		thread->new_cpu_ns;
	const struct tb_cpu *cpu =
		thread->new_cpu_ns > 0
			? tb_topology_cpu(&watch->machine->topology, thread->stat.cpu)
			: NULL;
	watch->efficiency_cpu_ns += cpu && cpu->kind != TB_PERFORMANCE ? thread->new_cpu_ns : 0;
	watch->thread_cpu_ns += thread->new_cpu_ns;
}

struct masks {
	struct tb_shared_mask *items;
	size_t count;
};

/* Masks count as the same if they start at the same CPU and have the same size. */
static void count_in_mask(struct masks *masks, long thread, unsigned allowed_cpus)
{
	int first = 0;
	unsigned cpus = tb_inspect_mask(thread, &first);
	if (cpus == 0 || cpus >= allowed_cpus)
		return;
	TB_EACH(mask, masks) {
		if (mask->cpus == cpus && mask->first_cpu == first) {
			mask->threads++;
			return;
		}
	}
	*TB_PUSH(masks) = (struct tb_shared_mask){ 1, cpus, first };
}

/* A process that has just changed is worth going into debt for. */
static void look_if_due(struct tb_watch *watch, const struct tb_live_process *process, bool changed,
			int64_t now)
{
	struct tb_process_summary *summary = process->notes;
	summary->next_look_ns = changed ? 0 : summary->next_look_ns;
	if (now < summary->next_look_ns ||
	    watch->look_debt_ns > (summary->next_look_ns ? 0 : LOOK_CREDIT_NS))
		return;
	int64_t before = tb_process_cpu_ns();
	tb_watch_look(watch, process);
	double cost_ns = (double)(tb_process_cpu_ns() - before);
	watch->look_debt_ns += cost_ns;
	watch->charged_ns += cost_ns;
	summary->next_look_ns = now + TB_MIN((now - summary->first_ns) / 2, INT64_C(3000000000));
}

static void add_process(struct tb_watch *watch, struct tb_live_process *process,
			struct masks *masks, int64_t now)
{
	struct tb_process_summary *summary = process->notes =
		process->notes ? process->notes : new_summary(watch, process->pid);
	unsigned runnable = 0;
	TB_EACH(thread, &process->threads) {
		add_thread(watch, process, thread);
		runnable += thread->stat.state == 'R';
		if (thread->stat.state == 'R')
			count_in_mask(masks, thread->id, watch->machine->budget.allowed_cpus);
	}
	/* A new name means that it has become another program. */
	bool changed = !tb_equal(summary->name, process->stat.name) ||
		       process->threads.count > 2 * (size_t)summary->peak_threads;
	memcpy(summary->name, process->stat.name, sizeof(summary->name));
	summary->peak_threads = TB_MAX(summary->peak_threads, (unsigned)process->threads.count);
	summary->peak_running = TB_MAX(summary->peak_running, runnable);
	summary->peak_rss_bytes = fmax(summary->peak_rss_bytes, process->rss_bytes);
	summary->last_ns = now;
	look_if_due(watch, process, changed, now);
	watch->threads += (unsigned)process->threads.count;
	watch->runnable += runnable;
	watch->cpu_ns += process->new_cpu_ns;
}

static void note_most_shared_mask(struct tb_watch *watch, struct masks *masks)
{
	bool crowded = false;
	TB_EACH(mask, masks) {
		crowded |= mask->threads > mask->cpus;
		if (mask->threads > mask->cpus && mask->threads > watch->pinned.threads)
			watch->pinned = *mask;
	}
	watch->pinned_samples += crowded;
	free(masks->items);
}

/* When it is full, neighbouring steps merge. */
static void add_to_timeline(struct tb_watch *watch, int64_t now)
{
	for (; (now - watch->start_ns) / watch->step_ns >= TB_TIMELINE_STEPS; watch->step_ns *= 2) {
		for (size_t i = 0; i < TB_TIMELINE_STEPS; i++) {
			bool kept = 2 * i < TB_TIMELINE_STEPS;
			watch->timeline[i].sum =
				kept ? watch->timeline[2 * i].sum + watch->timeline[2 * i + 1].sum
				     : 0;
			watch->timeline[i].samples =
				kept ? watch->timeline[2 * i].samples +
						watch->timeline[2 * i + 1].samples
				     : 0;
		}
	}
	watch->timeline[(now - watch->start_ns) / watch->step_ns].sum += watch->runnable;
	watch->timeline[(now - watch->start_ns) / watch->step_ns].samples++;
}

/* Samples may take this share of one CPU, and looks a third as much, plus a little to start with.
 */
static int64_t affordable_pause(struct tb_watch *watch, int64_t now)
{

	double share = fmin(fmax(0.00009 * watch->threads, 0.005), 0.015),
	       cpu_ns = (double)tb_process_cpu_ns();
	double earned_ns = share * (double)(now - watch->last_ns);
	watch->sample_debt_ns = fmax(-SAMPLE_CREDIT_NS, watch->sample_debt_ns + cpu_ns -
								watch->charged_ns - earned_ns);
	watch->look_debt_ns = fmax(-LOOK_CREDIT_NS, watch->look_debt_ns - earned_ns / 3);
	watch->charged_ns = cpu_ns;
	return (int64_t)(fmax(0, watch->sample_debt_ns) / share);
}

int64_t tb_watch_sample(struct tb_watch *watch)
{
	struct masks masks = { 0 };
	double rss_bytes = 0;
	tb_tree_sample(&watch->tree);
	int64_t now = tb_now_ns();
	watch->threads = watch->runnable = 0;
	TB_EACH(group, &watch->groups)
		group->alive = 0;
	TB_EACH(process, &watch->tree.processes) {
		add_process(watch, process, &masks, now);
		rss_bytes += process->rss_bytes;
	}
	note_most_shared_mask(watch, &masks);
	add_to_timeline(watch, now);
	watch->peak_threads = TB_MAX(watch->peak_threads, watch->threads);
	watch->peak_runnable = TB_MAX(watch->peak_runnable, watch->runnable);
	watch->peak_rss_bytes = fmax(watch->peak_rss_bytes, rss_bytes);
	watch->runnable_sum += watch->runnable;
	watch->crowded_samples += watch->runnable > watch->machine->budget.max_threads;
	if (watch->trace)
		tb_trace_sample(watch, now);
	int64_t pause = affordable_pause(watch, now);
	watch->last_ns = now;
	return pause;
}

void tb_watch_end(struct tb_watch *watch)
{
	if (watch->trace)
		tb_trace_end(watch->trace);
	tb_tree_free(&watch->tree);
	TB_EACH(summary, &watch->processes)
		free_summary(*summary);
	TB_EACH(group, &watch->groups) {
		free(group->process);
		free(group->name);
	}
	free(watch->processes.items);
	free(watch->groups.items);
	tb_index_free(&watch->group_keys);
}
