#include "bench/support/bound_threads.h"

#include <math.h>

#include "backend/blas/fma.h"
#include "os/os.h"

enum {
	PEAK_ROUNDS = 300000,
	PEAK_ATTEMPTS = 4, /* the best one counts */
	/* A large set is slow to wake, so a burst grows by PEAK_ROUNDS for every few threads. */
	THREADS_PER_EXTRA_BURST = 8,
	MOST_COUNTED_THREADS = 256,
};

void tb_bind_to_nth(const struct tb_trial *trial, unsigned number)
{
	const struct tb_numbers *cpus = &trial->request->cpu_order;
	if (cpus->count == 0)
		return;
	hwloc_bitmap_t one = tb_cpuset_new();
	hwloc_bitmap_set(one, (unsigned)cpus->items[number % cpus->count]);
	tb_os_bind(one);
	hwloc_bitmap_free(one);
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
	uint32_t rounds;
	double flops; /* of one member */
};

static bool run_burst(void *context, unsigned member, struct tb_error *err)
{
	(void)err;
	struct burst *burst = context;
	double flops = burst->fma->run(burst->rounds);
	if (member == 0)
		burst->flops = flops;
	return true;
}

double tb_measure_peak(struct tb_thread_set *set, struct tb_trial *trial)
{
	unsigned threads = tb_trial_threads(trial);
	unsigned extra = TB_MIN(threads, (unsigned)MOST_COUNTED_THREADS) / THREADS_PER_EXTRA_BURST;
	struct burst burst = { .fma = tb_fma_best(), .rounds = PEAK_ROUNDS * (1 + extra) };
	double peak = NAN;
	for (int attempt = 0; burst.fma && attempt < PEAK_ATTEMPTS; attempt++) {
		tb_thread_set_run(set, run_burst, &burst, &(struct tb_error){ 0 });
		peak = fmax(peak, burst.flops * threads / (double)tb_thread_set_elapsed_ns(set));
	}
	tb_trial_detail(trial, TB_PEAK_ISA, burst.fma ? burst.fma->name : NULL);
	return peak;
}

void tb_count_peak_share(struct tb_trial *trial, double gflops, double peak_gflops)
{
	tb_trial_counter(trial, TB_PEAK_GFLOPS, peak_gflops);
	tb_trial_counter(trial, TB_SHARE_OF_PEAK, gflops / peak_gflops);
}
