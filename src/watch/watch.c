#include "watch/watch.h"

#include <math.h>
#include <unistd.h>

#include "os/clock.h"

/*
 * The CPU time that samples and looks may use at once, before their allowance has built up. A
 * sample can cost 2 ms on a busy machine, and a watch of one second still needs enough to judge by.
 */
enum { SAMPLE_CREDIT_NS = 20000000, LOOK_CREDIT_NS = 10000000 };
enum { FIRST_STEP_NS = 50000000 };
static const int64_t LONGEST_LOOK_PAUSE_NS = 3000000000;

/* The share of one CPU that samples may use grows with the threads, between two bounds. */
static const double SHARE_PER_THREAD = 0.00009;
static const double LEAST_SHARE = 0.005;
static const double MOST_SHARE = 0.015;
/* Looks may use this much again, as a part of the samples' share. */
static const double LOOK_PART = 1.0 / 3;

static void thread_gone(struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	if (notes)
		tb_perf_sampler_end(notes->sampler);
	free(notes);
}

static void process_gone(struct tb_live_process *process)
{
	struct tb_process_summary *summary = process->notes;
	if (summary)
		summary->alive = false;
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
		.step_ns = FIRST_STEP_NS,
	};
	watch->last_ns = watch->start_ns;
	watch->own_cpu_ns = (double)tb_process_cpu_ns();
	watch->charged_ns = watch->own_cpu_ns;
	watch->sample_debt_ns = -SAMPLE_CREDIT_NS;
	watch->look_debt_ns = -LOOK_CREDIT_NS;
	if (trace)
		tb_trace_begin(trace);
}

static void free_summary(struct tb_process_summary *summary)
{
	tb_mapped_runtimes_free(&summary->runtimes);
	tb_dict_free(&summary->variables);
	free(summary);
}

static double cpu_ns_of(const struct tb_process_summary *summary)
{
	return summary->main_cpu_ns + summary->other_cpu_ns;
}

/* The slot of the ended process that used the least CPU time, or NULL if none has ended. */
static struct tb_process_summary **least_used_slot(const struct tb_watch *watch)
{
	struct tb_process_summary **least = NULL;
	TB_EACH(slot, &watch->processes) {
		if ((*slot)->alive)
			continue;
		if (!least || cpu_ns_of(*slot) < cpu_ns_of(*least))
			least = slot;
	}
	return least;
}

