#include "bench/support/bound_crew.h"

#include <math.h>

#include "backend/blas/fma.h"
#include "os/os.h"

enum { PEAK_ROUNDS = 300000, PEAK_ATTEMPTS = 4 };

void tb_bind_to_nth(const struct tb_trial *trial, unsigned number)
{
	const cJSON *cpus = tb_json_at(trial->context, "cpu_order");
	int count = cJSON_GetArraySize(cpus);
	hwloc_bitmap_t one = tb_cpuset_new();
	if (count > 0) {
		hwloc_bitmap_set(one,
				 (unsigned)cJSON_GetArrayItem(cpus, (int)number % count)->valueint);
		tb_os_bind(one);
	}
	hwloc_bitmap_free(one);
}

static bool bind_member(void *trial, unsigned member, struct tb_error *err)
{
	(void)err;
	tb_bind_to_nth(trial, member);
	return true;
}

struct tb_crew *tb_bound_crew_start(struct tb_trial *trial, const char *name, struct tb_error *err)
{
	struct tb_crew *crew = tb_crew_start(tb_trial_threads(trial), name, err);
	if (crew)
		tb_crew_run(crew, bind_member, trial, err);
	return crew;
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

double tb_measure_peak(struct tb_crew *crew, struct tb_trial *trial)
{
	unsigned threads = tb_trial_threads(trial);
	/* Longer for a large crew, which takes a while to wake. */
	struct burst burst = { tb_fma_best(), PEAK_ROUNDS * (1 + TB_MIN(threads, 256U) / 8), 0 };
	double peak = NAN;
	for (int attempt = 0; burst.fma && attempt < PEAK_ATTEMPTS; attempt++) {
		tb_crew_run(crew, run_burst, &burst, &(struct tb_error){ 0 });
		peak = fmax(peak, burst.flops * threads / (double)tb_crew_elapsed_ns(crew));
	}
	tb_json_set_text(trial->details, "peak_isa", burst.fma ? burst.fma->name : NULL);
	return peak;
}

void tb_count_peak_share(struct tb_trial *trial, double gflops, double peak_gflops)
{
	tb_trial_counter(trial, "peak_gflops", peak_gflops);
	tb_trial_counter(trial, "share_of_peak", gflops / peak_gflops);
}
