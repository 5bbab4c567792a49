#include "bench/support/bound_threads.h"

#include <math.h>

#include "backend/blas/fma.h"
#include "os/clock.h"
#include "os/thread.h"

enum { ROUNDS_PER_CLOCK_READ = 10000, PEAK_WARM_UP_NS = 1000000 };

bool tb_bind_to_nth(const struct tb_trial *trial, unsigned number)
{
	const struct tb_numbers *cpus = &trial->request->cpu_order;
	return cpus->count > 0 && tb_bind_to((unsigned)cpus->items[number % cpus->count]);
}

static bool bind_member(void *trial, unsigned member, struct tb_error *err)
{
	(void)err;
	tb_bind_to_nth(trial, member);
	return true;
}

struct tb_thread_set *tb_bound_threads_start(struct tb_trial *trial, const char *name,
					     struct tb_error *err)
{
	struct tb_thread_set *set = tb_thread_set_start(tb_trial_threads(trial), name, err);
	if (set)
		tb_thread_set_run(set, bind_member, trial, err);
	return set;
}

struct burst {
	const struct tb_fma *fma;
	int64_t deadline;
	_Atomic uint64_t flops;
	_Atomic int64_t cpu_ns;
};

/* Until a deadline, so that fast cores do not wait for slow ones, and the members' rates add up. */
static bool run_burst(void *context, unsigned member, struct tb_error *err)
{
	(void)member;
	(void)err;
	struct burst *burst = context;
	double flops = 0;
	int64_t start = tb_thread_cpu_ns();
	do
		flops += burst->fma->run(ROUNDS_PER_CLOCK_READ);
	while (tb_now_ns() < burst->deadline);
	atomic_fetch_add_explicit(&burst->flops, (uint64_t)flops, memory_order_relaxed);
	atomic_fetch_add_explicit(&burst->cpu_ns, tb_thread_cpu_ns() - start, memory_order_relaxed);
	return true;
}

/*
 * Over the time for which the members had their CPUs, or other load would lower the peak and
 * flatter every share of it. The wall time bounds that, since some sandboxes count CPU time in
 * ticks.
 */
static double rate_over(struct tb_thread_set *set, const struct tb_fma *fma, size_t cpus,
			int64_t ns)
{
	struct burst burst = { .fma = fma, .deadline = tb_now_ns() + ns };
	tb_thread_set_run(set, run_burst, &burst, &(struct tb_error){ 0 });
	int64_t busy_ns = TB_MIN(burst.cpu_ns / (int64_t)cpus, tb_thread_set_elapsed_ns(set));
	return busy_ns > 0 ? (double)burst.flops / (double)busy_ns : NAN;
}

double tb_measure_peak(struct tb_thread_set *set, struct tb_trial *trial, int64_t ns)
{
	const struct tb_fma *fma = tb_fma_best();
	tb_trial_detail(trial, TB_PEAK_ISA, fma ? fma->name : NULL);
	if (!fma)
		return NAN;
	size_t cpus = TB_MAX(trial->request->cpu_order.count, 1);
	rate_over(set, fma, cpus, PEAK_WARM_UP_NS);
	return rate_over(set, fma, cpus, ns);
}