/* The watch owns the summary. Past the limit, it replaces that of an ended process. */
static struct tb_process_summary *new_summary(struct tb_watch *watch, long pid)
{
	struct tb_process_summary **slot = NULL;
	if (watch->processes.count >= TB_MOST_PROCESSES)
		slot = least_used_slot(watch);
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

static size_t find_or_add_group(struct tb_watch *watch, const char *key, long pid,
				const char *process_name, const char *name)
{
	size_t number = tb_index_add(&watch->group_keys, key);
	if (number >= watch->groups.count)
		*TB_PUSH(&watch->groups) =
			(struct tb_thread_group){ .pid = pid,
						  .process = tb_strdup(process_name),
						  .name = tb_strdup(name),
						  .migrations = NAN };
	return number;
}

/* Past the limit, all new names share one group. */
static size_t group_for(struct tb_watch *watch, const struct tb_live_process *process,
			const char *name)
{
	char *key = tb_format("%ld %s", process->pid, name);
	size_t number;
	if (watch->groups.count >= TB_MOST_GROUPS &&
	    tb_index_find(&watch->group_keys, key) == TB_NOT_FOUND)
		number = find_or_add_group(watch, "", 0, "(others)", "(others)");
	else
		number = find_or_add_group(watch, key, process->pid, process->stat.name, name);
	free(key);
	return number;
}

/* thread_gone() frees them. */
static struct tb_thread_notes *new_notes(const struct tb_watch *watch,
					 const struct tb_process_summary *summary,
					 const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = tb_alloc(1, sizeof(*notes));
	notes->spin.main_waiting_ns = summary->main_waiting_ns;
	/* What a thread did before the watch began does not count. */
	if (watch->tree.was_running && watch->tree.samples == 1) {
		notes->migrations = NAN;
		notes->found_busy_at_cpu_ns = thread->cpu_ns;
		notes->spin.judged_cpu_ns = thread->cpu_ns;
		notes->spin.system_ticks = thread->stat.system_ticks;
	}
	return notes;
}

static void add_to_group(struct tb_watch *watch, const struct tb_live_process *process,
			 const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	if (thread->is_new || !tb_equal(notes->name, thread->stat.name)) {
		memcpy(notes->name, thread->stat.name, sizeof(notes->name));
		notes->group = group_for(watch, process, notes->name);
		notes->is_untraced = true;
		watch->groups.items[notes->group].seen++;
	}
	struct tb_thread_group *group = &watch->groups.items[notes->group];
	group->alive++;
	group->peak = TB_MAX(group->peak, group->alive);
	group->cpu_ns += thread->new_cpu_ns;
	group->waiting_ns += isnan(thread->waiting_ns) ? NAN : thread->new_waiting_ns;
}

static bool ran_on_efficiency_core(const struct tb_watch *watch,
				   const struct tb_live_thread *thread)
{
	if (thread->new_cpu_ns <= 0)
		return false;
	const struct tb_cpu *cpu = tb_topology_cpu(&watch->machine->topology, thread->stat.cpu);
	return cpu && cpu->kind != TB_PERFORMANCE;
}

static void add_thread(struct tb_watch *watch, const struct tb_live_process *process,
		       struct tb_live_thread *thread)
{
	struct tb_process_summary *summary = process->notes;
	bool is_main = thread->id == process->pid;
	if (!thread->notes) {
		thread->notes = new_notes(watch, summary, thread);
		if (!is_main)
			watch->threads_started++;
	}
	add_to_group(watch, process, thread);
	if (is_main) {
		summary->main_cpu_ns += thread->new_cpu_ns;
		summary->main_waiting_ns += thread->new_waiting_ns;
	} else {
		summary->other_cpu_ns += thread->new_cpu_ns;
	}
	if (ran_on_efficiency_core(watch, thread))
		watch->efficiency_cpu_ns += thread->new_cpu_ns;
	watch->thread_cpu_ns += thread->new_cpu_ns;
}

struct masks {
	struct tb_shared_mask *items;
	size_t count;
};

/* Masks count as the same if they start at the same CPU and have the same size. */
static void count_thread_in_its_mask(struct masks *masks, long thread, unsigned allowed_cpus)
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
	*TB_PUSH(masks) = (struct tb_shared_mask){ .threads = 1, .cpus = cpus, .first_cpu = first };
}

static bool is_look_due(const struct tb_watch *watch, const struct tb_process_summary *summary,
			int64_t now)
{
	/* A process that is new, or has just changed, is worth going into debt for. */
	if (summary->next_look_ns == 0)
		return watch->look_debt_ns <= LOOK_CREDIT_NS;
	return now >= summary->next_look_ns && watch->look_debt_ns <= 0;
}

/* The pause before the next look is half of the process's age. */
static void look_and_charge(struct tb_watch *watch, const struct tb_live_process *process,
			    int64_t now)
{
	struct tb_process_summary *summary = process->notes;
	int64_t before = tb_process_cpu_ns();
	tb_watch_look(watch, process);
	double cost_ns = (double)(tb_process_cpu_ns() - before);
	watch->look_debt_ns += cost_ns;
	watch->charged_ns += cost_ns;
	summary->next_look_ns = now + TB_MIN((now - summary->first_ns) / 2, LONGEST_LOOK_PAUSE_NS);
}

/* A new name means that it has become another program. */
static bool has_changed(const struct tb_live_process *process)
{
	const struct tb_process_summary *summary = process->notes;
	return !tb_equal(summary->name, process->stat.name) ||
	       process->threads.count > 2 * (size_t)summary->peak_threads;
}

