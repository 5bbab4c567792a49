#include "watch/watch.h"

#include <math.h>
#include <unistd.h>

#include "os/os.h"

static const int64_t LONGEST_LOOK_PAUSE_NS = 3000000000;

static void thread_gone(struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	if (notes)
		tb_account_forget_thread(notes->owner, &notes->account);
	free(notes);
}

static void process_gone(struct tb_live_process *process)
{
	struct tb_process_summary *summary = process->notes;
	if (!summary)
		return;
	summary->alive = false;
	tb_space_free(&summary->insides.space);
	tb_team_free(&summary->team);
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
		.account = { .cpus = fmin(budget->max_threads, budget->cap),
			     .code.recognise = recognise },
	};
	watch->last_ns = watch->start_ns;
	if (options->cpus > 0)
		watch->account.cpus = fmin(watch->account.cpus, options->cpus);
	tb_account_start(watch);
}

static void free_summary(struct tb_process_summary *summary)
{
	tb_dict_free(&summary->runtimes);
	tb_dict_free(&summary->variables);
	free(summary->pinned_cpus);
	free(summary->strayed_cpus);
	tb_strings_free(&summary->insides.at_work);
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
					      .spinning_ns = NAN,
					      .insides = { .space = { pid, &watch->account.code },
							   .sites = &watch->account.sites } };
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
	notes->owner = &watch->account;
	notes->spin.main_waiting_ns = summary->main_waiting_ns;
	/* What a thread did before the watch began does not count. */
	if (watch->tree.was_running && watch->tree.samples == 1) {
		notes->migrations = NAN;
		notes->spin.judged_cpu_ns = thread->cpu_ns;
		notes->spin.system_ticks = thread->stat.system_ticks;
		notes->account.system_ticks = thread->stat.system_ticks;
		notes->account.faults = thread->stat.minor_faults;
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
		bool is_main = thread->id == process->pid;
		notes->account.kin = tb_kin_of(is_main ? process->stat.parent : process->pid,
					       notes->name, is_main);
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

static bool is_look_due(const struct tb_watch *watch, const struct tb_process_summary *summary,
			int64_t now)
{
	/* A process that is new, or has just changed, is worth going into debt for. */
	if (summary->next_look_ns == 0)
		return watch->looks.debt_ns <= watch->looks.credit_ns;
	return now >= summary->next_look_ns && watch->looks.debt_ns <= 0;
}

/* The pause before the next look is half of the process's age. */
static void look_and_charge(struct tb_watch *watch, const struct tb_live_process *process,
			    int64_t now)
{
	struct tb_process_summary *summary = process->notes;
	int64_t before = tb_process_cpu_ns();
	tb_watch_look(watch, process);
	double cost_ns = (double)(tb_process_cpu_ns() - before);
	tb_allowance_spend(&watch->looks, cost_ns, now);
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
	tb_watch_judge_yielding(process);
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
	double rss_bytes = 0;
	tb_tree_sample(&watch->tree);
	int64_t now = tb_now_ns();
	struct tb_timeline *timeline = &watch->account.timeline;
	tb_timeline_advance(timeline, now - watch->start_ns);
	tb_allowance_spend(&watch->looks, 0, now);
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
	tb_account_close_window(watch, now);
	tb_timeline_add(timeline, &timeline->runnable,
			watch->runnable * (double)(now - watch->last_ns));
	watch->peak_threads = TB_MAX(watch->peak_threads, watch->threads);
	watch->peak_runnable = TB_MAX(watch->peak_runnable, watch->runnable);
	watch->peak_rss_bytes = fmax(watch->peak_rss_bytes, rss_bytes);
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
}
