#include "watch/watch.h"

#include <math.h>
#include <unistd.h>

#include "os/os.h"

static const int64_t LONGEST_INSPECTION_PAUSE_NS = 3000000000;

static void thread_gone(struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	if (notes && notes->profiler) {
		notes->watch->profilers--;
		tb_perf_sampler_end(notes->profiler);
	}
	free(notes);
}

static void process_gone(struct tb_live_process *process)
{
	struct tb_process_summary *summary = process->notes;
	if (!summary)
		return;
	summary->alive = false;
	tb_forget_language(&summary->reader);
	tb_space_free(&summary->reader.space);
}

static void recognise(struct tb_code_file *file)
{
	file->runtime = tb_runtime_in_file(file->name);
	if (file->runtime && file->runtime->is_openmp)
		file->role = TB_OPENMP_CODE;
}

void tb_watch_start(struct tb_watch *watch, const struct tb_machine *machine,
		    const struct tb_watch_options *options)
{
	const struct tb_budget *budget = &machine->budget;
	*watch = (struct tb_watch){
		.machine = machine,
		.tree = { .root = options->pid ? options->pid : getpid(),
			  .without_root = !options->pid,
			  .was_running = options->pid != 0,
			  .thread_gone = thread_gone,
			  .process_gone = process_gone },
		.options = *options,
		.start_ns = tb_now_ns(),
		.own_cpu_ns = (double)tb_process_cpu_ns(),
		.throttling = tb_throttling_read("", &machine->limits),
		.readers = { &watch->tree, .code.recognise = recognise },
		.account.cpus = fmin(budget->max_threads, budget->cap),
		.at_start = tb_conditions_now(machine),
	};
	watch->last_ns = watch->account.start_ns = watch->start_ns;
	watch->lately = watch->at_start;
	watch->totals = tb_totals_now(&watch->tree);
	if (options->cpus > 0)
		watch->account.cpus = fmin(watch->account.cpus, options->cpus);
}

static void free_summary(struct tb_process_summary *summary)
{
	tb_dict_free(&summary->runtimes);
	tb_dict_free(&summary->variables);
	free(summary->pinned_cpus);
	free(summary->strayed_cpus);
	tb_dict_free(&summary->limits);
	tb_strings_free(&summary->reader.at_work);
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
static struct tb_process_summary *new_summary(struct tb_watch *watch,
					      const struct tb_live_process *process)
{
	long pid = process->pid;
	struct tb_process_summary **slot = NULL;
	if (watch->processes.count >= TB_MOST_PROCESSES)
		slot = least_used_slot(watch);
	if (slot)
		free_summary(*slot);
	else
		slot = TB_PUSH(&watch->processes);
	*slot = tb_alloc(1, sizeof(**slot));
	**slot = (struct tb_process_summary){
		.pid = pid,
		.alive = true,
		.first_ns = watch->last_ns,
		.openmp_workers = NAN,
		.openmp_teams = NAN,
		.readable = true,
		.is_new = !watch->tree.was_running || watch->tree.samples > 1,
		.reader = { &watch->readers, pid, { pid, &watch->readers.code } }
	};
	watch->processes_started += (*slot)->is_new;
	TB_EACH(parent, &watch->tree.processes)
		if (parent->pid == process->stat.parent)
			memcpy((*slot)->parent_name, parent->stat.name, sizeof(parent->stat.name));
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
static struct tb_thread_notes *new_notes(struct tb_watch *watch,
					 const struct tb_process_summary *summary,
					 const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = tb_alloc(1, sizeof(*notes));
	notes->watch = watch;
	notes->spin.main_waiting_ns = summary->main_waiting_ns;
	/* What a thread did before the watch began does not count. */
	if (watch->tree.was_running && watch->tree.samples == 1) {
		notes->migrations = NAN;
		notes->io_calls = NAN;
		notes->system_ticks = thread->stat.system_ticks;
		notes->faults = thread->stat.minor_faults;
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
	notes->cpu_ns += thread->new_cpu_ns;
	group->busiest_ns = fmax(group->busiest_ns, notes->cpu_ns);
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
	hwloc_bitmap_t set = tb_os_affinity(thread);
	unsigned cpus = tb_cpuset_count(set);
	int first = set ? hwloc_bitmap_first(set) : 0;
	hwloc_bitmap_free(set);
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

static bool is_inspection_due(const struct tb_watch *watch,
			      const struct tb_process_summary *summary, int64_t now)
{
	/* A process that is new, or has just changed, is worth going into debt for. */
	if (summary->next_inspection_ns == 0)
		return watch->inspections.debt_ns <= watch->inspections.credit_ns;
	return now >= summary->next_inspection_ns && watch->inspections.debt_ns <= 0;
}

/* The pause before the next inspection is half of the process's age. */
static void inspect_and_charge(struct tb_watch *watch, const struct tb_live_process *process,
			       int64_t now)
{
	struct tb_process_summary *summary = process->notes;
	int64_t before = tb_process_cpu_ns();
	tb_watch_inspect(watch, process);
	double cost_ns = (double)(tb_process_cpu_ns() - before);
	tb_allowance_spend(&watch->inspections, cost_ns, now);
	watch->charged_ns += cost_ns;
	summary->next_inspection_ns =
		now + TB_MIN((now - summary->first_ns) / 2, LONGEST_INSPECTION_PAUSE_NS);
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
		process->notes = new_summary(watch, process);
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
		summary->next_inspection_ns = 0;
	summary->reader.space.pid = process->threads.items[0].id;
	if (process->stat.major_faults > summary->major_faults)
		summary->reader.read_pages_at_ns = now;
	summary->major_faults = process->stat.major_faults;
	memcpy(summary->name, process->stat.name, sizeof(summary->name));
	summary->peak_threads = TB_MAX(summary->peak_threads, (unsigned)process->threads.count);
	summary->peak_running = TB_MAX(summary->peak_running, runnable);
	summary->peak_rss_bytes = fmax(summary->peak_rss_bytes, process->rss_bytes);
	summary->last_ns = now;
	if (is_inspection_due(watch, summary, now))
		inspect_and_charge(watch, process, now);
	watch->threads += (unsigned)process->threads.count;
	watch->runnable += runnable;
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

void tb_watch_sample(struct tb_watch *watch)
{
	struct masks masks = { 0 };
	tb_tree_sample(&watch->tree);
	int64_t now = tb_now_ns();
	tb_allowance_spend(&watch->inspections, 0, now);
	watch->threads = 0;
	watch->runnable = 0;
	TB_EACH(group, &watch->groups)
		group->alive = 0;
	TB_EACH(process, &watch->tree.processes)
		add_process(watch, process, &masks, now);
	note_overfull_masks(watch, &masks);
	free(masks.items);
	tb_close_window(watch, now);
	tb_follow_memory(watch, now);
	watch->peak_processes =
		TB_MAX(watch->peak_processes, (unsigned)watch->tree.processes.count);
	watch->peak_threads = TB_MAX(watch->peak_threads, watch->threads);
	watch->peak_runnable = TB_MAX(watch->peak_runnable, watch->runnable);
	watch->runnable_sum += watch->runnable;
	if (watch->runnable > watch->machine->budget.max_threads)
		watch->crowded_samples++;
	if (watch->options.trace)
		tb_trace_sample(watch, now);
	watch->last_ns = now;
}

void tb_watch_end(struct tb_watch *watch)
{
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
	tb_account_free(&watch->account);
	tb_readers_free(&watch->readers);
}