static void add_process(struct tb_watch *watch, struct tb_live_process *process,
			struct masks *masks, int64_t now)
{
	if (!process->notes)
		process->notes = new_summary(watch, process->pid);
	struct tb_process_summary *summary = process->notes;
	unsigned runnable = 0;
	TB_EACH(thread, &process->threads) {
		add_thread(watch, process, thread);
		if (thread->stat.state == 'R') {
			runnable++;
			count_thread_in_its_mask(masks, thread->id,
						 watch->machine->budget.allowed_cpus);
		}
	}
	if (has_changed(process))
		summary->next_look_ns = 0;
	memcpy(summary->name, process->stat.name, sizeof(summary->name));
	summary->peak_threads = TB_MAX(summary->peak_threads, (unsigned)process->threads.count);
	summary->peak_running = TB_MAX(summary->peak_running, runnable);
	summary->peak_rss_bytes = fmax(summary->peak_rss_bytes, process->rss_bytes);
	summary->last_ns = now;
	if (is_look_due(watch, summary, now))
		look_and_charge(watch, process, now);
	tb_watch_count_spinning(process);
	watch->threads += (unsigned)process->threads.count;
	watch->runnable += runnable;
	watch->cpu_ns += process->new_cpu_ns;
}

static void note_overfull_masks(struct tb_watch *watch, const struct masks *masks)
{
	bool found = false;
	TB_EACH(mask, masks) {
		if (mask->threads <= mask->cpus)
			continue;
		found = true;
		if (mask->threads > watch->pinned.threads)
			watch->pinned = *mask;
	}
	if (found)
		watch->pinned_samples++;
}

/* Merges neighbouring steps, which frees the second half of the timeline. */
static void double_timeline_step(struct tb_watch *watch)
{
	struct tb_timeline_step *steps = watch->timeline;
	const size_t half = TB_TIMELINE_STEPS / 2;
	for (size_t i = 0; i < half; i++) {
		steps[i].sum = steps[2 * i].sum + steps[2 * i + 1].sum;
		steps[i].samples = steps[2 * i].samples + steps[2 * i + 1].samples;
	}
	memset(steps + half, 0, half * sizeof(*steps));
	watch->step_ns *= 2;
}

static void add_to_timeline(struct tb_watch *watch, int64_t now)
{
	int64_t age_ns = now - watch->start_ns;
	while (age_ns / watch->step_ns >= TB_TIMELINE_STEPS)
		double_timeline_step(watch);
	struct tb_timeline_step *step = &watch->timeline[age_ns / watch->step_ns];
	step->sum += watch->runnable;
	step->samples++;
}

/* Brings both debts up to date, and returns the pause that pays off that of the samples. */
static int64_t settle_debts(struct tb_watch *watch, int64_t now)
{
	double share = fmin(fmax(SHARE_PER_THREAD * watch->threads, LEAST_SHARE), MOST_SHARE);
	double cpu_ns = (double)tb_process_cpu_ns();
	double spent_ns = cpu_ns - watch->charged_ns;
	double earned_ns = share * (double)(now - watch->last_ns);
	watch->sample_debt_ns =
		fmax(-SAMPLE_CREDIT_NS, watch->sample_debt_ns + spent_ns - earned_ns);
	watch->look_debt_ns = fmax(-LOOK_CREDIT_NS, watch->look_debt_ns - LOOK_PART * earned_ns);
	watch->charged_ns = cpu_ns;
	return (int64_t)(fmax(0, watch->sample_debt_ns) / share);
}

int64_t tb_watch_sample(struct tb_watch *watch)
{
	struct masks masks = { 0 };
	double rss_bytes = 0;
	tb_tree_sample(&watch->tree);
	int64_t now = tb_now_ns();
	watch->threads = 0;
	watch->runnable = 0;
	TB_EACH(group, &watch->groups)
		group->alive = 0;
	TB_EACH(process, &watch->tree.processes) {
		add_process(watch, process, &masks, now);
		rss_bytes += process->rss_bytes;
	}
	note_overfull_masks(watch, &masks);
	free(masks.items);
	add_to_timeline(watch, now);
	watch->peak_threads = TB_MAX(watch->peak_threads, watch->threads);
	watch->peak_runnable = TB_MAX(watch->peak_runnable, watch->runnable);
	watch->peak_rss_bytes = fmax(watch->peak_rss_bytes, rss_bytes);
	watch->runnable_sum += watch->runnable;
	if (watch->runnable > watch->machine->budget.max_threads)
		watch->crowded_samples++;
	if (watch->trace)
		tb_trace_sample(watch, now);
	int64_t pause_ns = settle_debts(watch, now);
	watch->last_ns = now;
	return pause_ns;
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
