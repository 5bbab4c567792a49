/* Turns the kernel's counts, as the tree has just read them, into a window of the account. */
#include <math.h>
#include <sys/resource.h>

#include "os/file.h"
#include "watch/watch.h"

/* The hypervisor's share is read at most this often, since that is slow with many CPUs. */
static const double CONDITIONS_SECONDS = 0.25;

struct tb_totals tb_totals_now(const struct tb_tree *tree)
{
	struct rusage reaped;
	getrusage(RUSAGE_CHILDREN, &reaped);
	struct tb_totals totals = { 1e9 * tb_timeval_seconds(reaped.ru_utime),
				    1e9 * tb_timeval_seconds(reaped.ru_stime),
				    (double)reaped.ru_minflt };
	TB_EACH(process, &tree->processes) {
		const struct tb_proc_stat *stat = &process->stat;
		totals.user_ns += tb_ticks_to_ns(stat->user_ticks + stat->children_user_ticks);
		totals.system_ns +=
			tb_ticks_to_ns(stat->system_ticks + stat->children_system_ticks);
		totals.children_faults += stat->children_faults;
	}
	return totals;
}

/* What the hypervisor has lately taken from the allowed CPUs; NAN if it is too soon to ask. */
static double stolen_ns(struct tb_watch *watch, int64_t now_ns)
{
	if ((double)now_ns / 1e9 - watch->lately.wall_seconds < CONDITIONS_SECONDS)
		return NAN;
	struct tb_conditions now = tb_conditions_now(watch->machine);
	/* A CPU that the program left idle was not stolen from it. */
	double allowed_ns = 1e9 * (now.wall_seconds - watch->lately.wall_seconds) *
			    watch->machine->budget.allowed_cpus;
	double in_use = fmin(1, (watch->account.used_ns - watch->used_lately_ns) / allowed_ns);
	double stolen = fmax(0, 1e9 * in_use * (now.stolen_seconds - watch->lately.stolen_seconds));
	watch->used_lately_ns = watch->account.used_ns;
	watch->lately = now;
	return stolen;
}

/* They are read only where there is kernel time to explain. */
static double new_io_calls(long pid, const struct tb_live_thread *thread)
{
	struct tb_thread_notes *notes = thread->notes;
	char *io = tb_root_read("", "/proc/%ld/task/%ld/io", pid, thread->id);
	double calls = tb_field_number(io, "syscr") + tb_field_number(io, "syscw");
	double added = fmax(calls - notes->io_calls, 0);
	notes->io_calls = calls;
	free(io);
	return added;
}

static struct tb_thread_times times_of(const struct tb_live_process *process,
				       const struct tb_live_thread *thread, int64_t now_ns)
{
	struct tb_thread_notes *notes = thread->notes;
	const struct tb_process_summary *summary = process->notes;
	struct tb_thread_times times = {
		.pid = process->pid,
		.thread = thread->id,
		.name = thread->stat.name,
		.cpu_ns = thread->new_cpu_ns,
		.waiting_ns = thread->new_waiting_ns,
		.system_ns = tb_ticks_to_ns(thread->stat.system_ticks - notes->system_ticks),
		.faults = thread->stat.minor_faults - notes->faults,
		.wakeups = thread->new_runs,
		.is_new = thread->is_new,
		.is_new_process = thread->is_new && summary->is_new,
	};
	if (times.system_ns > 0)
		times.io_calls = new_io_calls(process->pid, thread);
	times.yielding_share = tb_yielding_share(summary, thread, &times);
	notes->system_ticks = thread->stat.system_ticks;
	notes->faults = thread->stat.minor_faults;
	if (thread->new_cpu_ns >= (thread->is_new ? TB_HARDLY_RAN_NS : 1))
		notes->ran_at_ns = now_ns;
	return times;
}

void tb_close_window(struct tb_watch *watch, int64_t now_ns)
{
	struct tb_totals totals = tb_totals_now(&watch->tree);
	if (watch->tree.was_running && watch->tree.samples == 1)
		watch->totals = totals;
	struct tb_window window = { .end_ns = now_ns,
				    .user_ns = totals.user_ns - watch->totals.user_ns,
				    .system_ns = totals.system_ns - watch->totals.system_ns,
				    .children_faults =
					    totals.children_faults - watch->totals.children_faults,
				    .stolen_ns = stolen_ns(watch, now_ns),
				    .runnable = watch->runnable };
	watch->totals = totals;
	TB_EACH(process, &watch->tree.processes)
		TB_EACH(thread, &process->threads)
			*TB_PUSH(&window) = times_of(process, thread, now_ns);
	tb_account_close_window(&watch->account, &window);
	free(window.items);
	TB_EACH(process, &watch->tree.processes) {
		struct tb_process_summary *summary = process->notes;
		summary->spinning_ns = tb_account_spinning_ns(&watch->account, process->pid);
		summary->is_new = false;
	}
}
