#include "bench/use_blas.h"

#include "util/thread.h"

bool tb_use_blas(struct tb_blas *blas, struct tb_trial *trial, struct tb_error *err)
{
	const char *path = tb_trial_text(trial, "blas");
	if (!tb_blas_open(blas, path, err))
		return tb_equal(path, TB_DEFAULT_BLAS) ? tb_trial_skip(trial, "blas") : false;
	tb_blas_describe(blas, trial->details);
	return true;
}

static void pass_gate(void *gate)
{
	pthread_mutex_lock(gate);
	pthread_mutex_unlock(gate);
}

bool tb_check_threads_can_start(unsigned count, struct tb_error *err)
{
	pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
	pthread_t *threads = tb_alloc(count, sizeof(*threads));
	unsigned started = 0;
	int code = 0;
	pthread_mutex_lock(&gate);
	while (started < count && (code = tb_thread_start(&threads[started], "tb-check", started,
							  pass_gate, &gate)) == 0)
		started++;
	pthread_mutex_unlock(&gate);
	for (unsigned i = 0; i < started; i++)
		pthread_join(threads[i], NULL);
	free(threads);
	return code == 0 || tb_fail_threads(err, started, count, code);
}
