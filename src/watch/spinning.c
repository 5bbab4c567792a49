/*
 * Tells a loop around sched_yield() from work, without a profiler. OpenBLAS and libomp wait so, and
 * it shows as time in the kernel that nothing else explains.
 */
#include <math.h>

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
/* One read, write or page fault in this much CPU time explains the kernel time. */
static const double NS_PER_KERNEL_EVENT = 1e6;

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

double tb_yielding_share(const struct tb_process_summary *summary,
			 const struct tb_live_thread *thread, const struct tb_thread_times *times)
{
	struct tb_thread_notes *notes = thread->notes;
	struct tb_spin_evidence *evidence = &notes->spin;
	bool may_be_in_pool = summary->has_yielding_runtime && thread->id != summary->pid &&
			      !notes->reader.is_no_worker;
	if (notes->profiler || !(may_be_in_pool || notes->reader.calls_yield) || times->cpu_ns <= 0)
		return 0;
	bool is_explained =
		(times->faults + times->io_calls) * NS_PER_KERNEL_EVENT >= times->cpu_ns;
	double kernel_ns = (is_explained ? 0 : times->system_ns) -
			   held_up_ns(summary, evidence, times->cpu_ns);
	double kept = exp(-times->cpu_ns / MEMORY_NS);
	evidence->recent_cpu_ns = kept * evidence->recent_cpu_ns + times->cpu_ns;
	evidence->recent_kernel_ns = kept * evidence->recent_kernel_ns + kernel_ns;
	double kernel_share = evidence->recent_kernel_ns / evidence->recent_cpu_ns;
	if (evidence->recent_cpu_ns < TB_BUSY_NS || kernel_share < LEAST_YIELDING_SHARE)
		return 0;
	return fmin(kernel_share / FULL_YIELDING_SHARE, 1);
}
