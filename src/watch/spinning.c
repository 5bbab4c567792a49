/*
 * Tells spinning from work where running threads' stacks cannot be had. OpenBLAS and libomp spin on
 * sched_yield(), which shows as time in the kernel.
 */
#include <math.h>

#include "os/file.h"
#include "watch/watch.h"

/*
 * The share of a sched_yield() loop that is counted as kernel time depends on the CPU and on its
 * mitigations, since a tick that falls on the way out of the kernel counts as user time. It was 65%
 * on an AMD EPYC guest, where OpenBLAS at work had 2%. Between these two shares, only a part of the
 * time counts as spinning, so that no CPU sits on the edge between all and nothing.
 */
static const double LEAST_YIELDING_SHARE = 0.2;
static const double FULL_YIELDING_SHARE = 0.5;

/* Kernel time comes in ticks of 10 ms, so its share is averaged over about this much CPU time. */
static const double MEMORY_NS = 200e6;
/* One read, write, page fault or sleep in this much CPU time explains the kernel time. */
static const double NS_PER_KERNEL_EVENT = 1e6;

static double count_kernel_events(long pid, const struct tb_live_thread *thread)
{
	char *io = tb_root_read("", "/proc/%ld/task/%ld/io", pid, thread->id);
	char *status = tb_root_read("", "/proc/%ld/task/%ld/status", pid, thread->id);
	double events = thread->stat.minor_faults + tb_field_number(io, "syscr") +
			tb_field_number(io, "syscw") +
			tb_field_number(status, "voluntary_ctxt_switches");
	free(status);
	free(io);
	return events;
}

/* The kernel time since the last call, or 0 if the thread had other reasons to be in the kernel. */
static double unexplained_kernel_ns(long pid, const struct tb_live_thread *thread, double cpu_ns)
{
	struct tb_thread_notes *notes = thread->notes;
	struct tb_spin_evidence *evidence = &notes->spin;
	double kernel_ns = tb_ticks_to_ns(thread->stat.system_ticks - evidence->system_ticks);
	evidence->system_ticks = thread->stat.system_ticks;
	if (kernel_ns <= 0)
		return 0;
	double events_before = evidence->kernel_events;
	evidence->kernel_events = count_kernel_events(pid, thread);
	if (evidence->kernel_events - events_before < cpu_ns / NS_PER_KERNEL_EVENT)
		return kernel_ns;
	return 0;
}

/*
 * A pool thread also yields in the middle of a job, for as long as other load keeps the main thread
 * from finishing its part. That is a lack of CPUs and not idleness, so that time is left out.
 */
static double held_up_ns(const struct tb_process_summary *summary,
			 struct tb_spin_evidence *evidence, double cpu_ns)
{
	double waited_ns = summary->main_waiting_ns - evidence->main_waiting_ns;
	evidence->main_waiting_ns = summary->main_waiting_ns;
	return fmin(waited_ns, cpu_ns);
}

/* The share of the thread's latest `cpu_ns` that went into calling sched_yield() while idle. */
static double share_spent_yielding(const struct tb_process_summary *summary,
				   const struct tb_live_thread *thread, double cpu_ns)
{
	struct tb_thread_notes *notes = thread->notes;
	struct tb_spin_evidence *evidence = &notes->spin;
	double kernel_ns = unexplained_kernel_ns(summary->pid, thread, cpu_ns);
	kernel_ns -= held_up_ns(summary, evidence, cpu_ns);
	double kept = exp(-cpu_ns / MEMORY_NS);
	evidence->recent_cpu_ns = kept * evidence->recent_cpu_ns + cpu_ns;
	evidence->recent_kernel_ns = kept * evidence->recent_kernel_ns + kernel_ns;
	double kernel_share = evidence->recent_kernel_ns / evidence->recent_cpu_ns;
	if (kernel_share < LEAST_YIELDING_SHARE)
		return 0;
	return fmin(kernel_share / FULL_YIELDING_SHARE, 1);
}

void tb_watch_judge_yielding(const struct tb_live_process *process)
{
	const struct tb_process_summary *summary = process->notes;
	TB_EACH(thread, &process->threads) {
		struct tb_thread_notes *notes = thread->notes;
		double cpu_ns = thread->cpu_ns - notes->spin.judged_cpu_ns;
		if (!summary->has_yielding_runtime || thread->id == process->pid ||
		    notes->account.sampler || cpu_ns < TB_BUSY_NS)
			continue;
		notes->spin.judged_cpu_ns = thread->cpu_ns;
		notes->spin.share = share_spent_yielding(summary, thread, cpu_ns);
	}
}
